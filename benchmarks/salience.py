"""Whether the heaviest entities are the reference's, and `--extractive` against baselines."""

import numpy as np
from scoring import difference, print_table, scores
from systems import Bench, parser, summarizer

from nutgraf.entities.entity import NAME_TYPES
from nutgraf.entities.salience import is_named, stems_of
from nutgraf.evaluation.baselines import BASELINES

TOP = 5
ORDERS = {
    "weight": lambda entity: -entity.weight,
    "frequency": lambda entity: (-len(entity.mentions), entity.mentions[0].start),
    "first position": lambda entity: entity.mentions[0].start,
}


def precisions(rows, is_wanted) -> np.ndarray:
    """(rows, orders): the percentage of the first five entities that the reference names."""
    found = []
    for row in rows:
        stems, entities = (
            stems_of(row["summary"]),
            list(filter(is_wanted, row["annotation"].entities)),
        )
        tops = (sorted(entities, key=order)[:TOP] for order in ORDERS.values())
        found.append([100 * sum(is_named(e, stems) for e in top) / TOP for top in tops])
    return np.array(found)


def main() -> None:
    args = parser(__doc__).parse_args()
    bench = Bench(args.data, args.work)
    sets = {name: bench.linked(f"{name}/test") for name in ("cnn", "dailymail")}
    print(
        "| Set | Entities | By weight | Over frequency | Over first position |\n" + "|---" * 5 + "|"
    )
    for name, rows in sets.items():
        for kind, is_wanted in (("All", bool), ("Names", lambda e: e.type in NAME_TYPES)):
            ours, *others = precisions(rows, is_wanted).T
            gains = " | ".join(difference(ours - other) for other in others)
            print(f"| {name} | {kind} | {ours.mean():.1f}% | {gains} |")
    for name, rows in sets.items():
        texts = {
            system: [run(row["document"]) for row in rows] for system, run in BASELINES.items()
        }
        for system, sentences in (("--extractive", None), ("--extractive --sentences 3", 3)):
            texts[system] = [
                summarizer().summarize(row["annotation"], extractive=True, sentences=sentences).text
                for row in rows
            ]
        references = [row["summary"] for row in rows]
        print_table(name, {system: scores(own, references) for system, own in texts.items()})


if __name__ == "__main__":
    main()
