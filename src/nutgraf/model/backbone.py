"""The Backbone seam: all that the search knows of a model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from nutgraf.decoding.settings import SearchSettings
from nutgraf.model.vocabulary import Vocabulary


class Decoder(Protocol):
    """One encoded text, and the cache of what has been decoded from it. It starts with one beam."""

    @property
    def source_states(self) -> np.ndarray:
        """(source tokens, width)."""

    @property
    def text_vector(self) -> np.ndarray:
        """(width,)."""

    def step(self, tokens: np.ndarray) -> np.ndarray:
        """Appends tokens, (beams, new), and returns their last states, (beams, new, width)."""

    def logits(self, states: np.ndarray) -> np.ndarray:
        """(beams, new, width) to (beams, new, vocabulary)."""

    def reorder(self, parents: Sequence[int]) -> None:
        """Beam i becomes a copy of beam `parents[i]`."""

    def cut(self, length: int) -> None:
        """Keeps the first `length` positions of every beam."""


class Backbone(Protocol):
    vocabulary: Vocabulary
    settings: SearchSettings
    """The decoding settings that the checkpoint was trained for."""
    max_source_tokens: int
    max_summary_tokens: int
    runs_in_parallel: bool
    """True if several documents should be decoded at once, each on a thread of its own."""

    def warm_up(self, threads: int) -> None:
        """Starts whatever `encode` would otherwise have to wait for."""

    def encode(self, tokens: Sequence[int], *, threads: int) -> Decoder: ...

    def embed(self, tokens: np.ndarray) -> np.ndarray:
        """The input embeddings of an array of tokens."""
