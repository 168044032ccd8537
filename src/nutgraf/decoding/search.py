"""Beam search with constraints, backtracking and verified drafts. Greedy is a beam of one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nutgraf.decoding.constraint import Constraint, Fault, Tokens, Verdict
from nutgraf.decoding.lookahead import Lookahead
from nutgraf.decoding.settings import SearchSettings
from nutgraf.model.head import SteeredDecoder

_RETRIES = 3  # for each sound prefix
_SPARE_CANDIDATES = 24  # for each beam; any less likely token would garble the text


@dataclass(frozen=True)
class Hypothesis:
    tokens: Tokens
    scores: tuple[float, ...]
    """The log-probability of each prefix."""
    parent: int = 0
    """The beam of the step before that it extends."""

    def extended(self, token: int, score: float, parent: int) -> "Hypothesis":
        return Hypothesis((*self.tokens, token), (*self.scores, score), parent)


class Search:
    """One run over one document."""

    def __init__(
        self,
        decoder: SteeredDecoder,
        settings: SearchSettings,
        *,
        constraints: Sequence[Constraint] = (),
        drafts: Callable[[Tokens], Tokens] | None = None,
    ) -> None:
        self._lookahead = Lookahead(decoder, drafts, max_length=settings.max_length)
        self._settings = settings
        self._constraints = constraints
        self._finished: list[tuple[float, Tokens]] = []  # best first
        self._banned: dict[Tokens, list[int]] = defaultdict(list)
        self._retries: Counter[Tokens] = Counter()
        self.gave_up = False
        """True if the last sentence failed every retry, and was left out."""

    def run(self) -> Tokens:
        """The best tokens, from the start token on."""
        beams = [Hypothesis((self._settings.start_token,), (0.0,))]
        while True:
            survivors, faults = self._advance(beams)
            if self._finished and not self._can_improve(survivors):
                best = self._finished[0][1]
                self.gave_up = best[:-1] in self._retries
                return best
            if survivors:
                beams = survivors
                continue
            parent = min(faults, default=0)
            hypothesis = beams[parent]
            fault = faults.get(parent) or self._dead_end(hypothesis.tokens)
            sound = hypothesis.tokens[: fault.sound]
            self._retries[sound] += 1
            if fault.blamed is None or self._retries[sound] > _RETRIES:
                self.gave_up = fault.blamed is not None
                return sound
            # The last retry starts afresh rather than mending the same words again.
            keep = fault.blamed if self._retries[sound] < _RETRIES else fault.sound
            self._banned[hypothesis.tokens[:keep]] += hypothesis.tokens[keep : keep + 1]
            beams = [Hypothesis(hypothesis.tokens[:keep], hypothesis.scores[:keep], parent)]

    def _advance(self, beams: list[Hypothesis]) -> tuple[list[Hypothesis], dict[int, Fault]]:
        """The next beams, and the faults of the present ones."""
        settings = self._settings
        log_probs = self._lookahead.log_probs([b.tokens for b in beams], [b.parent for b in beams])
        for beam, row in zip(beams, log_probs, strict=True):
            self._apply_settings(beam.tokens, row)

        is_opening = len(beams[0].tokens) < settings.opening_length
        width = max(settings.beams, settings.opening_beams if is_opening else 1)
        survivors: list[Hypothesis] = []
        faults: dict[int, Fault] = {}
        ended: set[int] = set()
        rank = 0
        for parent, token, score in self._candidates(beams, log_probs, width):
            if parent in faults or parent in ended:
                continue
            beam = beams[parent]
            verdict = self._review(beam.tokens, token)
            if isinstance(verdict, Fault):
                faults[parent] = verdict
                continue
            if verdict is Verdict.BLOCK:
                continue
            if verdict is Verdict.END:
                ended.add(parent)
                token = settings.end_token
            if token != settings.end_token and len(beam.tokens) + 1 < settings.max_length:
                survivors.append(beam.extended(token, score, parent))
            elif rank < settings.beams:
                self._finish((*beam.tokens, token), score)
            rank += 1
            if len(survivors) == width or (settings.beams == 1 and self._finished):
                break
        return survivors, faults

    def _apply_settings(self, tokens: Tokens, log_probs: np.ndarray) -> None:
        settings = self._settings
        if len(tokens) < settings.min_length:
            log_probs[settings.end_token] = -np.inf
        if size := settings.no_repeat_ngram:
            ending = tokens[len(tokens) - size + 1 :]
            for start in range(len(tokens) - size + 1):
                if tokens[start : start + size - 1] == ending:
                    log_probs[tokens[start + size - 1]] = -np.inf
        log_probs[self._banned.get(tokens, [])] = -np.inf

        forced = settings.forced_first_token if len(tokens) == 1 else None
        if settings.forces_end and len(tokens) + 1 == settings.max_length:
            forced = settings.end_token
        if forced is not None:
            log_probs[:] = -np.inf
            log_probs[forced] = 0

    def _candidates(
        self, beams: list[Hypothesis], log_probs: np.ndarray, width: int
    ) -> Iterator[tuple[int, int, float]]:
        """(parent, token, score), best first. Most steps of a greedy search take only one."""
        scores = log_probs + np.array([[beam.scores[-1]] for beam in beams], np.float32)
        spare = _SPARE_CANDIDATES if self._constraints else 0
        for _ in range((2 + spare) * width):
            parent, token = divmod(int(scores.argmax()), scores.shape[1])
            if scores[parent, token] == -np.inf:
                return
            yield parent, token, float(scores[parent, token])
            scores[parent, token] = -np.inf

    def _review(self, tokens: Tokens, token: int) -> Verdict | Fault:
        verdicts = (constraint.review(tokens, token) for constraint in self._constraints)
        return next(
            (verdict for verdict in verdicts if verdict is not Verdict.ALLOW), Verdict.ALLOW
        )

    def _dead_end(self, tokens: Tokens) -> Fault:
        return self._constraints[0].dead_end(tokens) if self._constraints else Fault(len(tokens))

    def _normalized(self, score: float, tokens: Tokens) -> float:
        return float(score / (len(tokens) - 1) ** self._settings.length_penalty)

    def _finish(self, tokens: Tokens, score: float) -> None:
        self._finished.append((self._normalized(score, tokens), tokens))
        self._finished.sort(key=lambda entry: -entry[0])
        del self._finished[self._settings.beams :]

    def _can_improve(self, beams: list[Hypothesis]) -> bool:
        if not beams:
            return False
        if len(self._finished) < self._settings.beams:
            return True
        best = self._normalized(beams[0].scores[-1], beams[0].tokens)
        return not self._settings.early_stopping and best > self._finished[-1][0]
