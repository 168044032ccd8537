"""Bootstrap intervals and tests. All are seeded, so the same scores give the same figures."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 10_000
_AT_ONCE = 50


def resampled_means(values: np.ndarray) -> np.ndarray:
    random = np.random.default_rng(0)
    shape = _AT_ONCE, len(values)
    draws = (random.integers(len(values), size=shape) for _ in range(RESAMPLES // _AT_ONCE))
    return np.concatenate([values[rows].mean(axis=1) for rows in draws])


def interval(means: np.ndarray) -> list[float]:
    """95%."""
    return [float(bound) for bound in np.percentile(means, [2.5, 97.5])]


def paired_p_value(differences: np.ndarray, means: np.ndarray) -> float:
    """Berg-Kirkpatrick et al. (2012), two-sided: how often a resample strays by the whole gain."""
    gain = differences.mean()
    return float((1 + (np.abs(means - gain) >= abs(gain)).sum()) / (1 + len(means)))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(
        np.array(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return [float(value) for value in corrected.clip(max=1)]
