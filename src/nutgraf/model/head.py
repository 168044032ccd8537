"""The Head seam: steering a backbone after its last layer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nutgraf.entities.annotation import Annotation
from nutgraf.entities.entity import Entity
from nutgraf.model.backbone import Decoder
from nutgraf.model.entity_arrays import listed_mentions
from nutgraf.runtime.supervision import granted


class Steering:
    """A head prepared for one document. As it stands here it changes nothing.

    What a head carries between steps is its `memory`, (beams, positions, ...). The search keeps
    it, and reorders and cuts it with the backbone's cache.
    """

    def adjust_states(
        self, states: np.ndarray, memory: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """states: (beams, new, width). Returns them and the memory of the new positions.

        `memory` covers the earlier positions, and is None on the first step.
        """
        return states, None

    def adjust_log_probs(self, log_probs: np.ndarray, states: np.ndarray) -> np.ndarray:
        """log_probs: (beams, vocabulary) at one position. states: (beams, width), adjusted."""
        return log_probs


class Head:
    def prepare(self, decoder: Decoder, annotation: Annotation) -> Steering:
        raise NotImplementedError

    def gates(self, annotation: Annotation) -> np.ndarray | None:
        """For the first of the `listed_mentions`, if the head has a selective gate."""
        return None


def with_gates(annotation: Annotation, heads: Sequence[Head]) -> tuple[Entity, ...]:
    gates = next((g for head in heads if (g := head.gates(annotation)) is not None), None)
    if gates is None:
        return annotation.entities
    gate_at = dict(zip(listed_mentions(annotation), gates.tolist(), strict=False))
    return tuple(
        replace(
            entity,
            mentions=tuple(
                replace(mention, gate=gate_at.get((mention.start, position)))
                for mention in entity.mentions
            ),
        )
        for position, entity in enumerate(annotation.entities)
    )


def normalized(logits: np.ndarray) -> np.ndarray:
    log_probs: np.ndarray = logits - logits.max(axis=-1, keepdims=True)
    log_probs -= np.log(np.exp(log_probs).sum(axis=-1, keepdims=True))
    return log_probs


class SteeredDecoder:
    """A decoder and its heads, moved as one."""

    def __init__(self, decoder: Decoder, steerings: Sequence[Steering] = ()) -> None:
        self._decoder = decoder
        self._steerings = steerings
        self._memories: list[np.ndarray | None] = [None] * len(steerings)

    def step(self, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The states and logits of the new positions."""
        granted()  # a backbone on PyTorch does not ask
        states = self._decoder.step(tokens)
        for index, steering in enumerate(self._steerings):
            past = self._memories[index]
            states, new = steering.adjust_states(states, past)
            if new is not None:
                self._memories[index] = new if past is None else np.concatenate([past, new], 1)
        return states, self._decoder.logits(states)

    def log_probs(self, states: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """For one position, so that none is worked out for the guesses that get rejected."""
        log_probs = normalized(logits)
        for steering in self._steerings:
            log_probs = steering.adjust_log_probs(log_probs, states)
        return log_probs

    def keep(self, parents: Sequence[int], length: int) -> None:
        self._decoder.cut(length)
        self._decoder.reorder(parents)
        self._memories = [
            None if memory is None or length == 0 else memory[list(parents), :length]
            for memory in self._memories
        ]
