"""Attaching evidence to a sentence."""

from collections.abc import Iterable

from nutgraf.documents.document import Document
from nutgraf.summary import Evidence, SummarySentence


def cited(
    document: Document, text: str, sentences: Iterable[int], *, extracted: bool = False
) -> SummarySentence:
    spans = (document.sentences[index] for index in sentences)
    return SummarySentence(text, extracted, tuple(Evidence(s.start, s.end) for s in spans))
