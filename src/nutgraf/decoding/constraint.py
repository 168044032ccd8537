"""What a search asks of a constraint."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

Tokens = tuple[int, ...]


class Verdict(Enum):
    ALLOW = auto()
    BLOCK = auto()
    """Try the next most likely token."""
    END = auto()
    """Finish here, without this token."""


@dataclass(frozen=True)
class Fault:
    """No token can save this hypothesis. If it was the last one, the search goes back."""

    sound: int
    """How many tokens can stand as the result if every retry fails."""
    blamed: int | None = None
    """The position to try another token at. None means that a retry would not help."""


class Constraint(Protocol):
    def review(self, tokens: Tokens, token: int) -> Verdict | Fault:
        """Judges `token` as the next after `tokens`, which begin with the start token."""

    def dead_end(self, tokens: Tokens) -> Fault:
        """Called when all the likely tokens were blocked."""
