"""Finding names with a token classifier."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from nutgraf.documents.document import Document
from nutgraf.entities.entity import Mention
from nutgraf.model.checkpoint import TAGGER_MODEL, Checkpoint
from nutgraf.runtime.conversion import Precision, converted
from nutgraf.runtime.session import Session

_TYPES = {"PER": "PERSON", "ORG": "ORGANIZATION", "LOC": "LOCATION", "MISC": "MISC"}
_WINDOW = 128  # tokens; attention is cheap at this size, and the products are still efficient
_LONGEST_WINDOW = 510


class Tagger(Protocol):
    def find_names(self, document: Document, *, threads: int) -> list[Mention]: ...


class BertTagger:
    def __init__(
        self, checkpoint: Checkpoint | None = None, *, precision: Precision = "int8"
    ) -> None:
        self._checkpoint = checkpoint or Checkpoint.find(TAGGER_MODEL)
        labels = self._checkpoint.config["id2label"]
        self._labels = [labels[str(index)] for index in range(len(labels))]
        self._tokenizer = Tokenizer.from_file(str(self._checkpoint.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST_WINDOW)
        self._tokenizer.encode_special_tokens = True
        self._frame = self._tokenizer.encode("").ids
        folder = converted(self._checkpoint.folder, precision, self._convert)
        self._session = Session(folder / "tagger.onnx")

    def _convert(self, folder: Path, weight_limit: int | None) -> None:
        from nutgraf.runtime.bert import build_encoder  # onnx is slow to import
        from nutgraf.runtime.graph import writing_graph
        from nutgraf.runtime.weights import Weights

        weights = Weights(self._checkpoint.folder, prefix="distilbert.")
        with writing_graph(folder / "tagger.onnx") as graph:
            states = build_encoder(graph, weights, self._checkpoint.config, weight_limit)
            scores = graph.op("MatMul", states, weights["classifier.weight"].T)
            graph.output(graph.op("Add", scores, weights["classifier.bias"]))

    def find_names(self, document: Document, *, threads: int) -> list[Mention]:
        mentions: list[Mention] = []
        for window in self._windows(document):
            ids = [self._frame[0], *(t for _, part in window for t in part.ids), self._frame[1]]
            inputs = {"tokens": np.array([ids], np.int64), "positions": np.arange(len(ids))[None]}
            (scores,) = self._session.run(inputs, threads=threads)
            labels = (self._labels[best] for best in scores[0, 1:-1].argmax(axis=-1))
            for offset, part in window:
                mentions += _read_labels(document.text, offset, part, labels)
        return mentions

    def _windows(self, document: Document) -> Iterator[list[tuple[int, Encoding]]]:
        """Runs of whole sentences, each with its offset."""
        window: list[tuple[int, Encoding]] = []
        size = 0
        for sentence in document.sentences:
            text = document.text[sentence.start : sentence.end]
            part = self._tokenizer.encode(text, add_special_tokens=False)
            if window and size + len(part) > _WINDOW:
                yield window
                window, size = [], 0
            window.append((sentence.start, part))
            size += len(part)
        yield window


def _read_labels(text: str, offset: int, part: Encoding, labels: Iterator[str]) -> list[Mention]:
    """A word has the label of its first piece, as in the tagger's training."""
    mentions: list[Mention] = []
    is_open = False
    pieces = zip(part.word_ids, part.offsets, labels, strict=False)
    for _, group in groupby(pieces, lambda piece: piece[0]):
        word = list(group)
        start, end, label = offset + word[0][1][0], offset + word[-1][1][1], word[0][2]
        if label == "O":
            is_open = False
        elif is_open and (label[0] == "I" or mentions[-1].end == start):
            mentions[-1] = Mention(mentions[-1].start, end, mentions[-1].type)
        elif text[start].isalnum():
            mentions.append(Mention(start, end, _TYPES[label[2:]]))
            is_open = True
    return [_trimmed(text, mention) for mention in mentions]


def _trimmed(text: str, mention: Mention) -> Mention:
    name = re.sub(r"['’]s$|[\s,'’\"(&-]+$", "", text[mention.start : mention.end])
    return Mention(mention.start, mention.start + len(name), mention.type)
