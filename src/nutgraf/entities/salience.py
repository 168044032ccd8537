"""How much each entity and each sentence matters, from counts and position."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nutgraf.documents.document import Document
from nutgraf.documents.english import FUNCTION_WORDS
from nutgraf.documents.words import find_words, stem
from nutgraf.entities.entity import CONCEPT, NUMERIC_TYPES, PHRASE, Entity

_DISCOUNTS = {CONCEPT: 0.6, PHRASE: 0.6} | dict.fromkeys(NUMERIC_TYPES, 0.3)
_LEAD = 6  # sentences, over which the advantage of coming first fades
_LONGEST_BOILERPLATE = 140  # characters; a longer match has run into real text
_BOILERPLATE = re.compile(
    r"click here|scroll down for|all rights reserved|sent from my \w+$|contributed to this report"
    r"|(?:received|reached you).{0,30}(?:in error|by mistake), please|^this (?:message|e-?mail)"
    r".{0,30} (?:private|confidential)|^(?:follow|like) us on|^sign up for our",
    re.IGNORECASE,
)


def is_boilerplate(sentence: str) -> bool:
    return len(sentence) <= _LONGEST_BOILERPLATE and bool(_BOILERPLATE.search(sentence))


def weigh_entities(document: Document, entities: Sequence[Entity]) -> list[Entity]:
    """The entities with their weights."""
    scores = [
        (len(entity.mentions) + 2 * _earliness(document.sentence_at(entity.mentions[0].start)))
        * _DISCOUNTS.get(entity.type, 1)
        for entity in entities
    ]
    total = sum(scores)
    return [replace(e, weight=score / total) for e, score in zip(entities, scores, strict=True)]


def weigh_sentences(document: Document, entities: Sequence[Entity]) -> list[float]:
    """A sentence matters if it has weighty entities and recurring words, or comes early."""
    stems = [
        {
            stem(word)
            for match in find_words(document.text, sentence.start, sentence.end)
            if (word := match[0].lower()) not in FUNCTION_WORDS
        }
        for sentence in document.sentences
    ]
    frequency = Counter(word for sentence in stems for word in sentence)
    by_words = [sum(math.log(frequency[w]) for w in sorted(words)) for words in stems]
    by_entities = [0.0] * len(stems)
    for entity in entities:
        for index in {document.sentence_at(mention.start) for mention in entity.mentions}:
            by_entities[index] += entity.weight
    most_words, most_entities = max(by_words) or 1, max(by_entities) or 1
    return [
        0.0
        if is_boilerplate(document.sentence_text(index))
        else words / most_words + 0.5 * named / most_entities + 1.5 * _earliness(index)
        for index, (words, named) in enumerate(zip(by_words, by_entities, strict=True))
    ]


def _earliness(sentence: int) -> float:
    return _LEAD / (_LEAD + sentence)
