"""Finding aliases in running text."""

from collections.abc import Iterator, Sequence

import marisa_trie

_LONGEST_ALIAS = 8  # tokens


def spot(aliases: marisa_trie.Trie, tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Each stretch of folded tokens that is an alias; from each start, the longest first."""
    for start in range(len(tokens)):
        ahead = " ".join(tokens[start : start + _LONGEST_ALIAS]) + " "
        for key in reversed(aliases.prefixes(ahead)):
            if ahead[len(key) : len(key) + 1] == " ":
                yield start, min(len(tokens), start + key.count(" ") + 1)
