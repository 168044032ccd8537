"""The way of a document: sentences, entities, backbone and heads, search, grounded summary."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, TypedDict, Unpack, overload

from nutgraf.documents.document import Document
from nutgraf.entities.annotation import Annotation
from nutgraf.entities.linker import Linker
from nutgraf.errors import InputError, catching
from nutgraf.extras import require_extra
from nutgraf.grounding.source import Source
from nutgraf.model.backbone import Backbone
from nutgraf.model.checkpoint import DEFAULT_MODEL, DESCRIPTION_FILE, Checkpoint
from nutgraf.model.head import Head
from nutgraf.model.loading import load_backbone
from nutgraf.options import Options
from nutgraf.runtime.conversion import Precision
from nutgraf.runtime.cores import map_on_cores
from nutgraf.summary import Summary
from nutgraf.writing.generator import Generator
from nutgraf.writing.guarded import write_guarded
from nutgraf.writing.unguarded import write_unguarded


class Keywords(TypedDict, total=False):
    """The fields of `Options`, for type checkers."""

    max_words: int | None
    sentences: int | None
    beams: int | None
    guard: bool | None


class Summarizer:
    """A loaded model. Any number of threads may share one."""

    def __init__(
        self,
        backbone: Backbone,
        linker: Linker,
        *,
        heads: Sequence[Head] = (),
        guard: bool = True,
    ) -> None:
        """`guard` holds where a call does not say."""
        self.guard = guard
        self.backbone = backbone
        self.linker = linker
        self.heads = heads

    @classmethod
    def load(
        cls,
        model: str | Path = DEFAULT_MODEL,
        *,
        revision: str | None = None,
        kb: str | Path | None = None,
        device: str = "auto",
        precision: Precision = "int8",
        threads: int | None = None,
        allow_import: Collection[str] = (),
    ) -> "Summarizer":
        """`model` is a hub name or a folder. `precision` applies to BART on a CPU.

        `allow_import` lists the classes ("module:Class") that a trained folder may import.
        """
        checkpoint = Checkpoint.find(model, revision=revision)
        if not (checkpoint.folder / DESCRIPTION_FILE).exists():
            backbone = load_backbone(checkpoint, device=device, precision=precision)
            return cls(backbone, Linker.load(kb, threads=threads))
        require_extra("transformers", checkpoint.name)
        from nutgraf.model.trained import Description, load_trained

        description = Description.read(checkpoint.folder)
        linker = Linker.load(kb or description.kb, threads=threads)
        backbone, heads = load_trained(
            checkpoint,
            description,
            linker.kb,
            device=device,
            precision=precision,
            allowed=allow_import,
        )
        return cls(backbone, linker, heads=heads, guard=description.decoding.guard)

    def summarize(self, text: str | Annotation, **options: Unpack[Keywords]) -> Summary:
        """Options: `max_words`, `sentences`, `beams`, `guard`."""
        return self._summarize(text, Options(**options), self.linker.threads)

    @overload
    def summarize_many(
        self,
        texts: Iterable[str | Annotation],
        *,
        return_errors: Literal[False] = ...,
        **options: Unpack[Keywords],
    ) -> Iterator[Summary]: ...

    @overload
    def summarize_many(
        self, texts: Iterable[str | Annotation], *, return_errors: bool, **options: Unpack[Keywords]
    ) -> Iterator[Summary | InputError]: ...

    def summarize_many(
        self,
        texts: Iterable[str | Annotation],
        *,
        return_errors: bool = False,
        **options: Unpack[Keywords],
    ) -> Iterator[Summary | InputError]:
        """Lazily and in order, with a document on each core.

        With `return_errors`, a text that cannot be summarized yields its error, and the rest go on.
        """
        if isinstance(texts, str):
            raise InputError("summarize_many takes several texts; for one, use summarize")
        checked = Options(**options)

        def summarize_one(text: str | Annotation, threads: int) -> Summary:
            return self._summarize(text, checked, threads)

        work = catching(summarize_one) if return_errors else summarize_one
        return map_on_cores(
            work, texts, cores=self.linker.threads, in_parallel=self.backbone.runs_in_parallel
        )

    def _summarize(self, text: str | Annotation, options: Options, threads: int) -> Summary:
        annotation = self.linker.link(text, threads=threads)
        generator = Generator(self.backbone, self.heads, annotation, threads)
        is_guarded = self.guard if options.guard is None else options.guard
        write = write_guarded if is_guarded else write_unguarded
        return write(generator, Source(annotation, self.linker.tagger.word_ranks), options)


def summarize(text: str | Annotation, **options: Unpack[Keywords]) -> Summary:
    """Summarizes with the default model, which is loaded on the first call."""
    if not isinstance(text, Annotation):
        Document.check(text)
    return _default_summarizer().summarize(text, **options)


@cache
def _default_summarizer() -> Summarizer:
    return Summarizer.load()
