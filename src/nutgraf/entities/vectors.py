"""A vector for every entity of a document: the papers' "commonsense"."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nutgraf.entities.entity import Entity
from nutgraf.kb.compression import project
from nutgraf.kb.encoder import SentenceEncoder
from nutgraf.kb.knowledge_base import KnowledgeBase


class EntityVectors:
    def __init__(self, kb: KnowledgeBase, *, encodes_names: bool = True) -> None:
        self._kb = kb
        self._encodes_names = encodes_names and "projection" in kb.arrays

    def stored(self, entity: Entity) -> np.ndarray | None:
        number = None if entity.title is None else self._kb.find(entity.title)
        return None if number is None else self._kb.vector(number)

    def __call__(self, entities: Sequence[Entity]) -> np.ndarray:
        """(entities, size). One that the index lacks is encoded from its name.

        Without `encodes_names` its row is zero, as it is if the index has its vectors from a file.
        """
        vectors = np.zeros((len(entities), self._kb.vector_size), np.float32)
        missing = []
        for row, entity in enumerate(entities):
            if (vector := self.stored(entity)) is None:
                missing.append(row)
            else:
                vectors[row] = vector
        if missing and self._encodes_names:
            names = [entities[row].title or entities[row].name for row in missing]
            vectors[missing] = project(self._encoder.encode(names), self._kb.arrays["projection"])
        return vectors

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self._kb.metadata["encoder"])
