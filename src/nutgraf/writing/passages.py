"""What the model reads of a source that is longer than its window."""

import math
from collections.abc import Sequence
from itertools import accumulate, groupby

_TOKENS_FOR_A_PASSAGE = 3000  # of the source; each doubling adds a passage


def choose_passages(
    lengths: Sequence[int], salience: Sequence[float], *, window: int, most: int
) -> list[list[int]]:
    """Lists of sentences, each of at most `window` tokens. `lengths` counts each one's tokens.

    The source is cut into equal sections, whose number grows with the logarithm of its length,
    and each gives its most salient sentences. So any sentence can reach the model.
    """
    total = sum(lengths)
    count = min(most, 1 + max(0, math.ceil(math.log2(total / (_TOKENS_FOR_A_PASSAGE)))))
    sections = [(end - 1) * count // total for end in accumulate(lengths)]
    passages = []
    for _, section in groupby(range(len(lengths)), sections.__getitem__):
        room = window
        chosen: list[int] = []
        for sentence in sorted(section, key=lambda sentence: -salience[sentence]):
            if lengths[sentence] <= room or not chosen:
                chosen.append(sentence)
                room -= lengths[sentence]
        passages.append(sorted(chosen))
    return passages
