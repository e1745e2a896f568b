"""From the Keras hybrid to the files that are served, and back."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
from numpy.typing import NDArray
from scipy import sparse

from reviewpulse.models.hybrid import shape
from reviewpulse.models.hybrid.encoding import after_padding, gram_bags, own_bags, word_hashes
from reviewpulse.models.hybrid.network import FILTERS, WIDTH, WordVectors, build, read
from reviewpulse.models.text import Hashes, Lexicon
from reviewpulse.models.training.export import to_onnx

CLIPPED_SHARE = 1e-4  # of the vectors' values; the rest get finer 8-bit steps for it


def save(network: keras.Model, hashes: Hashes, words: NDArray[Any], grams: NDArray[Any], folder: Path) -> None:
    """`words` has the whole vector of each known word, and `grams` the rows that unknown words are spelt from."""
    folder.mkdir(parents=True, exist_ok=True)
    step = np.quantile(np.abs(words), 1 - CLIPPED_SHARE) / 127
    words, grams = (np.clip(np.rint(table / step), -127, 127).astype(np.int8) for table in (words, grams))
    weights = {
        f"{layer.name}.{place}": weight
        for layer in _saved_layers(network)
        for place, weight in enumerate(layer.get_weights())
    }
    np.savez_compressed(folder / shape.WEIGHTS, hashes=hashes, words=words, grams=grams, step=step, **weights)
    _export(_taps(network.get_layer("convolution"), step), folder / shape.CONVOLUTION)
    _export(_reader(network), folder / shape.READER)


def load(
    folder: Path, spellings: Sequence[str], heads: dict[str, list[int | None]], learning_rate: float
) -> keras.Model:
    """A network that reads these words, with ids from 1. `heads` lists the saved class for each output, if any."""
    with np.load(folder / shape.WEIGHTS) as stored:
        weights = dict(stored)
    rows, unknown = Lexicon(weights["hashes"]).find(word_hashes(spellings))
    rows[unknown] = -1
    spelt = sparse.diags((rows < 0).astype(np.float32)) @ gram_bags(spellings)
    bags = sparse.hstack([own_bags(rows.astype(np.intp), len(weights["words"])), spelt], format="csr")
    table = np.vstack([weights["words"], weights["grams"]], dtype=np.float32) * np.float32(weights["step"])
    widths = {name: len(columns) for name, columns in heads.items()}
    network = build(WordVectors(table, after_padding(bags), learning_rate), widths)
    for layer in _saved_layers(network):
        saved = [weights[f"{layer.name}.{place}"] for place in range(len(layer.weights))]
        layer.set_weights([_columns(weight, heads[layer.name]) for weight in saved] if layer.name in heads else saved)
    return network


def save_adapted(network: keras.Model, origin: Path, folder: Path) -> None:
    """Saves a network that `load` read from `origin`."""
    with np.load(origin / shape.WEIGHTS) as stored:
        hashes = stored["hashes"]
    words, grams = np.split(network.get_layer("vectors").table.numpy(), [len(hashes)])
    save(network, hashes, words, grams, folder)


def _columns(weight: NDArray[Any], columns: list[int | None]) -> NDArray[Any]:
    """A new class starts as the mean of the old ones."""
    return np.stack([weight.mean(axis=-1) if column is None else weight[..., column] for column in columns], axis=-1)


def _saved_layers(network: keras.Model) -> list[keras.Layer]:
    return [layer for layer in network.layers if layer.weights and not isinstance(layer, WordVectors)]


def _taps(convolution: keras.Layer, step: float) -> keras.Model:
    """The convolution as one dense layer, from a word's 8-bit vector to what it adds at each place of the kernel."""
    kernel, bias = convolution.get_weights()
    biases = np.zeros((shape.KERNEL, FILTERS))
    biases[shape.KERNEL // 2] = bias
    vector, dense = keras.Input((WIDTH,)), keras.layers.Dense(shape.KERNEL * FILTERS)
    taps = keras.Model(vector, {"taps": dense(vector)})
    dense.set_weights([np.hstack(kernel) * step * shape.TAP_SCALE, biases.ravel() * shape.TAP_SCALE])
    return taps


def _reader(network: keras.Model) -> keras.Model:
    pooled = keras.Input((None, FILTERS))
    reader = keras.Model(pooled, read(pooled, {name: head.shape[1] for name, head in network.output.items()}))
    for layer in _saved_layers(reader):
        layer.set_weights(network.get_layer(layer.name).get_weights())
    return reader


def _export(part: keras.Model, path: Path) -> None:
    """A part of a network reads floats, where a whole one reads ids."""

    def floats(name: str, tensor: Any) -> onnx.ValueInfoProto:
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, tensor.shape)

    model = onnx.load_from_string(to_onnx(part))
    model.graph.node.insert(0, onnx.helper.make_node("Identity", ["input"], [model.graph.input[0].name]))
    model.graph.input[0].CopyFrom(floats("input", part.inputs[0]))
    for output in model.graph.output:
        output.CopyFrom(floats(output.name, part.output[output.name]))
    onnx.save(model, path)
