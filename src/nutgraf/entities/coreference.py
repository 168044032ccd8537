"""Grouping the mentions that name the same entity."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from nutgraf.documents.document import clean
from nutgraf.documents.words import find_words, spelling
from nutgraf.entities.entity import NAME_TYPES, Entity, Mention

Name = tuple[str, ...]


def group_mentions(text: str, mentions: Iterable[Mention]) -> list[Entity]:
    """Equal names are one entity, and a lone first name or surname joins its full name."""
    groups: dict[Name, list[Mention]] = defaultdict(list)
    latest_bearer: dict[str, Name] = {}
    for mention in sorted(mentions, key=lambda mention: mention.start):
        name = tuple(
            spelling(w[0]).casefold() for w in find_words(text, mention.start, mention.end)
        )
        if mention.type not in NAME_TYPES:
            name = (mention.type, text[mention.start : mention.end].casefold())
        elif len(name) == 1:
            name = latest_bearer.get(name[0], name)
        elif name and mention.type == "PERSON":
            latest_bearer[name[0]] = latest_bearer[name[-1]] = name
        groups[name].append(mention)
    return [
        Entity(
            name=max((clean(text[m.start : m.end]) for m in group), key=len),
            type=Counter(mention.type for mention in group).most_common(1)[0][0],
            mentions=tuple(group),
        )
        for group in groups.values()
    ]
