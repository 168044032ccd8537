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
from nutgraf.documents.tables.row import BadRow, Record
from nutgraf.errors import InputError

_SEPARATORS = ",;\t|"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_FORMULA = re.compile(r"[\t\r]|\s*(?:[=@]|[+-](?![\d.,]*\Z))")  # a signed number is none


def read(path: Path, column: str) -> Iterator[Record | BadRow]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    with reading(path) as file:
        sample = file.read(MAX_TEXT_BYTES)
        file.seek(0)
        encoding = encoding_of(sample).replace("ascii", "utf-8")
        if not encoding:
            raise InputError(f"{path} is a binary file, not text")
        top = sample[:1_000_000].decode(encoding, "ignore")
        separator = _separator(top, column, path.name)
        lines = _lines(io.TextIOWrapper(file, encoding, newline=""), path)
        is_plain = separator == "\t" and _has_a_row_a_line(top, column)
        rows = map(_split_at_tabs, lines) if is_plain else _quoted_rows(lines, separator)
        try:
            yield from read_grid(rows, column, path, may_spill=True)
        except UnicodeError as error:
            raise InputError(f"{path} begins in {encoding}, but goes on in another") from error


def _quoted_rows(lines: Iterator[str], separator: str) -> Iterator[list[str] | BadRow]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = rows.line_num + 1
        try:
            yield next(rows)
        except StopIteration:
            return
        except csv.Error:
            yield BadRow(f"has its quotes out of order, from line {first} to line {rows.line_num}")


def _has_a_row_a_line(sample: str, column: str) -> bool:
    """Most programs write TSV without quoting, so a text may begin with a quotation."""
    rows = list(filter(filled, map(_split_at_tabs, io.StringIO(sample, newline=""))))
    rows = rows[find_header(rows[:TOP_ROWS], column) or 0 :]
    whole = rows[:-1] if len(rows) > 2 * TOP_ROWS else rows  # the sample may end within a row
    return bool(rows) and len(rows[0]) > 1 and all(len(cells) == len(rows[0]) for cells in whole)


def _split_at_tabs(line: str) -> list[str]:
    cells = line.rstrip("\r\n").split("\t")
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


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
