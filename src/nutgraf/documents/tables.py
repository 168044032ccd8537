"""JSON Lines in and out, a row at a time."""

import gzip
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from nutgraf.documents.compressed_files import reading
from nutgraf.documents.files import MAX_BYTES
from nutgraf.errors import InputError

Record = dict[str, Any]

_RESULT_NAMES = ("summary", "sentences", "entities", "edges")
_SUFFIXES = (".jsonl", ".jsonl.gz", ".ndjson", ".ndjson.gz")


@dataclass(frozen=True)
class Row:
    id: Any
    """The row's own `id`, or its number, from 1."""
    fields: Record
    text: str = ""
    error: str | None = None
    """Why the row has no text."""

    def get(self, column: str) -> Any:
        return self.fields.get(_find(self.fields, column) or column)

    def with_results(self, results: Record) -> Record:
        """An input column whose name the results take becomes `input_<name>`."""
        record = {"id": self.id, **results}
        # A failed row's columns must not pass for results.
        taken = {*record, "error", *(_RESULT_NAMES if "error" in results else ())}
        for name, value in self.fields.items():
            renamed = name
            while renamed in taken or (renamed != name and renamed in self.fields):
                renamed = f"input_{renamed}"
            record[renamed] = value
            taken.add(renamed)
        return record


def is_table(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def refuse_other_tables(path: Path) -> None:
    if path.suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx"):
        raise InputError(f"{path}: tables must be JSON Lines (.jsonl or .jsonl.gz)")


def read_rows(path: Path, column: str) -> Iterator[Row]:
    """A row that cannot be read has an `error`. Empty lines are skipped."""
    with reading(path) as file:
        lines = (line for line in iter(partial(file.readline, MAX_BYTES), b"") if line.strip())
        for number, line in enumerate(lines, 1):
            if len(line) == MAX_BYTES:
                raise InputError(f"{path}: row {number} is over {MAX_BYTES:,} bytes long")
            if number == 1 and b"\0" in line:
                raise InputError(f"{path} is not UTF-8 text, which JSON Lines must be")
            yield _parse(line, number, column)


def _parse(line: bytes, number: int, column: str) -> Row:
    try:
        fields = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return Row(number, {}, error=f"row {number} is not UTF-8, which JSON Lines must be")
    except (ValueError, RecursionError) as error:
        return Row(number, {}, error=f"row {number} is not valid JSON: {error}")
    if not isinstance(fields, dict):
        return Row(number, {}, error=f"row {number} is not a JSON object")
    own_id = fields.pop(_find(fields, "id"), None)
    row_id = number if own_id is None else own_id
    key = _find(fields, column)
    if key is None:
        has = ", ".join(map(repr, fields)) or "none"
        return Row(row_id, fields, error=f"row {number} has no column {column!r} (it has {has})")
    if not isinstance(fields[key], str):
        return Row(row_id, fields, error=f"row {number}: {key!r} is not text")
    return Row(row_id, fields, fields[key])


def _find(fields: Record, column: str) -> str | None:
    alike = (name for name in fields if name.strip().casefold() == column.strip().casefold())
    return column if column in fields else next(alike, None)


def to_json(record: Record) -> str:
    # Half a surrogate pair has no UTF-8, and becomes the JSON escape that it came as.
    return json.dumps(record, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()


@contextmanager
def writing_lines(path: Path, *, overwrite: bool) -> Iterator[Callable[[str], None]]:
    """Each line is on disk once it is written. A run that writes none leaves `path` as it was."""
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or add --overwrite")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    is_packed = path.suffix.lower() == ".gz"
    file: IO[bytes] | gzip.GzipFile | None = None

    def write(line: str) -> None:
        nonlocal file
        try:
            file = file or (gzip.GzipFile(path, "wb") if is_packed else path.open("wb"))
            file.write(f"{line}\n".encode())
            file.flush()
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error

    try:
        yield write
    finally:
        if file:
            file.close()
