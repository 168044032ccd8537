"""What the model reads of a source that is longer than its window."""

from collections.abc import Iterable, Sequence


def fill_passage(ranked: Iterable[int], lengths: Sequence[int], window: int) -> list[int]:
    """The first of the `ranked` sentences that fit in `window` tokens, in the text's order."""
    chosen: list[int] = []
    for sentence in ranked:
        if lengths[sentence] <= window or not chosen:
            chosen.append(sentence)
            window -= lengths[sentence]
    return sorted(chosen)
