"""How a search runs."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """The meanings are those of transformers' `generate`: lengths count the start token."""

    start_token: int
    end_token: int
    forced_first_token: int | None = None
    forces_end: bool = False
    """True if the token at `max_length` is the end token, whatever the model says."""
    beams: int = 1
    opening_beams: int = 1
    opening_length: int = 0
    """Up to this length the search keeps at least `opening_beams` beams."""
    opening_margin: float = math.inf
    """An opening beam goes once it is this far behind the best, in log-probability."""
    diversity: float = 0.0
    """Above 0, beams do not compete. Each pays this for going on as another one did."""
    min_length: int = 0
    max_length: int = 142
    length_penalty: float = 1.0
    no_repeat_ngram: int = 0
    early_stopping: bool = False
