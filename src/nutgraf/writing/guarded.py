"""Choosing how to write a summary that keeps the promises."""

import math
from collections.abc import Sequence
from dataclasses import replace

from nutgraf.citing import cited
from nutgraf.decoding.length import UNLIMITED, Budget
from nutgraf.documents.document import Document, count_words
from nutgraf.grounding.source import Source
from nutgraf.model.vocabulary import Vocabulary
from nutgraf.options import Options
from nutgraf.summary import Summary
from nutgraf.writing.desk import Desk
from nutgraf.writing.focused import write_focused
from nutgraf.writing.generator import Generator
from nutgraf.writing.long_text import LONG_TOKENS, weigh_sections, write_long
from nutgraf.writing.short_text import write_short
from nutgraf.writing.targets import Target

_TOO_SHORT_TO_SHORTEN = Budget(words=30, characters=400)
_FRAME = 3  # the start, first and end tokens, which max_length counts


def is_one_passage(document: Document, vocabulary: Vocabulary) -> bool:
    """Sure to be neither too short for the model, nor so long that passages take a core each."""
    text = document.text
    if document.files or not _TOO_SHORT_TO_SHORTEN.characters < len(text) < 5 * LONG_TOKENS:
        return False
    return len(vocabulary.tokens(text)) < 0.95 * LONG_TOKENS


def write_guarded(
    generator: Generator, source: Source, options: Options, targets: Sequence[Target] = ()
) -> Summary:
    document, count = source.document, len(source.places)
    text = document.text.strip()
    if document.is_blanked or document.files:
        text = "\n".join(map(document.sentence_text, range(count)))
    asked = Budget(options.max_words or UNLIMITED, len(text), options.sentences or UNLIMITED)
    if longest := options.search.get("max_length"):
        tokens_of = generator.backbone.vocabulary.tokens
        asked = replace(
            asked, tokens=longest - _FRAME, count_tokens=lambda s: len(tokens_of(f" {s}"))
        )
    if _TOO_SHORT_TO_SHORTEN.fits(text) and asked.fits(text) and count <= asked.sentences:
        whole = (
            cited(document, document.sentence_text(i), [i], extracted=True) for i in range(count)
        )
        return Summary(text, tuple(whole))
    desk = Desk(
        generator, source, options, replace(asked, words=min(asked.words, count_words(text)))
    )
    parts, tokens = document.parts, sum(desk.lengths)
    if targets:
        weigh_sections(desk, parts, math.ceil(math.sqrt(tokens / LONG_TOKENS)))
        write_focused(desk, targets)
    elif tokens > LONG_TOKENS or len(parts) > 1:
        write_long(desk, parts)
    else:
        write_short(desk)
    return desk.summary()
