"""Fitting the networks that `nutgraf.runtime.scorer` runs."""

from collections.abc import Callable

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor

from nutgraf.runtime.scorer import WEIGHTS_FOLDER, Weights, shipped

Loss = Callable[[Tensor, Tensor], Tensor]


def fit(
    features: np.ndarray,
    targets: np.ndarray,
    loss: Loss = torch.nn.functional.binary_cross_entropy_with_logits,
    *,
    hidden: int = 24,
    steps: int = 3000,
    batch: int = 1024,
    decay: float = 0.01,
) -> Weights:
    """The first axis is sampled. The last of `features` holds the features."""
    torch.manual_seed(0)
    inputs, wanted = torch.tensor(features).float(), torch.tensor(targets).float()
    size = inputs.shape[-1]
    weights = {
        "direct": torch.zeros(size),
        "hidden": torch.randn(size, hidden) * 0.3 / size**0.5,
        "hidden_bias": torch.zeros(hidden),
        "output": torch.randn(hidden) * 0.05,
    }
    optimizer = torch.optim.AdamW(
        [w.requires_grad_() for w in weights.values()], weight_decay=decay
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(inputs), (batch,))
        part = inputs[rows]
        inner = (part @ weights["hidden"] + weights["hidden_bias"]).tanh()
        loss(part @ weights["direct"] + inner @ weights["output"], wanted[rows]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}


def ship(name: str, weights: Weights) -> None:
    path = WEIGHTS_FOLDER / f"{name}.safetensors"
    save_file(dict(weights), path)
    path.chmod(0o644)
    shipped.cache_clear()
