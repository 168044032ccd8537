"""Fitting the networks that `nutgraf.runtime.scorer` runs."""

import numpy as np
import torch

from nutgraf.runtime.scorer import Weights

HIDDEN, STEPS, BATCH, DECAY = 24, 3000, 1024, 0.01


def fit(features: np.ndarray, targets: np.ndarray) -> Weights:
    """The first axis is sampled. The last of `features` holds the features."""
    torch.manual_seed(0)
    inputs, wanted = torch.tensor(features).float(), torch.tensor(targets).float()
    size = inputs.shape[-1]
    weights = {
        "direct": torch.zeros(size),
        "hidden": torch.randn(size, HIDDEN) * 0.3 / size**0.5,
        "hidden_bias": torch.zeros(HIDDEN),
        "output": torch.randn(HIDDEN) * 0.05,
    }
    optimizer = torch.optim.AdamW(
        [w.requires_grad_() for w in weights.values()], weight_decay=DECAY
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=STEPS)
    for _ in range(STEPS):
        rows = torch.randint(len(inputs), (BATCH,))
        part = inputs[rows]
        inner = (part @ weights["hidden"] + weights["hidden_bias"]).tanh()
        scores = part @ weights["direct"] + inner @ weights["output"]
        torch.nn.functional.binary_cross_entropy_with_logits(scores, wanted[rows]).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return {name: weight.detach().numpy() for name, weight in weights.items()}
