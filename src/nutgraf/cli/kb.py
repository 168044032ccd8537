"""`nutgraf kb`."""

from pathlib import Path

import click

from nutgraf.cli.options import threads_option


@click.group()
def kb() -> None:
    """Work with knowledge bases."""


@kb.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where to write it.",
)
@click.option("--vectors", metavar="FILE", help="Take entity vectors from a word2vec-style file.")
@click.option(
    "--vector-count",
    type=click.IntRange(min=0),
    default=100_000,
    show_default=True,
    metavar="N",
    help="Keep vectors for the N most popular entities.",
)
@threads_option
def build(
    source: Path, output: Path, vectors: str | None, vector_count: int, threads: int | None
) -> None:
    """Build a knowledge base from a Wikipedia XML dump or a folder of tables."""
    from nutgraf.kb.building.build import build_kb

    built = build_kb(source, output, vectors=vectors, vector_count=vector_count, threads=threads)
    aliases, with_vectors = len(built.arrays["candidate_sizes"]), len(built.arrays["vectors"])
    click.echo(
        f"{output}: {len(built):,} entities, {aliases:,} aliases, {with_vectors:,} vectors",
        err=True,
    )
