"""Choosing the backbone and the device for a checkpoint."""

import shutil
from importlib.util import find_spec

from nutgraf.errors import InputError, ModelError
from nutgraf.model.backbone import Backbone
from nutgraf.model.bart import FastBart
from nutgraf.model.checkpoint import Checkpoint
from nutgraf.runtime.conversion import Precision


def load_backbone(checkpoint: Checkpoint, *, device: str, precision: Precision) -> Backbone:
    if precision not in ("int8", "fp32"):
        raise InputError(f"precision must be int8 or fp32, not {precision!r}")
    if device.partition(":")[0] not in ("auto", "cpu", "cuda"):
        raise InputError(f"device must be auto, cpu or cuda, not {device!r}")
    if device == "auto":
        device = "cuda" if cuda_is_usable() else "cpu"
    elif device != "cpu" and not cuda_is_usable():
        raise ModelError("CUDA needs an NVIDIA GPU and the extra `transformers`")
    if device == "cpu" and FastBart.supports(checkpoint):
        return FastBart(checkpoint, precision=precision)
    checkpoint.search_settings()  # refuses a model of another kind before the slow imports
    if not _has_transformers():
        raise ModelError(
            f"{checkpoint.name} needs PyTorch and transformers: "
            'in the nutgraf folder, run pip install ".[transformers]"'
        )
    from nutgraf.model.transformers_backbone import TransformersBackbone

    return TransformersBackbone(checkpoint, device=device)


def cuda_is_usable() -> bool:
    # Importing torch takes seconds, so look for the driver first.
    if not (shutil.which("nvidia-smi") and _has_transformers()):
        return False
    import torch

    return torch.cuda.is_available()


def _has_transformers() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))
