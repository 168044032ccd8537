"""Running the decoder ahead of the search, on guessed tokens."""

from collections.abc import Callable, Sequence

import numpy as np

from nutgraf.decoding.constraint import Tokens
from nutgraf.model.head import SteeredDecoder


class Lookahead:
    """Answers "what comes after these beams?", from the last pass while its guesses prove right."""

    def __init__(
        self,
        decoder: SteeredDecoder,
        guesses: Callable[[Tokens], Tokens] | None,
        *,
        max_length: int,
    ) -> None:
        self._decoder = decoder
        self._guesses = guesses
        self._max_length = max_length
        self._fed: list[Tokens] = []  # each row of the last pass, from the start token on
        self._first = 0  # the position of the first token of that pass
        self._rows = [0]  # each beam's row in that pass
        self._states = self._logits = np.empty(0)

    def log_probs(self, beams: Sequence[Tokens], parents: Sequence[int]) -> np.ndarray:
        """(beams, vocabulary). But for its last token, a beam is a prefix of its parent."""
        self._rows = [self._rows[parent] for parent in parents]
        position = len(beams[0]) - 1
        if (
            not self._fed
            or position < self._first
            or any(
                self._fed[row][: position + 1] != beam
                for row, beam in zip(self._rows, beams, strict=True)
            )
        ):
            self._run(beams, position)
        place = self._rows, position - self._first
        return self._decoder.log_probs(self._states[place], self._logits[place])

    def _run(self, beams: Sequence[Tokens], position: int) -> None:
        self._decoder.keep(self._rows, position)
        guesses = [self._guesses(beam) if self._guesses else () for beam in beams]
        # Guessing pays only if all beams are right, so more beams guess less.
        length = min(min(map(len, guesses)) // len(beams), self._max_length - position - 2)
        self._fed = [
            beam + guess[: max(0, length)] for beam, guess in zip(beams, guesses, strict=True)
        ]
        self._first, self._rows = position, list(range(len(beams)))
        tokens = np.array([fed[position:] for fed in self._fed], np.int64)
        self._states, self._logits = self._decoder.step(tokens)
