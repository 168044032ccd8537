"""`nutgraf train`."""

import os

import click

from nutgraf.extras import require_extra


@click.command()
@click.argument("config", metavar="CONFIG.toml")
@click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a key, such as training.epochs=3.",
)
def train(config: str, changes: tuple[str, ...]) -> None:
    """Train a model. Run the same command again to resume."""
    require_extra("train", "training")
    from nutgraf.training import train as training
    from nutgraf.training.config import Config

    loaded = Config.load(config, changes)
    progress = training.train(loaded)
    if os.environ.get("RANK", "0") == "0":
        click.echo(
            f"{loaded.output}: perplexity {progress.perplexity:.2f} at step {progress.best_step}"
        )
