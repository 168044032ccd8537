"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

COUNT = click.IntRange(min=1)

Command = Callable[..., Any]


def input_and_output(command: Command) -> Command:
    decorators = [
        click.argument("files", nargs=-1, required=True, metavar="FILE... | -"),
        click.option(
            "-o",
            "--output",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Write here. A name ending in .jsonl or .jsonl.gz gets records.",
        ),
        click.option("--overwrite", is_flag=True, help="Replace the output file if it exists."),
        click.option("--column", default="document", show_default=True, help="A table's texts."),
        click.option("--threads", type=COUNT, metavar="N", help="Use N cores. [default: all]"),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command
