// The heaviest entities stand in two arcs, a row for each, so that no label can cover another.

const GRAPH_NODES = 12;
const ROW = 36;

function graphOf(entities, edges, actions) {
  const shown = heaviest(entities, GRAPH_NODES);
  const joins = edges.filter((pair) => pair.every((n) => shown.includes(n)));
  if (shown.length < 2) return null;
  const ring = neighboursTogether(shown, joins);
  const holder = element("div", { class: "graph" });
  let drawnAt = 0;
  new ResizeObserver(() => {
    if (!holder.clientWidth || holder.clientWidth === drawnAt) return;
    drawnAt = holder.clientWidth;
    requestAnimationFrame(() => holder.replaceChildren(drawGraph(entities, ring, joins, drawnAt, actions)));
  }).observe(holder);
  return holder;
}

// Swaps places for as long as that shortens the edges.
function neighboursTogether(nodes, joins) {
  const ring = [...nodes];
  const length = () => joins.reduce((sum, [a, b]) => {
    const apart = Math.abs(ring.indexOf(a) - ring.indexOf(b));
    return sum + Math.min(apart, ring.length - apart);
  }, 0);
  for (let best = length(), before = Infinity; best < before;) {
    before = best;
    for (let i = 0; i < ring.length; i++) {
      for (let j = 0; j < i; j++) {
        [ring[i], ring[j]] = [ring[j], ring[i]];
        if (length() < best) best = length();
        else [ring[i], ring[j]] = [ring[j], ring[i]];
      }
    }
  }
  return ring;
}

function drawGraph(entities, ring, joins, width, actions) {
  const rows = Math.ceil(ring.length / 2);
  const [height, middle] = [rows * ROW, width / 2];
  const reach = Math.max(48, middle - 170);
  const most = Math.max(...ring.map((n) => entities[n].weight)) || 1;
  const places = new Map(ring.map((n, at) => {
    const side = at < rows ? 1 : -1;
    const y = ((at < rows ? at : 2 * rows - 1 - at) + 0.5) * ROW;
    return [n, { side, y, x: middle + side * reach * Math.sqrt(1 - (2 * y / height - 1) ** 2) }];
  }));
  const lines = joins.map(([a, b]) => {
    const [p, q] = [places.get(a), places.get(b)];
    const bend = `${(p.x + q.x + middle) / 3} ${(p.y + q.y + height / 2) / 3}`;
    return shape("path", { d: `M${p.x} ${p.y}Q${bend} ${q.x} ${q.y}`, "data-entity": `${a} ${b}` });
  });
  const nodes = ring.map((n) => {
    const { x, y, side } = places.get(n);
    const { name, weight } = entities[n];
    const room = Math.floor((middle - Math.abs(x - middle) - 16) / 7);
    const letters = Array.from(name);
    const label = letters.length > room ? `${letters.slice(0, room - 1).join("").trim()}…` : name;
    return shape("g", { ...actions(n, "graph"), class: kindOf(entities[n]) },
      shape("title", {}, name),
      shape("circle", { cx: x, cy: y, r: 3 + 7 * Math.sqrt(weight / most) }),
      shape("text", { x: x + side * 15, y, "text-anchor": side > 0 ? "start" : "end" }, label));
  });
  return shape("svg", { width, height, role: "group", "aria-label": "Entity graph" }, lines, nodes);
}
