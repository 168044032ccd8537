"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

COUNT = click.IntRange(min=1)
FILE = click.Path(dir_okay=False, path_type=Path)

Command = Callable[..., Any]


def _together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


threads_option = click.option(
    "--threads", type=COUNT, metavar="N", help="Use N cores. [default: all]"
)

# These are the fields of `Inputs`.
input_options = _together(
    click.argument("files", nargs=-1, required=True, metavar="FILE... | -"),
    click.option("--column", default="document", show_default=True, help="A table's texts."),
    click.option("--kb", metavar="DIR", help="Link to a knowledge base of your own."),
    click.option("--annotated", is_flag=True, help="Use the entities that a table's rows have."),
    click.option("--entity-file", type=FILE, help="Read FILE by lines, with these entities."),
    click.option("--title-file", type=FILE, help="Reference summaries for those lines."),
)

output_options = _together(
    click.option("-o", "--output", type=FILE, help="Write here. A .jsonl(.gz) name gets records."),
    click.option("--overwrite", is_flag=True, help="Replace the output file if it exists."),
    click.option("--json", "as_json", is_flag=True, help="Print whole records."),
)
