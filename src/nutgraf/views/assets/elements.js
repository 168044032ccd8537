// Strings only ever become text nodes, so markup in a document stays text.

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The same for the mouse and for the keyboard.
const pointing = (enter, leave) => ({ mouseenter: enter, focus: enter, mouseleave: leave, blur: leave });

const pressing = (action) => ({
  role: "button",
  tabindex: 0,
  click: action,
  keydown(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  },
});

const KINDS = { PERSON: "person", ORGANIZATION: "group", LOCATION: "place" };
const NUMERIC = ["NUMBER", "MONEY", "PERCENT", "DATE"];
const kindOf = (entity) => KINDS[entity.type] ?? (NUMERIC.includes(entity.type) ? "figure" : "thing");

// Their positions. Numbers and dates are no topics.
const heaviest = (entities, count) => [...entities.keys()]
  .filter((n) => kindOf(entities[n]) !== "figure")
  .sort((a, b) => entities[b].weight - entities[a].weight)
  .slice(0, count);
