"""The data sets that benchmarks read, and a resumable store of each system's summaries."""

import gzip
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tqdm import tqdm

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_set(data: Path, name: str) -> list[Row]:
    """`name` is a path below `data` without its suffix, such as "cnn/test"."""
    return read_rows(next(data.glob(f"{name}.jsonl*")))


def stored_outputs(
    store: Path, rows: list[Row], run: Callable[[list[Row]], Iterable[Row]]
) -> list[Row]:
    """One output for each row. Only those that `store` lacks are computed."""
    store.parent.mkdir(parents=True, exist_ok=True)
    done = {row["id"]: row for row in read_rows(store)} if store.exists() else {}
    missing = [row for row in rows if row["id"] not in done]
    for start in tqdm(range(0, len(missing), 64), desc=store.stem, disable=not missing):
        block = missing[start : start + 64]
        outputs = run(block)
        with store.open("a", encoding="utf-8") as lines:
            for row, output in zip(block, outputs, strict=True):
                done[row["id"]] = {**output, "id": row["id"]}
                lines.write(json.dumps(done[row["id"]]) + "\n")
    return [done[row["id"]] for row in rows]
