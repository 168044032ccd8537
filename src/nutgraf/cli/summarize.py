"""`nutgraf summarize`."""

from pathlib import Path
from typing import Any

import click

from nutgraf.cli.options import COUNT, input_options, output_options, threads_option


@click.command()
@click.option("--max-words", type=COUNT, metavar="N", help="Write at most N words.")
@click.option(
    "--sentences", type=COUNT, metavar="N", help="Write N sentences, if the text has them."
)
@click.option("--model", metavar="NAME_OR_DIR", help="[default: facebook/bart-large-cnn]")
@click.option("--beams", type=COUNT, metavar="N", help="Search with N beams throughout.")
@click.option(
    "--guard/--no-guard",
    default=None,
    help="Without the guard the model runs as it is, and may invent things.",
)
@click.option(
    "--allow-import", multiple=True, metavar="MODULE:CLASS", help="Let a trained model import this."
)
@click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or cuda:N.")
@output_options
@input_options
@threads_option
def summarize(
    max_words: int | None,
    sentences: int | None,
    model: str | None,
    beams: int | None,
    guard: bool | None,
    allow_import: tuple[str, ...],
    device: str,
    output: Path | None,
    overwrite: bool,
    as_json: bool,
    threads: int | None,
    **inputs: Any,
) -> None:
    """Summarize text files, standard input (-) or the rows of a JSON Lines file."""
    from nutgraf.cli.inputs import Inputs
    from nutgraf.cli.job import Job
    from nutgraf.model.checkpoint import DEFAULT_MODEL
    from nutgraf.summarizer import Summarizer

    Job(Inputs(**inputs), output, overwrite).write(
        lambda texts: Summarizer.load(
            model or DEFAULT_MODEL,
            kb=inputs["kb"],
            device=device,
            threads=threads,
            allow_import=allow_import,
        ).summarize_many(
            texts,
            max_words=max_words,
            sentences=sentences,
            beams=beams,
            guard=guard,
            return_errors=True,
        ),
        for_people=None if as_json else str,
    )
