"""Running one piece of work over files or a table's rows, and writing the results in order."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path

import click
from tqdm import tqdm

from nutgraf.documents.document import Document
from nutgraf.documents.files import STANDARD_INPUT, read_text, shown
from nutgraf.documents.tables import Record, Row, is_table, read_rows, to_json, writing_lines
from nutgraf.errors import InputError

Work = Callable[[Iterable[str]], Iterator[Record | InputError]]

_TRIAL_ROWS = 100  # if none of these has a text, the fault is the table's or the command's
_LATER_FORMATS = (".csv", ".tsv", ".parquet", ".xlsx")
_SOME_FAILED = 1


@dataclass(frozen=True)
class Job:
    files: Sequence[str]
    output: Path | None
    overwrite: bool
    column: str
    text_field: str | None = None
    """The field to print for people. None prints whole records."""

    def run(self, work: Work) -> None:
        """`work` is called only once the input has proved readable, since it loads models."""
        self._check_names()
        with self._writer() as write:
            rows, for_work = tee(self._rows())
            results = work(row.text for row in for_work if not row.error)
            failed = 0
            progress = tqdm(rows, total=self._count(), unit="text", disable=self._is_quiet or None)
            for count, row in enumerate(progress, 1):
                result = InputError(row.error) if row.error else next(results)
                if isinstance(result, InputError):
                    if self._is_single:
                        raise InputError(f"{shown(self.files[0])}: {result}")
                    failed += 1
                    tqdm.write(f"nutgraf: {row.id}: {result}", file=sys.stderr)
                    result = {"error": str(result)}
                if self._writes_records:
                    write(to_json(row.with_results(result)))
                elif self.text_field in result:
                    heading = "" if self._is_single else f"==> {row.id} <==\n"
                    write(f"{chr(10) * (count > 1)}{heading}{result[self.text_field]}")
        if failed:
            click.echo(f"nutgraf: {failed} of {count} failed", err=True)
            sys.exit(_SOME_FAILED)

    @property
    def _has_table(self) -> bool:
        return any(map(is_table, self.files))

    @property
    def _is_single(self) -> bool:
        return len(self.files) == 1 and not self._has_table

    @property
    def _is_quiet(self) -> bool:
        return self._is_single or (self.output is None and sys.stdout.isatty())

    @property
    def _writes_records(self) -> bool:
        name = str(self.output or "").lower()
        return not self.text_field or self._has_table or is_table(name) or name.endswith(".json")

    def _check_names(self) -> None:
        for name in [*self.files, str(self.output or "")]:
            if name.lower().endswith(_LATER_FORMATS):
                raise InputError(f"{name}: the only table format so far is JSON Lines (.jsonl)")
        if self._has_table and len(self.files) > 1:
            raise InputError("give either one table, or text files")
        if self.output and self.output.exists():
            inputs = (Path(name) for name in self.files if name != STANDARD_INPUT)
            if any(path.exists() and path.samefile(self.output) for path in inputs):
                raise InputError(f"{self.output} is the input; write to another file")

    def _writer(self) -> AbstractContextManager[Callable[[str], None]]:
        if self.output:
            return writing_lines(self.output, overwrite=self.overwrite)
        return nullcontext(lambda line: click.echo(line.encode()))

    def _count(self) -> int:
        if self._has_table and Path(self.files[0]).is_file() and sys.stderr.isatty():
            return sum(1 for _ in read_rows(Path(self.files[0]), self.column))
        return 0 if self._has_table else len(self.files)

    def _rows(self) -> Iterator[Row]:
        if not self._has_table:
            for name in self.files:
                if name != STANDARD_INPUT and not Path(name).exists():
                    raise InputError(f"cannot read {name}: no such file")
            if self._is_single:
                return iter([Row(self.files[0], {}, _readable(self.files[0]))])
            return map(_file_row, self.files)
        rows = read_rows(Path(self.files[0]), self.column)
        trial: list[Row] = []
        for row in islice(rows, _TRIAL_ROWS):
            trial.append(row)
            if not row.error:
                return chain(trial, rows)
        raise InputError(f"{self.files[0]}: {trial[0].error if trial else 'it has no rows'}")


def _readable(name: str) -> str:
    text = read_text(name)
    try:
        Document.check(text)
    except InputError as error:
        raise InputError(f"{shown(name)}: {error}") from error
    return text


def _file_row(name: str) -> Row:
    try:
        return Row(name, {}, read_text(name))
    except InputError as error:
        return Row(name, {}, error=str(error))
