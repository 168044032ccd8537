"""Entities and their mentions."""

from dataclasses import dataclass
from typing import Any, Literal

NAME_TYPES = frozenset({"PERSON", "ORGANIZATION", "LOCATION", "MISC"})
TYPE_OF_TAG = {"PER": "PERSON", "ORG": "ORGANIZATION", "LOC": "LOCATION", "GPE": "LOCATION"}
NUMERIC_TYPES = frozenset({"NUMBER", "MONEY", "PERCENT", "DATE"})
CONCEPT = "CONCEPT"
"""Common words with a Wikipedia page, such as "golf"."""
PHRASE = "PHRASE"
"""A noun phrase that recurs."""


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    type: str
    form: Literal["name", "pronoun", "nominal"] = "name"
    """A nominal is a description that stands for a name: "the mayor"."""
    gate: float | None = None
    """How far Entity2Topic took its meaning from the entities around it, from 0 to 1."""
    source: str | None = None
    """Which of several texts."""

    def to_record(self) -> dict[str, Any]:
        marks: dict[str, Any] = {} if self.form == "name" else {self.form: True}
        if self.source is not None:
            marks["source"] = self.source
        gate = self.gate and round(self.gate, 4)
        return {"start": self.start, "end": self.end, "gate": gate, **marks}


@dataclass(frozen=True)
class Entity:
    name: str
    type: str
    mentions: tuple[Mention, ...]
    """In the order of the text."""
    weight: float = 0.0
    """Its salience. The weights of a document's entities add up to 1."""
    title: str | None = None
    """Its Wikipedia title."""

    def to_record(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            "type": self.type,
            "weight": round(self.weight, 6),
            "mentions": [mention.to_record() for mention in self.mentions],
        }


class Coverage:
    """The characters of a text that mentions have taken."""

    def __init__(self, text: str) -> None:
        self._taken = bytearray(len(text))

    def is_free(self, start: int, end: int) -> bool:
        return self._taken.find(1, start, end) < 0

    def claim(self, mention: Mention) -> bool:
        """Takes a mention's characters, if all of them are free."""
        if is_free := self.is_free(mention.start, mention.end):
            self._taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
        return is_free
