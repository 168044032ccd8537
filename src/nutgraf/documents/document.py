"""A text and its sentences. All offsets count code points of the text as given."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass

from nutgraf.documents.sentences import Sentence, split_sentences
from nutgraf.errors import InputError

MAX_CHARACTERS = 5_000_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f]")  # also terminal colours
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])-\r?\n[ \t]*(\w)")


@dataclass(frozen=True)
class Document:
    text: str
    sentences: tuple[Sentence, ...]

    @classmethod
    def parse(cls, text: str) -> "Document":
        cls.check(text)
        # Half a surrogate pair, as a cut-off JSON string leaves it, cannot be encoded.
        text = _SURROGATE.sub("\ufffd", text)
        text = _CONTROL.sub(lambda match: " " * len(match[0]), text)
        sentences = tuple(split_sentences(text))
        if not sentences:
            raise InputError("the text has no sentences")
        return cls(text, sentences)

    @staticmethod
    def check(text: object) -> None:
        """Refuses what cannot be a document, without any slow work."""
        if not isinstance(text, str):
            raise InputError(f"the document must be text, not {type(text).__name__}")
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}"
            )
        if not any(map(str.isalnum, text)):
            raise InputError("the text has no words" if text.strip() else "the text is empty")

    def sentence_text(self, index: int) -> str:
        """On one line, as a model or a reader should get it."""
        sentence = self.sentences[index]
        return clean(self.text[sentence.start : sentence.end])

    def sentence_at(self, offset: int) -> int:
        return max(0, bisect_right(self.sentences, offset, key=lambda s: s.start) - 1)


def clean(text: str) -> str:
    """Undoes typesetting: line wraps, hyphenation, ligatures and invisible characters."""
    text = _BROKEN_WORD.sub(lambda m: m[1] if m[1].islower() else f"-{m[1]}", text)
    text = _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), _INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def count_words(text: str) -> int:
    """What `--max-words` counts: stretches between white space."""
    return len(text.split())


def unshouted(sentence: str) -> str:
    """A whole sentence in capitals, which then mark no names, is put in lower case."""
    return sentence.lower() if len(sentence) > 30 and sentence.isupper() else sentence
