"""Reading a checkpoint's tensors from safetensors files, one at a time."""

from pathlib import Path

import ml_dtypes  # noqa: F401  (gives NumPy the bfloat16 that some checkpoints use)
import numpy as np
from safetensors import SafetensorError, safe_open

from nutgraf.errors import ModelError


class Weights:
    """Tensors as float32. Names leave out `prefix`, which only some checkpoints have."""

    def __init__(self, folder: Path, *, prefix: str = "") -> None:
        self._folder = folder
        self._places: dict[str, tuple[Path, str]] = {}
        for path in folder.glob("model*.safetensors"):
            try:
                with safe_open(path, "numpy") as tensors:
                    names = tensors.keys()
            except SafetensorError as error:
                raise ModelError(f"{path} is damaged: {error}") from error
            self._places |= {name.removeprefix(prefix): (path, name) for name in names}

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self:
            raise ModelError(f"the model in {self._folder} lacks the tensor {name}")
        path, stored_name = self._places[name]
        # Opened for each tensor, so that the pages already converted do not stay in memory.
        with safe_open(path, "numpy") as tensors:
            return np.asarray(tensors.get_tensor(stored_name), dtype=np.float32)

    def first_of(self, *names: str) -> np.ndarray:
        """A tied tensor is stored under only one of its names."""
        return self[next((name for name in names if name in self), names[0])]
