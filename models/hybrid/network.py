"""The hybrid in Keras."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from numpy.typing import NDArray
from scipy import sparse

from reviewpulse.models.hybrid.shape import KERNEL, POOL

WIDTH, FILTERS, NARROW, UNITS, HIDDEN = 64, 128, 48, 32, 96
DROPOUT = 0.15
LOSSES = {"mentions": "binary_crossentropy"}


def build(vectors: WordVectors, outputs: dict[str, int]) -> keras.Model:
    ids = keras.Input((None,), dtype="int32")
    x = layers.SpatialDropout1D(DROPOUT)(vectors(ids))
    x = layers.Conv1D(FILTERS, KERNEL, padding="same", name="convolution")(x)
    return keras.Model(ids, read(layers.MaxPooling1D(POOL)(x), outputs))


def read(pooled: Any, outputs: dict[str, int]) -> dict[str, Any]:
    """The part after the pooling. The heads see the strongest phrases, and what the BiLSTM makes of their order."""
    phrases = layers.Activation("relu")(pooled)
    x = layers.Dense(NARROW, name="narrow")(phrases)
    x = layers.Bidirectional(layers.LSTM(UNITS, return_sequences=True), name="bilstm")(x)
    x = layers.Concatenate()([layers.GlobalMaxPooling1D()(x), layers.GlobalMaxPooling1D()(phrases)])
    x = layers.Dense(HIDDEN, activation="relu", name="hidden")(layers.Dropout(DROPOUT)(x))
    return {
        name: layers.Dense(width, activation="sigmoid" if name in LOSSES else "softmax", name=name)(x)
        for name, width in outputs.items()
    }


class WordVectors(layers.Layer):  # type: ignore[misc]
    """A word's vector is a weighted sum of rows of one table: its own row, and those of its character n-grams.

    The table learns by Adagrad as the gradient passes through, a few rows at a time. Keras's optimisers would rewrite
    all of it at every step, which takes longer than the rest of the network.
    """

    def __init__(self, table: NDArray[np.float32], bags: sparse.csr_matrix, learning_rate: float) -> None:
        """Row i of `bags` holds the weights for the word with id i."""
        super().__init__(name="vectors")
        self.table = self.add_weight(table.shape, "zeros", trainable=False)
        self.table.assign(table)
        self.gain = self.add_weight((), "ones")  # Without a trainable input, no gradient would come this way.
        self.learning_rate = learning_rate
        self._squares = tf.Variable(tf.fill(table.shape, 1e-6), trainable=False)
        self._rows = tf.RaggedTensor.from_row_splits(bags.indices.astype(np.int32), bags.indptr.astype(np.int64))
        self._shares = self._rows.with_values(tf.constant(bags.data, tf.float32))

    def compute_output_shape(self, shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*shape, WIDTH)

    def call(self, ids: Any) -> Any:
        words, places = tf.unique(tf.reshape(ids, [-1]))
        bags, shares = tf.gather(self._rows, words), tf.gather(self._shares, words).values
        rows, slots = tf.unique(bags.values)
        weights = tf.SparseTensor(
            tf.stack([bags.value_rowids(), tf.cast(slots, tf.int64)], axis=1),
            shares,
            tf.cast([tf.size(words), tf.size(rows)], tf.int64),
        )
        vectors = tf.sparse.sparse_dense_matmul(weights, self._learn(rows, tf.gather(self.table.value, rows)))
        return tf.gather(vectors, tf.reshape(places, tf.shape(ids)))

    def _learn(self, rows: Any, values: Any) -> Any:
        def forward(values: Any, gain: Any) -> tuple[Any, Any]:
            def backward(gradient: Any) -> tuple[Any, Any]:
                tf.raw_ops.ResourceSparseApplyAdagrad(
                    var=self.table.value.handle,
                    accum=self._squares.handle,
                    lr=self.learning_rate,
                    grad=gradient,
                    indices=rows,
                )
                return gradient, tf.zeros_like(gain)

            return tf.identity(values), backward

        return tf.custom_gradient(forward)(values, tf.convert_to_tensor(self.gain))
