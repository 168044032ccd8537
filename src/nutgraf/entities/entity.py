"""Entities and their mentions."""

from dataclasses import dataclass
from typing import Any

NAME_TYPES = frozenset({"PERSON", "ORGANIZATION", "LOCATION", "MISC"})


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    type: str
    """One of NAME_TYPES, or NUMBER, MONEY, PERCENT or DATE."""


@dataclass(frozen=True)
class Entity:
    name: str
    type: str
    mentions: tuple[Mention, ...]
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
            "mentions": [{"start": m.start, "end": m.end, "gate": None} for m in self.mentions],
        }
