"""A small network that scores each candidate against "none of these"."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

WEIGHTS_PATH = Path(__file__).parents[1] / "weights" / "ranker.safetensors"
LEAST_CONFIDENCE = 0.5

RankerWeights = Mapping[str, np.ndarray]


@cache
def shipped_weights() -> RankerWeights:
    return load_file(WEIGHTS_PATH)


def best_candidate(features: np.ndarray, weights: RankerWeights) -> int | None:
    """features: (candidates, features). None if no candidate is likely enough."""
    hidden = np.tanh(features @ weights["hidden"] + weights["hidden_bias"])
    odds = np.exp(features @ weights["direct"] + hidden @ weights["output"])
    best = int(odds.argmax())
    return best if odds[best] >= LEAST_CONFIDENCE * (1 + odds.sum()) else None
