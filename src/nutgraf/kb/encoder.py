"""Sentence vectors, from a BERT-like sentence encoder with mean pooling."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from nutgraf.errors import ModelError
from nutgraf.kb.compression import unit
from nutgraf.runtime.checkpoint import Checkpoint
from nutgraf.runtime.conversion import converted
from nutgraf.runtime.session import Session

_MOST_TOKENS = 48
_BATCH = 24


def convert_encoder(checkpoint: Checkpoint, folder: Path, weight_limit: int | None) -> None:
    from nutgraf.runtime.bert import BertEncoder  # onnx is slow to import
    from nutgraf.runtime.graph import writing_graph

    with writing_graph(folder / "encoder.onnx") as graph:
        encoder = BertEncoder(graph, checkpoint, weight_limit)
        graph.output(encoder.through(range(encoder.depth), encoder.embedded()))


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self._checkpoint = Checkpoint.find(name)
        if self._checkpoint.config.get("model_type") != "bert":
            raise ModelError(f"{name} is not a BERT-like sentence encoder")
        self.width: int = self._checkpoint.config["hidden_size"]
        self._tokenizer = Tokenizer.from_file(str(self._checkpoint.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        folder = converted(self._checkpoint, "int8", convert_encoder)
        self._session = Session(folder / "encoder.onnx")

    def encode(self, texts: Sequence[str], threads: int = 1) -> np.ndarray:
        """Unit vectors, (texts, width). Texts of one length go together, so none is padded."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        vectors = np.empty((len(texts), self.width), np.float32)
        for length, rows in by_length.items():
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                stacked = np.array([tokens[row] for row in batch], np.int64)
                inputs = {"tokens": stacked, "positions": np.arange(length)[None]}
                vectors[batch] = self._session.run(inputs, threads=threads)[0].mean(axis=1)
        return unit(vectors)
