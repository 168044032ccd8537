"""The fast backbone: a BART checkpoint on ONNX Runtime."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from nutgraf.model.checkpoint import Checkpoint
from nutgraf.model.vocabulary import Vocabulary
from nutgraf.runtime.conversion import Precision, converted
from nutgraf.runtime.session import Session

_HIDDEN = np.float32(-1e30)
_FIRST_SLOTS = 128
_MOST_IDLE_SLOTS = 32


def convert_bart(checkpoint: Checkpoint, folder: Path, weight_limit: int | None) -> None:
    from nutgraf.model.bart_graphs import write_graphs  # onnx is slow to import

    write_graphs(checkpoint.folder, checkpoint.config, folder, weight_limit)


class FastBart:
    runs_in_parallel = True

    def __init__(self, checkpoint: Checkpoint, *, precision: Precision = "int8") -> None:
        self._folder = checkpoint.folder
        self.vocabulary = Vocabulary.from_bart(checkpoint)
        self.settings = checkpoint.search_settings()
        self.max_source_tokens: int = checkpoint.config["max_position_embeddings"]
        self.max_summary_tokens = self.max_source_tokens
        folder = converted(checkpoint, precision, convert_bart)
        self.encoder = Session(folder / "encoder.onnx")
        self.decoder = Session(folder / "decoder.onnx")
        self.output_layer = Session(folder / "logits.onnx")

    @staticmethod
    def supports(checkpoint: Checkpoint) -> bool:
        config = checkpoint.config
        return config.get("model_type") == "bart" and (
            config.get("activation_function", "gelu") == "gelu"
        )

    def embed(self, tokens: np.ndarray) -> np.ndarray:
        vectors: np.ndarray = self._embeddings[tokens]
        return vectors

    @cached_property
    def _embeddings(self) -> np.ndarray:
        from nutgraf.model.bart_graphs import EMBEDDINGS
        from nutgraf.runtime.weights import Weights

        return Weights(self._folder, prefix="model.").first_of(*EMBEDDINGS)

    def warm_up(self, threads: int) -> None:
        for session in (self.encoder, self.decoder, self.output_layer):
            session.open_ahead(threads)

    def encode(self, tokens: Sequence[int], *, threads: int) -> "BartDecoder":
        inputs = {"tokens": np.array([tokens], np.int64), "positions": np.arange(len(tokens))[None]}
        states, *memory = self.encoder.run(inputs, threads=threads)
        return BartDecoder(self, states[0], memory, threads)


class BartDecoder:
    """All beams share one store of keys and values, and each is a list of slots in it.

    So reordering and cutting move no tensor, and the source is read once for all beams.
    """

    def __init__(
        self, model: FastBart, states: np.ndarray, memory: Sequence[np.ndarray], threads: int
    ) -> None:
        self.source_states = states
        self._model = model
        self._threads = threads
        self._source = {f"source{index}": tensor for index, tensor in enumerate(memory)}
        self._store = np.empty((len(memory), 1, _FIRST_SLOTS, states.shape[-1]), np.float32)
        self._slots = np.empty((1, 0), np.int64)  # (beams, positions)

    @property
    def text_vector(self) -> np.ndarray:
        vector: np.ndarray = self.source_states.mean(axis=0)
        return vector

    def step(self, tokens: np.ndarray) -> np.ndarray:
        beams, new = tokens.shape
        length = self._slots.shape[1]
        used = self._compact()
        total = used + beams * new
        self._slots = np.hstack([self._slots, np.arange(used, total).reshape(beams, new)])

        bias = np.full((beams, new, total), _HIDDEN)
        for beam, slots in enumerate(self._slots):
            for offset in range(new):
                bias[beam, offset, slots[: length + offset + 1]] = 0
        inputs = {
            "tokens": tokens.reshape(1, -1),
            "positions": np.tile(np.arange(length, length + new), (1, beams)),
            "bias": bias.reshape(1, 1, -1, total),
            **self._source,
            **{f"past{index}": tensor[:, :used] for index, tensor in enumerate(self._store)},
        }
        states, *keys_values = self._model.decoder.run(inputs, threads=self._threads)

        if total > self._store.shape[2]:
            self._store = np.pad(self._store, [(0, 0), (0, 0), (0, total), (0, 0)])
        self._store[:, :, used:total] = keys_values
        return np.reshape(states, (beams, new, -1))

    def _compact(self) -> int:
        """Returns how many slots a pass reads. Those that dropped beams left are given up."""
        used = int(self._slots.max(initial=-1)) + 1
        live, renumbered = np.unique(self._slots, return_inverse=True)
        if used - len(live) <= _MOST_IDLE_SLOTS:
            return used
        moved = np.flatnonzero(live != np.arange(len(live)))
        self._store[:, :, moved] = self._store[:, :, live[moved]]
        self._slots = renumbered.reshape(self._slots.shape)
        return len(live)

    def logits(self, states: np.ndarray) -> np.ndarray:
        flat = states.astype(np.float32, copy=False).reshape(1, -1, states.shape[-1])
        (logits,) = self._model.output_layer.run({"states": flat}, threads=self._threads)
        return np.reshape(logits, (*states.shape[:2], -1))

    def reorder(self, parents: Sequence[int]) -> None:
        self._slots = self._slots[list(parents)]

    def cut(self, length: int) -> None:
        self._slots = self._slots[:, :length]
