"""A summary, and the record that `--json` and `-o` write for it."""

from dataclasses import asdict, dataclass
from typing import Any

from nutgraf.entities.entity import Entity


@dataclass(frozen=True)
class Evidence:
    """A sentence of the source: `text[start:end]`."""

    start: int
    end: int


@dataclass(frozen=True)
class SummarySentence:
    text: str
    extracted: bool
    """True for a sentence of the source that stands in for a generated one."""
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Summary:
    text: str
    sentences: tuple[SummarySentence, ...]
    entities: tuple[Entity, ...]
    """The source's entities, heaviest first."""
    dropped: int = 0
    """How many generated sentences failed every retry and were left out."""

    def __str__(self) -> str:
        return self.text

    def to_record(self) -> dict[str, Any]:
        return {
            "summary": self.text,
            "sentences": [
                {
                    "text": s.text,
                    "extracted": s.extracted,
                    "evidence": list(map(asdict, s.evidence)),
                }
                for s in self.sentences
            ],
            "entities": [entity.to_record() for entity in self.entities],
        }
