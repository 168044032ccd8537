"""What a caller can ask of a summary."""

from dataclasses import dataclass

from nutgraf.errors import InputError

MAX_BEAMS = 64


@dataclass(frozen=True, kw_only=True)
class Options:
    max_words: int | None = None
    sentences: int | None = None
    beams: int | None = None
    guard: bool | None = None
    """None leaves it to the model: on, unless it was trained to run without."""

    def __post_init__(self) -> None:
        for name in ("max_words", "sentences", "beams"):
            require_count(name, getattr(self, name))
        if self.beams and self.beams > MAX_BEAMS:
            raise InputError(f"beams must be at most {MAX_BEAMS}, not {self.beams}")


def require_count(name: str, value: object) -> None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, int) or value < 1):
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
