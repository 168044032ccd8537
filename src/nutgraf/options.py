"""What a caller can ask of a summary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from nutgraf.errors import InputError

MAX_BEAMS = 64
MAX_FOCUS = 32
MAX_NAME_CHARACTERS = 300

Effort = Literal["fast", "best"]


class Keywords(TypedDict, total=False):
    """The fields of `Options`, for type checkers."""

    max_words: int | None
    sentences: int | None
    focus: Sequence[str]
    effort: Effort
    extractive: bool
    beams: int | None
    guard: bool | None


@dataclass(frozen=True, kw_only=True)
class Options:
    max_words: int | None = None
    sentences: int | None = None
    focus: Sequence[str] = ()
    effort: Effort = "fast"
    extractive: bool = False
    beams: int | None = None
    guard: bool | None = None
    """None leaves it to the model: on, unless it was trained to run without."""
    search: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `SearchSettings`, in place of the model's own."""

    def __post_init__(self) -> None:
        for name in ("max_words", "sentences", "beams"):
            require_count(name, getattr(self, name))
        if self.beams and self.beams > MAX_BEAMS:
            raise InputError(f"beams must be at most {MAX_BEAMS}, not {self.beams}")
        if self.effort not in ("fast", "best"):
            raise InputError(f"effort must be fast or best, not {self.effort!r}")
        object.__setattr__(self, "focus", _names(self.focus))
        if self.guard is False and (self.focus or self.effort == "best") and not self.extractive:
            raise InputError(f"{'focus' if self.focus else 'effort best'} needs the guard")
        if self.extractive and (self.beams or self.effort == "best"):
            raise InputError("an extractive summary has no search, so no beams or effort")

    def is_guarded(self, by_default: bool) -> bool:
        if self.focus or self.extractive or self.effort == "best":
            return True
        return by_default if self.guard is None else self.guard


def _names(focus: object) -> tuple[str, ...]:
    names = [focus] if isinstance(focus, str) else focus or []
    if not isinstance(names, list | tuple) or len(names) > MAX_FOCUS:
        raise InputError(f"focus must be a list of at most {MAX_FOCUS} names")
    for name in names:
        require_name(name)
    return tuple(dict.fromkeys(name.strip() for name in names))


def require_name(name: object) -> None:
    if not isinstance(name, str) or not any(map(str.isalnum, name)):
        raise InputError(f"{name!r} is not a name")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"a name may have {MAX_NAME_CHARACTERS} characters, not {len(name):,}")


def require_count(name: str, value: object) -> None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, int) or value < 1):
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
