"""The three layers that the papers need and Keras lacks."""

from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

Tensor = Any


class AttentionPool(keras.Layer):  # type: ignore[misc]
    """The steps' mean, each weighted by its likeness to a learned context vector (CoBiAt, equations 8 to 10)."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.kernel = self.add_weight((shape[-1], shape[-1]), "glorot_uniform")
        self.bias = self.add_weight((shape[-1],), "zeros")
        self.context = self.add_weight((shape[-1], 1), "glorot_uniform")

    def call(self, steps: Tensor) -> Tensor:
        likeness = ops.matmul(ops.tanh(ops.matmul(steps, self.kernel) + self.bias), self.context)
        return ops.sum(steps * ops.softmax(likeness, axis=1), axis=1)


class TfIdf(keras.Layer):  # type: ignore[misc]
    """From a review's term ids to each term's count times its inverse document frequency."""

    def __init__(self, idf: NDArray[np.float32]) -> None:
        super().__init__()
        self.idf = idf

    def call(self, ids: Tensor) -> Tensor:
        return ops.cast(ops.bincount(ids, minlength=len(self.idf)), "float32") * self.idf

    def compute_output_spec(self, ids: Tensor) -> Tensor:
        return keras.KerasTensor((None, len(self.idf)))


class ReverseGradient(keras.Layer):  # type: ignore[misc]
    """Passes values on unchanged, and teaches the layers before it to defeat the layers after it."""

    def call(self, features: Tensor) -> Tensor:
        return 2 * ops.stop_gradient(features) - features
