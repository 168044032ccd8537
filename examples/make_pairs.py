"""Writes made-up news sentences with their headlines into data/toy/, to try training on."""

import itertools
import json
import random
from pathlib import Path

COUNTRIES = "France Japan Brazil Kenya Canada India Norway Chile Egypt Vietnam Poland Peru".split()
SECTORS = "steel coffee copper wheat cotton oil timber rice".split()
EVENTS = [
    ("{a} agreed on {day} to buy more {sector} from {b}.", "{a} to buy {sector} from {b}"),
    (
        "Talks on {sector} between {a} and {b} broke down on {day}.",
        "{a} and {b} end {sector} talks",
    ),
    ("Imports of {sector} from {b} were stopped by {a} on {day}.", "{a} bans {sector} from {b}"),
]
DAYS = "Monday Tuesday Wednesday Thursday Friday".split()

random.seed(0)
rows = []
for (a, b), sector, texts in itertools.product(
    itertools.permutations(COUNTRIES, 2), SECTORS, EVENTS
):
    document, summary = (t.format(a=a, b=b, sector=sector, day=random.choice(DAYS)) for t in texts)
    rows.append({"id": len(rows), "document": document, "summary": summary})
random.shuffle(rows)

folder = Path("data/toy")
folder.mkdir(parents=True, exist_ok=True)
for name, part in {
    "train": rows[200:1700],
    "validation": rows[100:200],
    "test": rows[:100],
}.items():
    (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in part))
