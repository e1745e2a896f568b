"""Likelihood-ratio tests, as signed standard deviations. They take numbers or arrays, and hold at small counts."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Numbers = Floats | float


def count_rise(count: Numbers, expected: Numbers, spread: Numbers) -> Floats:
    """Tests a count against a negative binomial: a Poisson whose rate varies by `spread` (deviation over mean)."""
    shape = 1 / spread**2
    log_ratio = _log_ratio(count, expected) - (count + shape) * np.log((count + shape) / (expected + shape))
    return _signed_root(log_ratio, count - expected)


def share_rise(count: Numbers, total: Numbers, count_before: Numbers, total_before: Numbers) -> Floats:
    """The G-test of two shares. It is 0 where either total is."""
    pooled = (count + count_before) / np.maximum(total + total_before, 1e-9)
    log_ratio = sum(
        _log_ratio(part, whole * pooled) + _log_ratio(whole - part, whole * (1 - pooled))
        for part, whole in ((count, total), (count_before, total_before))
    )
    return _signed_root(log_ratio, count * total_before - count_before * total)


def _log_ratio(seen: Numbers, expected: Numbers) -> Floats:
    return np.asarray(seen * np.log(np.maximum(seen, 1e-9) / np.maximum(expected, 1e-9)))


def _signed_root(log_ratio: Numbers, difference: Numbers) -> Floats:
    return np.asarray(np.sign(difference) * np.sqrt(2 * np.maximum(log_ratio, 0)))
