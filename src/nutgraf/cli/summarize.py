"""`nutgraf summarize`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from nutgraf.cli.options import COUNT, input_and_output


@click.command()
@input_and_output
@click.option("--json", "as_json", is_flag=True, help="Print records, with evidence and entities.")
@click.option("--max-words", type=COUNT, help="Write at most N words.", metavar="N")
@click.option(
    "--sentences", type=COUNT, help="Write N sentences, if the text has them.", metavar="N"
)
@click.option("--model", metavar="NAME_OR_DIR", help="[default: facebook/bart-large-cnn]")
@click.option("--beams", type=COUNT, help="Search with N beams. [default: 1]", metavar="N")
@click.option("--no-guard", is_flag=True, help="Run the model as it is: it may invent things.")
@click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or cuda:N.")
def summarize(
    files: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    column: str,
    threads: int | None,
    as_json: bool,
    model: str | None,
    no_guard: bool,
    device: str,
    **lengths: Any,
) -> None:
    """Summarize text files, standard input (-) or the rows of a JSON Lines file."""
    from nutgraf.cli.job import Job
    from nutgraf.documents.tables import Record
    from nutgraf.errors import InputError
    from nutgraf.model.checkpoint import DEFAULT_MODEL
    from nutgraf.summarizer import Summarizer

    def work(texts: Iterable[str]) -> Iterator[Record | InputError]:
        summarizer = Summarizer.load(model or DEFAULT_MODEL, device=device, threads=threads)
        results = summarizer.summarize_many(
            texts, return_errors=True, guard=not no_guard, **lengths
        )
        return (r if isinstance(r, InputError) else r.to_record() for r in results)

    Job(files, output, overwrite, column, text_field=None if as_json else "summary").run(work)
