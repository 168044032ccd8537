"""The rows that a command works on: files, standard input, or a table."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from nutgraf.documents.document import Document
from nutgraf.documents.files import STANDARD_INPUT, read_text, shown
from nutgraf.documents.tables import Row, is_table, read_rows, refuse_other_tables
from nutgraf.entities.aligned_files import read_aligned
from nutgraf.entities.annotation import Annotation
from nutgraf.errors import InputError
from nutgraf.kb.knowledge_base import KnowledgeBase

_TRIAL_ROWS = 100  # if none of these has a text, the fault is the table's or the command's

Item = tuple[Row, str | Annotation]


@dataclass(frozen=True)
class Inputs:
    files: Sequence[str]
    column: str
    kb: str | None
    annotated: bool
    entity_file: Path | None
    title_file: Path | None

    @property
    def has_rows(self) -> bool:
        return self.entity_file is not None or any(map(is_table, self.files))

    @property
    def is_single(self) -> bool:
        return len(self.files) == 1 and not self.has_rows

    @property
    def paths(self) -> list[Path]:
        names = [*self.files, self.entity_file, self.title_file]
        return [Path(name) for name in names if name and name != STANDARD_INPUT]

    def count(self) -> int | None:
        """For a progress bar, where someone is looking."""
        if not self.has_rows:
            return len(self.files)
        if sys.stderr.isatty() and not self.entity_file and self.paths[0].is_file():
            return sum(1 for _ in read_rows(self.paths[0], self.column))
        return None

    def items(self) -> Iterator[Item]:
        """Raises at once if nothing can come of the input. A bad row among good has an error."""
        self._check()
        if self.is_single:
            items = iter([_file_item(self.files[0])])
        elif not self.has_rows:
            return map(_file_item, self.files)
        elif self.entity_file:
            kb = KnowledgeBase.open(self.kb)
            items = map(
                _annotated, read_aligned(self.paths[0], self.entity_file, self.title_file, kb)
            )
        else:
            rows = read_rows(self.paths[0], self.column)
            items = map(_annotated, rows) if self.annotated else ((row, row.text) for row in rows)
        trial: list[Item] = []
        for item in islice(items, _TRIAL_ROWS):
            trial.append(item)
            if not item[0].error:
                return chain(trial, items)
        raise InputError(
            f"{shown(self.files[0])}: {trial[0][0].error if trial else 'it has no rows'}"
        )

    def _check(self) -> None:
        for path in self.paths:
            refuse_other_tables(path)
            if not path.exists():
                raise InputError(f"{path}: no such file")
        if self.has_rows and (len(self.files) > 1 or self.files[0] == STANDARD_INPUT):
            raise InputError("give either one table, or text files")
        if self.annotated and not self.has_rows:
            raise InputError("--annotated needs a table, such as one that `nutgraf link` wrote")
        if self.title_file and not self.entity_file:
            raise InputError("--title-file needs --entity-file")


def _file_item(name: str) -> Item:
    try:
        text = read_text(name)
        Document.check(text)
    except InputError as error:
        return Row(name, {}, error=str(error)), ""
    return Row(name, {}, text), text


def _annotated(row: Row) -> Item:
    if row.error:
        return row, ""
    try:
        annotation = Annotation.from_record(row.text, row.fields)
    except InputError as error:
        return replace(row, error=str(error)), ""
    others = {
        name: value for name, value in row.fields.items() if name not in ("entities", "edges")
    }
    return replace(row, fields=others), annotation
