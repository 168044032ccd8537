"""Capped vocabularies of words, for a backbone that starts from nothing."""

from collections import Counter
from collections.abc import Iterable

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

PAD, START, END, UNKNOWN = range(4)
_RESERVED = ["<pad>", "<s>", "</s>", "<unk>"]


def build_word_tokenizer(
    pairs: Iterable[tuple[str, str]], *, source_words: int, summary_words: int, is_tokenized: bool
) -> tuple[Tokenizer, int]:
    """One numbering for both sides, and how many of its first words the decoder may write."""
    splitter = pre_tokenizers.WhitespaceSplit() if is_tokenized else pre_tokenizers.Whitespace()
    counts: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for pair in pairs:
        for text, count in zip(pair, counts, strict=True):
            count.update(word for word, _ in splitter.pre_tokenize_str(text.lower()))
    written = dict.fromkeys(
        [*_RESERVED, *(word for word, _ in counts[1].most_common(summary_words))]
    )
    every = written | dict.fromkeys(word for word, _ in counts[0].most_common(source_words))
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(every)}, _RESERVED[UNKNOWN]))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), splitter
    tokenizer.post_processor = processors.TemplateProcessing(
        "$A </s>", special_tokens=[("</s>", END)]
    )
    tokenizer.add_special_tokens(_RESERVED[:UNKNOWN])  # <unk> stays visible in a summary
    return tokenizer, len(written)
