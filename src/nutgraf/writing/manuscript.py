"""A summary while it is put together. Whatever is offered to it, it keeps the promises."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from nutgraf.decoding.length import Budget
from nutgraf.grounding.support import Judge
from nutgraf.summary import Summary
from nutgraf.writing.candidate import Candidate
from nutgraf.writing.records import cited


class Manuscript:
    def __init__(self, judge: Judge, budget: Budget) -> None:
        self._judge = judge
        self.left = budget
        self.sentences: list[Candidate] = []

    def offer(self, candidate: Candidate) -> bool:
        """Takes the sentence if it fits, and if it and the next one hold in their new places."""
        if candidate in self.sentences or not self.left.fits(candidate.text):
            return False
        place = bisect_right(self.sentences, candidate.order, key=lambda s: s.order)
        sentences = [*self.sentences[:place], candidate, *self.sentences[place:]]
        touched = range(place, min(place + 2, len(sentences)))
        if not all(self._holds(sentences[at], sentences[:at]) for at in touched):
            return False
        self.sentences = sentences
        self.left = self.left.after(candidate.text)
        return True

    def offer_if_new(self, candidate: Candidate) -> bool:
        return not any(map(candidate.repeats, self.sentences)) and self.offer(candidate)

    def offer_first(self, candidates: Iterable[Candidate]) -> bool:
        """Takes the first that it can."""
        return any(map(self.offer_if_new, candidates))

    def _holds(self, candidate: Candidate, earlier: Sequence[Candidate]) -> bool:
        if candidate.extracted:
            return True
        # After another sentence, its "he" or "this" would mean someone or something else.
        if candidate.points_back and _text(candidate.follows) != _text(*earlier[-1:]):
            return False
        alignments = [sentence.alignment for sentence in earlier]
        return not any(self._judge.objections(candidate.alignment, alignments))

    def to_summary(self, dropped: int) -> Summary:
        document = self._judge.source.document
        sentences = tuple(
            cited(document, s.text, s.evidence, extracted=s.extracted) for s in self.sentences
        )
        return Summary(" ".join(s.text for s in sentences), sentences, dropped=dropped)


def _text(candidate: Candidate | None = None) -> str | None:
    return candidate.text if candidate else None
