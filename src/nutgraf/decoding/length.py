"""Holding a summary to a number of words, characters and sentences."""

import sys
from dataclasses import dataclass

from nutgraf.decoding.constraint import Fault, Tokens, Verdict
from nutgraf.decoding.transcript import Transcript, tidy
from nutgraf.documents.document import count_words

UNLIMITED = sys.maxsize
_LONGEST_SENTENCE = 80  # words; past this the model is rambling
_SHORTEST_SENTENCE = 5


@dataclass(frozen=True)
class Budget:
    words: int = UNLIMITED
    characters: int = UNLIMITED
    sentences: int = UNLIMITED

    def fits(self, sentence: str) -> bool:
        return self.after(sentence).is_kept

    @property
    def is_kept(self) -> bool:
        return min(self.words, self.characters + 1, self.sentences) >= 0

    def after(self, *sentences: str) -> "Budget":
        return Budget(
            self.words - sum(map(count_words, sentences)),
            self.characters - sum(len(sentence) + 1 for sentence in sentences),
            self.sentences - len(sentences),
        )


class LengthLimit:
    """With `fills`, the summary may not end before it has the budget's number of sentences."""

    def __init__(
        self, transcript: Transcript, budget: Budget, *, end_token: int, fills: bool
    ) -> None:
        self._transcript = transcript
        self._budget = budget
        self._end_token = end_token
        self._fills = fills

    def review(self, tokens: Tokens, token: int) -> Verdict | Fault:
        progress = self._transcript.progress((*tokens, token))
        left = self._budget.after(*progress.finished)
        is_spent = bool(progress.finished) and (
            not left.sentences or left.words < _SHORTEST_SENTENCE
        )
        if token == self._end_token:
            return Verdict.BLOCK if self._fills and not is_spent else Verdict.ALLOW
        if is_spent:
            return Verdict.END
        current = tidy(progress.current)
        if left.fits(current) and count_words(current) <= _LONGEST_SENTENCE:
            return Verdict.ALLOW
        if progress.finished and not self._fills:
            return Fault(progress.start)
        # Without its last clause the sentence may fit.
        blamed = self._transcript.position(tokens, max(0, current.rfind(", ")))
        return Fault(progress.start, max(blamed, progress.start))

    def dead_end(self, tokens: Tokens) -> Fault:
        return Fault(self._transcript.progress(tokens).start)
