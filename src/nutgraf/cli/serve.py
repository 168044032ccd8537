"""`nutgraf serve` and `nutgraf download`."""

from pathlib import Path
from typing import Any

import click

from nutgraf.cli.options import COUNT, kb_option, model_options, take_loading, threads_option
from nutgraf.extras import require_extra


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N")
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token."
)
@click.option(
    "--token", envvar="NUTGRAF_TOKEN", show_envvar=True, help="What every caller must send."
)
@click.option(
    "--allow-host", "allowed_hosts", multiple=True, metavar="NAME", help="Answer to this name too."
)
@click.option(
    "--queue",
    type=COUNT,
    default=64,
    show_default=True,
    metavar="N",
    help="Hold at most N requests.",
)
@click.option("--max-body", type=COUNT, default=20_000_000, show_default=True, metavar="BYTES")
@model_options
@kb_option
@threads_option
def serve(port: int, kb: str | None, threads: int | None, **given: Any) -> None:
    """Serve the web page and the HTTP interface."""
    require_extra("serve", "serving")
    from nutgraf.server import serving
    from nutgraf.server.gate import Rules
    from nutgraf.summarizer import Summarizer

    loading = take_loading(given)
    rules = Rules(**given)
    with serving.listen(rules.host, port) as listener:
        serving.serve(Summarizer.load(**loading, kb=kb, threads=threads), rules, listener)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME_OR_DIR",
    help="In place of the default. Repeatable.",
)
def download(folder: Path, models: tuple[str, ...]) -> None:
    """Gather every model that a run needs. With NUTGRAF_MODELS=DIR, runs then need no network."""
    from nutgraf.offline import gather

    gather(folder, models)
    click.echo(f"Done. To use it, set NUTGRAF_MODELS={folder.resolve()}", err=True)
