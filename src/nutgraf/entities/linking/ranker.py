"""A small network that scores each candidate against "none of these"."""

import numpy as np

from nutgraf.runtime.scorer import Weights, score

LEAST_CONFIDENCE = 0.5


def best_candidate(features: np.ndarray, weights: Weights) -> int | None:
    """features: (candidates, features). None if no candidate is likely enough."""
    odds = np.exp(score(features, weights))
    best = int(odds.argmax())
    return best if odds[best] >= LEAST_CONFIDENCE * (1 + odds.sum()) else None
