"""The file of names that `--watch` reads."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from nutgraf.documents.files import read_text
from nutgraf.errors import InputError
from nutgraf.options import require_name

MAX_NAMES = 100_000

_NAME = re.compile(r'\s*"([^"]*)"\s*(?=[|;\t]|$)|([^|;\t]+)')
_HEADERS = ("name", "names", "entity", "entities")


def read_watchlist(path: Path) -> dict[str, list[str]]:
    """From each name to its aliases."""
    watchlist: dict[str, list[str]] = {}
    try:
        if path.suffix.lower() in (".xlsx", ".parquet", ".jsonl", ".json"):
            raise InputError("a watchlist must be text or CSV")
        text = read_text(str(path))
        rows = _cells(text) if path.suffix.lower() == ".csv" else _lines(text)
        for name, *aliases in filter(None, rows):
            if watchlist or name.lower() not in _HEADERS:
                for own in (name, *aliases):
                    require_name(own)
                watchlist.setdefault(name, []).extend(aliases)
        if not 0 < len(watchlist) <= MAX_NAMES:
            raise InputError(f"it must have from 1 to {MAX_NAMES:,} names")
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    return watchlist


def _cells(text: str) -> Iterator[list[str]]:
    for cells in csv.reader(io.StringIO(text, newline=None), skipinitialspace=True):
        yield [
            name
            for cell in cells
            for part in re.split(r"[|;\t]", cell)
            if (name := part.strip(' "'))
        ]


def _lines(text: str) -> Iterator[list[str]]:
    for number, line in enumerate(text.splitlines(), 1):
        if not line.lstrip().startswith("#"):
            parts = _NAME.findall(line)
            if len(parts) == 1 and "," in parts[0][1]:
                raise InputError(
                    f"line {number} has a comma: put | before each alias, or quotes around one name"
                )
            yield [name for quoted, bare in parts if (name := (quoted or bare).strip())]
