"""From what `link` finds to the tensors that heads read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nutgraf.documents.english import FUNCTION_WORDS
from nutgraf.documents.words import stem
from nutgraf.entities.annotation import Annotation
from nutgraf.entities.entity import NUMERIC_TYPES, PHRASE, Entity
from nutgraf.entities.graph import EntityGraph, without_long_names
from nutgraf.entities.vectors import EntityVectors
from nutgraf.kb.keys import alias_key
from nutgraf.kb.knowledge_base import KnowledgeBase
from nutgraf.model.vocabulary import Vocabulary
from nutgraf.schema import Count, Natural

Arrays = dict[str, np.ndarray]

_LABEL_TOKENS = 12
_COPY_TOKENS = 128


@dataclass(frozen=True, kw_only=True)
class EntitySettings:
    max_mentions: Count = 750
    max_nodes: Count = 50
    max_entity_words: Count | None = None
    table_size: Natural = 50_000


@dataclass(frozen=True)
class EntityBatch:
    """Every tensor has the batch first. A `..._present` is False on padding."""

    mention_vectors: Tensor
    """(batch, mentions, size): names and concepts in the order of the text, repeats kept."""
    mention_ids: Tensor
    """Rows of the table of trained vectors. Row 0 stands for every entity that it lacks."""
    mention_present: Tensor
    mention_salient: Tensor
    """True if the reference summary names the entity."""
    node_tokens: Tensor
    """(batch, nodes, tokens). Node 0 is the root, and has none."""
    node_token_present: Tensor
    node_present: Tensor
    node_salient: Tensor
    adjacency: Tensor
    """(batch, nodes, nodes)."""
    copy_tokens: Tensor
    """(batch, tokens): the nodes' names, one after another."""
    copy_present: Tensor

    def to(self, device: Any) -> "EntityBatch":
        return replace(self, **{f.name: getattr(self, f.name).to(device) for f in fields(self)})

    @classmethod
    def of(cls, tensors: Mapping[str, Tensor]) -> "EntityBatch":
        return cls(**{field.name: tensors[field.name] for field in fields(cls)})


class EntityCollator:
    """Entity2Topic needs no `vocabulary`, and needs a `table` only to train its vectors."""

    def __init__(
        self,
        kb: KnowledgeBase | None = None,
        *,
        vocabulary: Vocabulary | None = None,
        table: Sequence[str] = (),
        settings: EntitySettings | None = None,
    ) -> None:
        kb = kb or KnowledgeBase.open()
        self.vector_size = kb.vector_size
        self.vectors = EntityVectors(kb)
        self.table = table
        self.settings = settings or EntitySettings()
        self._vocabulary = vocabulary
        self._rows = {key: row for row, key in enumerate(table, 1)}

    def __call__(
        self, annotations: Sequence[Annotation], summaries: Sequence[str] | None = None
    ) -> EntityBatch:
        pairs = zip(annotations, summaries or [""] * len(annotations), strict=True)
        return EntityBatch.of(stack_padded([self.arrays(*pair) for pair in pairs]))

    def arrays(self, annotation: Annotation, summary: str = "") -> Arrays:
        """One document's share of an `EntityBatch`."""
        named = {stem(word) for word in alias_key(summary).split()}
        return self._mentions(annotation, named) | self._nodes(annotation, named)

    def _mentions(self, annotation: Annotation, named: set[str]) -> Arrays:
        listed = listed_mentions(annotation)[: self.settings.max_mentions]
        rows = {position: row for row, position in enumerate(dict.fromkeys(listed))}
        entities = [annotation.entities[position] for position in rows]
        order = np.array([rows[position] for position in listed], int)
        return {
            "mention_vectors": self.vectors(entities)[order],
            "mention_ids": np.array([self._rows.get(table_key(e), 0) for e in entities], np.int64)[
                order
            ],
            "mention_present": np.ones(len(listed), bool),
            "mention_salient": np.array([_is_named(e, named) for e in entities], bool)[order],
        }

    def _nodes(self, annotation: Annotation, named: set[str]) -> Arrays:
        edges: Sequence[tuple[int, int]] = annotation.edges or ()
        if self.settings.max_entity_words:
            edges = without_long_names(annotation.entities, edges, self.settings.max_entity_words)
        graph = EntityGraph.of(annotation.entities, edges, max_nodes=self.settings.max_nodes)
        tokenize = self._vocabulary.tokens if self._vocabulary else lambda text: []
        labels = [[], *(tokenize(f" {node.name}")[:_LABEL_TOKENS] for node in graph.nodes)]
        lengths = np.array([len(label) for label in labels])
        present = np.arange(max(1, lengths.max())) < lengths[:, None]
        tokens = np.zeros(present.shape, np.int64)
        tokens[present] = [token for label in labels for token in label]
        separator = self._vocabulary.frame[-1:] if self._vocabulary else []
        copied = [token for label in labels[1:] for token in (*label, *separator)][:_COPY_TOKENS]
        return {
            "node_tokens": tokens,
            "node_token_present": present,
            "node_present": np.ones(len(labels), bool),
            "node_salient": np.array([False, *(_is_named(node, named) for node in graph.nodes)]),
            "adjacency": graph.adjacency,
            "copy_tokens": np.array(copied or separator, np.int64),
            "copy_present": np.ones(len(copied or separator), bool),
        }


def listed_mentions(annotation: Annotation) -> list[int]:
    """Entity2Topic's entity list, as positions in `annotation.entities`."""
    mentions = sorted(
        (mention.start, mention.end, position)
        for position, entity in enumerate(annotation.entities)
        for mention in entity.mentions
        if mention.form == "name" and entity.type not in NUMERIC_TYPES and entity.type != PHRASE
    )
    return [position for *_, position in mentions]


def table_key(entity: Entity) -> str:
    return entity.title or entity.name


def _is_named(entity: Entity, named: set[str]) -> bool:
    stems = [stem(word) for word in alias_key(entity.name).split() if word not in FUNCTION_WORDS]
    return bool(stems) and named.issuperset(stems[-1:] if entity.type == "PERSON" else stems)


def stack_padded(examples: Sequence[Mapping[str, np.ndarray]]) -> dict[str, Tensor]:
    """Pads every axis with zeros to its longest, and to at least 1."""
    stacked = {}
    for name, first in examples[0].items():
        shapes = np.array([example[name].shape for example in examples])
        padded = np.zeros((len(examples), *shapes.max(axis=0).clip(1)), first.dtype)
        for row, example in enumerate(examples):
            padded[row][tuple(slice(size) for size in example[name].shape)] = example[name]
        stacked[name] = torch.from_numpy(
            padded.astype(np.float32) if first.dtype == np.float16 else padded
        )
    return stacked
