"""The way of a document: sentences, entities, backbone and heads, search, grounded summary."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, TypedDict, Unpack, overload

from nutgraf.documents.document import Document
from nutgraf.entities.analysis import find_entities
from nutgraf.entities.tagger import BertTagger, Tagger
from nutgraf.errors import InputError
from nutgraf.grounding.source import Source
from nutgraf.model.backbone import Backbone
from nutgraf.model.checkpoint import DEFAULT_MODEL, Checkpoint
from nutgraf.model.head import Head
from nutgraf.model.loading import load_backbone
from nutgraf.options import Options, require_count
from nutgraf.runtime.conversion import Precision
from nutgraf.runtime.cores import map_on_cores, usable_cores
from nutgraf.summary import Summary
from nutgraf.writing.generator import Generator
from nutgraf.writing.guarded import write_guarded
from nutgraf.writing.unguarded import write_unguarded


class Keywords(TypedDict, total=False):
    """The fields of `Options`, for type checkers."""

    max_words: int | None
    sentences: int | None
    beams: int | None
    guard: bool


class Summarizer:
    """A loaded model. Any number of threads may share one."""

    def __init__(
        self,
        backbone: Backbone,
        tagger: Tagger,
        *,
        heads: Sequence[Head] = (),
        threads: int | None = None,
    ) -> None:
        require_count("threads", threads)
        self.backbone = backbone
        self.tagger = tagger
        self.heads = heads
        # More threads than cores would only wait for one another.
        self.threads = min(threads or usable_cores(), usable_cores())

    @classmethod
    def load(
        cls,
        model: str | Path = DEFAULT_MODEL,
        *,
        revision: str | None = None,
        device: str = "auto",
        precision: Precision = "int8",
        threads: int | None = None,
    ) -> "Summarizer":
        """`model` is a hub name or a folder. `precision` applies to BART on a CPU."""
        checkpoint = Checkpoint.find(model, revision=revision)
        backbone = load_backbone(checkpoint, device=device, precision=precision)
        return cls(backbone, BertTagger(), threads=threads)

    def summarize(self, text: str, **options: Unpack[Keywords]) -> Summary:
        """Options: `max_words`, `sentences`, `beams`, `guard`."""
        return self._summarize(text, Options(**options), self.threads)

    @overload
    def summarize_many(
        self,
        texts: Iterable[str],
        *,
        return_errors: Literal[False] = ...,
        **options: Unpack[Keywords],
    ) -> Iterator[Summary]: ...

    @overload
    def summarize_many(
        self, texts: Iterable[str], *, return_errors: bool, **options: Unpack[Keywords]
    ) -> Iterator[Summary | InputError]: ...

    def summarize_many(
        self, texts: Iterable[str], *, return_errors: bool = False, **options: Unpack[Keywords]
    ) -> Iterator[Summary | InputError]:
        """Lazily and in order, with a document on each core.

        With `return_errors`, a text that cannot be summarized yields its error, and the rest go on.
        """
        if isinstance(texts, str):
            raise InputError("summarize_many takes several texts; for one, use summarize")
        checked = Options(**options)

        def work(text: str, threads: int) -> Summary | InputError:
            try:
                return self._summarize(text, checked, threads)
            except InputError as error:
                if not return_errors:
                    raise
                return error

        if not self.backbone.runs_in_parallel:
            return (work(text, self.threads) for text in texts)
        return map_on_cores(work, texts, cores=self.threads)

    def _summarize(self, text: str, options: Options, threads: int) -> Summary:
        document = Document.parse(text)
        entities = find_entities(document, self.tagger, threads=threads)
        generator = Generator(self.backbone, self.heads, entities, threads)
        write = write_guarded if options.guard else write_unguarded
        return write(generator, Source(document, entities), options)


def summarize(text: str, **options: Unpack[Keywords]) -> Summary:
    """Summarizes with the default model, which is loaded on the first call."""
    Document.check(text)
    return _default_summarizer().summarize(text, **options)


@cache
def _default_summarizer() -> Summarizer:
    return Summarizer.load()
