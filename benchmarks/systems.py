"""What the benchmark commands share: their arguments, and the stored outputs of each system."""

import argparse
import os
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from corpus import Row, read_set, stored_outputs
from peer import Peer

import nutgraf


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "data", type=Path, help="folder with cnn/, dailymail/ and the other sets"
    )
    arguments.add_argument("work", type=Path, help="folder for converted models and outputs")
    return arguments


def print_setup() -> None:
    packages = ", ".join(
        f"{name} {version(name)}" for name in ("nutgraf", "onnxruntime", "ctranslate2")
    )
    print(f"{packages}; {platform.machine()}, {os.cpu_count()} cores")


@cache
def _summarizer() -> nutgraf.Summarizer:
    return nutgraf.Summarizer.load()


@cache
def _peer(work: Path) -> Peer:
    return Peer(work, workers=os.cpu_count() or 1, batch=4)


def outputs(system: str, data: Path, work: Path, name: str, limit: int | None = None) -> list[Row]:
    """Rows with the `document`, its `reference` and the system's `summary`.

    `system` is "nutgraf" or "peer". To measure it anew, delete its folder in `work`.
    """

    def summarize(texts: list[str]) -> list[Row]:
        if system == "peer":
            return [{"summary": text} for text in _peer(work).summarize_many(texts)]
        summaries = _summarizer().summarize_many(texts)
        return [{**summary.to_record(), "dropped": summary.dropped} for summary in summaries]

    rows = read_set(data, name)[:limit]
    found = stored_outputs(work / system / f"{name.replace('/', '-')}.jsonl", rows, summarize)
    return [
        {"document": row["document"], "reference": row.get("summary"), **output}
        for row, output in zip(rows, found, strict=True)
    ]
