"""Running one piece of work over a command's inputs, and writing the results in order."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import Protocol, TypeVar

import click
from tqdm import tqdm

from nutgraf.cli.inputs import Inputs
from nutgraf.documents.files import shown
from nutgraf.documents.tables import (
    Record,
    Row,
    is_table,
    refuse_other_tables,
    to_json,
    writing_lines,
)
from nutgraf.entities.annotation import Annotation
from nutgraf.errors import InputError

_SOME_FAILED = 1


class Recordable(Protocol):
    def to_record(self) -> Record: ...


Result = TypeVar("Result", bound=Recordable)
Work = Callable[[Iterable[str | Annotation]], Iterator[Result | InputError]]


@dataclass
class Job:
    inputs: Inputs
    output: Path | None = None
    overwrite: bool = False
    prints_results: bool = True
    done: int = 0
    failed: int = 0

    def results(self, work: Work[Result]) -> Iterator[tuple[Row, Result | InputError]]:
        """`work` is called only once the input has proved readable, since it loads models."""
        items, for_work = tee(self.inputs.items())
        results = work(text for row, text in for_work if not row.error)
        is_quiet = self.inputs.is_single or (
            self.prints_results and not self.output and sys.stdout.isatty()
        )
        for row, _ in tqdm(items, total=self.inputs.count(), unit="text", disable=is_quiet or None):
            result = InputError(row.error) if row.error else next(results)
            self.done += 1
            if isinstance(result, InputError):
                if self.inputs.is_single:
                    raise InputError(f"{shown(row.id)}: {result}")
                self.failed += 1
                tqdm.write(f"nutgraf: {row.id}: {result}", file=sys.stderr)
            yield row, result

    def write(self, work: Work[Result], *, for_people: Callable[[Result], str] | None) -> None:
        """Writes records unless `for_people` is given and the input and output are plain files."""
        name = str(self.output or "").lower()
        if self.inputs.has_rows or is_table(name) or name.endswith(".json"):
            for_people = None
        with self._writer() as write:
            for row, result in self.results(work):
                if for_people is None:
                    record = (
                        {"error": str(result)}
                        if isinstance(result, InputError)
                        else result.to_record()
                    )
                    write(to_json(row.with_results(record)))
                elif not isinstance(result, InputError):
                    gap = "\n" if self.done - self.failed > 1 else ""
                    heading = "" if self.inputs.is_single else f"{gap}==> {row.id} <==\n"
                    write(heading + for_people(result))
        self.finish()

    def finish(self) -> None:
        if self.failed:
            click.echo(f"nutgraf: {self.failed} of {self.done} failed", err=True)
            sys.exit(_SOME_FAILED)

    def _writer(self) -> AbstractContextManager[Callable[[str], None]]:
        if self.output is None:
            return nullcontext(lambda line: click.echo(line.encode()))
        refuse_other_tables(self.output)
        if self.output.exists() and any(
            p.exists() and p.samefile(self.output) for p in self.inputs.paths
        ):
            raise InputError(f"{self.output} is the input; write to another file")
        return writing_lines(self.output, overwrite=self.overwrite)
