"""`nutgraf link` and `nutgraf stats`."""

import sys
from pathlib import Path
from typing import Any

import click

from nutgraf.cli.options import COUNT, input_options, output_options, threads_option


@click.command()
@click.option("--max-entity-words", type=COUNT, metavar="N", help="Give longer names no edges.")
@output_options
@input_options
@threads_option
def link(
    max_entity_words: int | None,
    output: Path | None,
    overwrite: bool,
    as_json: bool,
    threads: int | None,
    **inputs: Any,
) -> None:
    """Find entities, their Wikipedia pages and their graph.

    A terminal gets a list to read. Files and pipes get records.
    """
    from nutgraf.cli.inputs import Inputs
    from nutgraf.cli.job import Job
    from nutgraf.entities.linker import Linker

    is_for_people = not (as_json or output) and sys.stdout.isatty()
    Job(Inputs(**inputs), output, overwrite).write(
        lambda texts: Linker.load(inputs["kb"], threads=threads).link_many(
            texts, max_entity_words=max_entity_words, return_errors=True
        ),
        for_people=str if is_for_people else None,
    )


@click.command()
@click.option("--summary-column", default="summary", show_default=True, help="The references.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@input_options
@threads_option
def stats(summary_column: str, as_json: bool, threads: int | None, **inputs: Any) -> None:
    """Count a corpus's entities, and how much of its summaries they cover."""
    from nutgraf.cli.inputs import Inputs
    from nutgraf.cli.job import Job
    from nutgraf.documents.tables import to_json
    from nutgraf.entities.annotation import Annotation
    from nutgraf.entities.linker import Linker
    from nutgraf.entities.statistics import CorpusStatistics

    statistics = CorpusStatistics(Linker.load(inputs["kb"], threads=threads))
    job = Job(Inputs(**inputs), prints_results=False)
    for row, result in job.results(
        lambda texts: statistics.linker.link_many(texts, return_errors=True)
    ):
        if isinstance(result, Annotation):
            summary = row.get(summary_column)
            statistics.add(result, summary if isinstance(summary, str) else None)
    record = statistics.to_record()
    lines = (
        f"{name.replace('_', ' '):40}{'-' if value is None else value}"
        for name, value in record.items()
    )
    click.echo(to_json(record) if as_json else "\n".join(lines))
    job.finish()
