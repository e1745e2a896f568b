"""The papers' networks, each from embedded words or TF-IDF features to the layer before the softmax."""

from collections.abc import Callable, Sequence

import keras
from keras import layers

from reviewpulse.models.training.layers import AttentionPool, Tensor

FUSIONS = {
    "concatenate": layers.Concatenate,
    "average": layers.Average,
    "minimum": layers.Minimum,
    "maximum": layers.Maximum,
}


def cnn_bilstm(words: Tensor, filters: int, kernel: int, units: int, dropout: float) -> Tensor:
    x = layers.Conv1D(filters, kernel, padding="same", activation="relu")(words)
    x = layers.MaxPooling1D(2)(x)
    x = layers.Bidirectional(layers.LSTM(units))(x)
    x = layers.Dropout(dropout)(x)
    return layers.Dense(64, activation="relu")(x)


def sentinet(
    words: Tensor,
    filters: int,
    kernels: Sequence[int],
    units: int,
    dropout: float,
    attention: bool,
    topics: Tensor = None,
) -> Tensor:
    x = layers.Concatenate()(
        [layers.Conv1D(filters, size, padding="same", activation="relu")(words) for size in kernels]
    )
    x = layers.Bidirectional(layers.LSTM(units, return_sequences=attention))(x)
    if attention:
        x = AttentionPool()(_channel_attention(x))
    if topics is not None:
        x = _gated_fusion(x, topics, units)
    x = layers.Dense(64, activation="relu")(x)
    return layers.Dropout(dropout)(x)


def _channel_attention(steps: Tensor) -> Tensor:
    channels = steps.shape[-1]
    summary = layers.Dense(channels // 4, activation="relu")(layers.GlobalAveragePooling1D(keepdims=True)(steps))
    return layers.Multiply()([steps, layers.Dense(channels, activation="sigmoid")(summary)])


def _gated_fusion(text: Tensor, topics: Tensor, units: int) -> Tensor:
    """Our reading: for each feature, a learned gate chooses between the text and its topics."""
    gate = layers.Dense(units, activation="sigmoid")(layers.Concatenate()([text, topics]))
    text, topics = (layers.Dense(units, activation="tanh")(view) for view in (text, topics))
    rest = layers.Rescaling(-1, offset=1)(gate)
    return layers.Add()([layers.Multiply()([gate, text]), layers.Multiply()([rest, topics])])


def fused_bilstm(tf_idf: Tensor, units: int, fusion: str, dropout: float) -> Tensor:
    step = layers.Reshape((1, tf_idf.shape[-1]))(tf_idf)
    x = FUSIONS[fusion]()([layers.Bidirectional(layers.LSTM(units))(step) for _ in range(2)])
    x = layers.Dense(64, activation="tanh")(layers.Dropout(dropout)(x))
    return layers.Dropout(dropout)(x)


def cobiat(words: Tensor, filters: int, kernels: Sequence[int], units: int, dropout: float, l2: float) -> Tensor:
    restraint = {
        "kernel_regularizer": keras.regularizers.L2(l2),
        "kernel_constraint": keras.constraints.MaxNorm(3, [0, 1]),
    }
    x = layers.Concatenate()(
        [layers.Conv1D(filters, size, padding="same", activation="tanh", **restraint)(words) for size in kernels]
    )
    x = layers.BatchNormalization(momentum=0.95)(layers.MaxPooling1D(2)(x))
    forward, backward = layers.Bidirectional(layers.LSTM(units, return_sequences=True), merge_mode=None)(x)
    x = layers.Concatenate()([AttentionPool()(forward), AttentionPool()(backward)])
    return layers.Dropout(dropout)(x)


def cnn(words: Tensor, filters: int, kernels: Sequence[int], dropout: float) -> Tensor:
    maps = [layers.Conv1D(filters, size, padding="same", activation="relu")(words) for size in kernels]
    x = layers.Concatenate()([layers.GlobalMaxPooling1D()(features) for features in maps])
    return layers.Dropout(dropout)(x)


def lstm(words: Tensor, units: int, dropout: float, bidirectional: bool, attention: bool) -> Tensor:
    recurrent = layers.LSTM(units, return_sequences=attention)
    x = (layers.Bidirectional(recurrent) if bidirectional else recurrent)(words)
    return layers.Dropout(dropout)(AttentionPool()(x) if attention else x)


def cnn_lstm(words: Tensor, filters: int, kernel: int, units: int, dropout: float) -> Tensor:
    x = layers.Conv1D(filters, kernel, padding="same", activation="relu")(words)
    x = layers.LSTM(units)(layers.MaxPooling1D(2)(x))
    return layers.Dropout(dropout)(x)


def dense(features: Tensor, widths: Sequence[int], dropout: float) -> Tensor:
    x = layers.Flatten()(features)
    for width in widths:
        x = layers.Dropout(dropout)(layers.Dense(width, activation="relu")(x))
    return x


ARCHITECTURES: dict[str, Callable[..., Tensor]] = {
    "cnn_bilstm": cnn_bilstm,
    "sentinet": sentinet,
    "fused_bilstm": fused_bilstm,
    "cobiat": cobiat,
    "cnn": cnn,
    "lstm": lstm,
    "cnn_lstm": cnn_lstm,
    "dense": dense,
}
