"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from nutgraf.documents.compressed_files import reading, writing_text
from nutgraf.documents.files import encoding_of
from nutgraf.documents.limits import MAX_TEXT_BYTES
from nutgraf.documents.tables import Records
from nutgraf.documents.tables.grid import TOP_ROWS, as_grid, filled, find_header, read_grid
from nutgraf.documents.tables.row import Record
from nutgraf.errors import InputError

_SEPARATORS = ",;\t|"
_FORMULA = re.compile(r"[\t\r]|\s*(?:[=@]|[+-](?![\d.,]*\Z))")  # a signed number is none


def read(path: Path, column: str) -> Iterator[Record | InputError]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    with reading(path) as file:
        sample = file.read(MAX_TEXT_BYTES)
        file.seek(0)
        encoding = encoding_of(sample).replace("ascii", "utf-8")
        if not encoding:
            raise InputError(f"{path} is a binary file, not text")
        separator = _separator(sample[:1_000_000].decode(encoding, "ignore"), column, path.name)
        lines = _lines(io.TextIOWrapper(file, encoding, newline=""), path)
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield from read_grid(rows, column, path)
        except csv.Error as error:
            raise InputError(
                f"{path}, line {rows.line_num}: the quotes are out of order ({error})"
            ) from error
        except UnicodeError as error:
            raise InputError(
                f"{path} begins in {encoding}, but has other bytes past line {rows.line_num}"
            ) from error


def _lines(file: io.TextIOBase, path: Path) -> Iterator[str]:
    while line := file.readline(MAX_TEXT_BYTES):
        if len(line) == MAX_TEXT_BYTES:
            raise InputError(f"{path}: a line is over {MAX_TEXT_BYTES:,} characters long")
        yield line


def _separator(sample: str, column: str, name: str) -> str:
    """The one that gives the widest header with the column. csv.Sniffer is misled by prose."""

    def fit(separator: str) -> tuple[bool, int, int, bool]:
        rows = csv.reader(
            io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True
        )
        top = list(islice(filter(filled, rows), TOP_ROWS))
        number = find_header(top, column)
        header = top[number or 0] if top else []
        too_wide = sum(len(cells) > len(header) for cells in top[number or 0 :])
        return number is not None, len(header), -too_wide, separator == _usual_separator(name)

    return max(_SEPARATORS, key=fit)


def _usual_separator(name: str) -> str:
    return "\t" if ".tsv" in name.lower()[-7:] else ","


def write(path: Path, name: str, records: Records) -> None:
    # Without the byte-order mark, Excel misreads every accent.
    with writing_text(path, name, "utf-8-sig") as file:
        writer = csv.writer(file, delimiter=_usual_separator(name))
        writer.writerows(map(_inert, cells) for cells in as_grid(records))


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
