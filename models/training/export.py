"""From a Keras network to ONNX, layer by layer, so that an LSTM becomes ONNX's own operator and not a loop."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

OPSET = 18
LARGE = 10_000  # a weight with more values than this is stored as float16
ACTIVATIONS = {"relu": "Relu", "sigmoid": "Sigmoid", "softmax": "Softmax", "tanh": "Tanh"}


class Graph:
    """An ONNX graph under construction. Its one input is `ids`: int32, reviews by tokens."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.nodes(operator, 1, *inputs, **attributes)[0]

    def nodes(self, operator: str, outputs: int, *inputs: str, **attributes: Any) -> list[str]:
        names = [f"{operator}{len(self._nodes)}.{output}" for output in range(outputs)]
        self._nodes.append(helper.make_node(operator, inputs, names, **attributes))
        return names

    def constant(self, values: ArrayLike) -> str:
        array, name = np.asarray(values), f"constant{len(self._constants)}"
        stored = np.int64 if array.dtype.kind == "i" else np.float16 if array.size > LARGE else np.float32
        self._constants.append(numpy_helper.from_array(array.astype(stored), name))
        return self.node("Cast", name, to=onnx.TensorProto.FLOAT) if stored is np.float16 else name

    def finish(self, outputs: dict[str, str]) -> bytes:
        self._nodes += [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        ids = helper.make_tensor_value_info("ids", onnx.TensorProto.INT32, ["reviews", "tokens"])
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "network", [ids], results, self._constants)
        return bytes(
            helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)]).SerializeToString()
        )


def to_onnx(network: keras.Model, outputs: Sequence[str] | None = None) -> bytes:
    """Keeps only the layers behind the named outputs. Each layer must be used once."""
    wanted = {name: network.output[name] for name in outputs or network.output}
    graph, values = Graph(), {network.inputs[0].name: "ids"}
    for layer in keras.Model(network.inputs[0], wanted).layers[1:]:
        inputs = [values[tensor.name] for tensor in keras.tree.flatten(layer.input)]
        results = CONVERTERS[type(layer).__name__](graph, layer, *inputs)
        for tensor, result in zip(keras.tree.flatten(layer.output), keras.tree.flatten(results), strict=True):
            values[tensor.name] = result
    return graph.finish({name: values[tensor.name] for name, tensor in wanted.items()})


def _activate(graph: Graph, layer: keras.Layer, x: str) -> str:
    name = layer.activation.__name__
    return x if name == "linear" else graph.node(ACTIVATIONS[name], x)


def _scale(graph: Graph, x: str, scale: ArrayLike, offset: ArrayLike) -> str:
    return graph.node("Add", graph.node("Mul", x, graph.constant(scale)), graph.constant(offset))


def _affine(graph: Graph, x: str, kernel: ArrayLike, bias: ArrayLike) -> str:
    return graph.node("Add", graph.node("MatMul", x, graph.constant(kernel)), graph.constant(bias))


def _over_steps(graph: Graph, operator: str, x: str, keep: bool = False) -> str:
    return graph.node(operator, x, graph.constant([1]), keepdims=int(keep))


def _channels_first(graph: Graph, operator: str, x: str, *weights: str, **attributes: Any) -> str:
    result = graph.node(operator, graph.node("Transpose", x, perm=[0, 2, 1]), *weights, **attributes)
    return graph.node("Transpose", result, perm=[0, 2, 1])


def _padding(layer: keras.Layer) -> dict[str, Any]:
    return {"auto_pad": {"same": "SAME_UPPER", "valid": "VALID"}[layer.padding], "strides": layer.strides}


def _convolution(graph: Graph, layer: keras.Layer, x: str) -> str:
    kernel, bias = layer.get_weights()
    weights = graph.constant(kernel.transpose(2, 1, 0)), graph.constant(bias)
    return _activate(graph, layer, _channels_first(graph, "Conv", x, *weights, **_padding(layer)))


def _lstm(graph: Graph, directions: list[keras.Layer], x: str, joined: bool = True) -> str | list[str]:
    def gates(weight: Any) -> Any:
        enter, forget, cell, output = np.split(weight, 4, axis=-1)
        return np.concatenate([enter, output, forget, cell], axis=-1).T

    kernel, recurrent, bias = (
        np.stack([gates(weight) for weight in weights])
        for weights in zip(*(layer.get_weights() for layer in directions), strict=True)
    )
    weights = map(graph.constant, (kernel, recurrent, np.hstack([bias, np.zeros_like(bias)])))
    both, units = len(directions) == 2, directions[0].units
    steps = graph.node("Transpose", x, perm=[1, 0, 2])
    every, last = graph.nodes(
        "LSTM", 2, steps, *weights, hidden_size=units, direction="bidirectional" if both else "forward"
    )
    if directions[0].return_sequences:
        states = graph.node("Reshape", graph.node("Transpose", every, perm=[2, 0, 1, 3]), graph.constant([0, 0, -1]))
    else:
        states = graph.node("Flatten", graph.node("Transpose", last, perm=[1, 0, 2]))
    return states if joined else graph.nodes("Split", 2, states, axis=-1, num_outputs=2)


def _bidirectional(graph: Graph, layer: keras.Layer, x: str) -> str | list[str]:
    return _lstm(graph, [layer.forward_layer, layer.backward_layer], x, {"concat": True, None: False}[layer.merge_mode])


def _batch_normalization(graph: Graph, layer: keras.Layer, x: str) -> str:
    gamma, beta, mean, variance = layer.get_weights()
    scale = gamma / np.sqrt(variance + layer.epsilon)
    return _scale(graph, x, scale, beta - mean * scale)


def _attention(graph: Graph, layer: keras.Layer, x: str) -> str:
    kernel, bias, context = layer.get_weights()
    likeness = graph.node("MatMul", graph.node("Tanh", _affine(graph, x, kernel, bias)), graph.constant(context))
    return _over_steps(graph, "ReduceSum", graph.node("Mul", x, graph.node("Softmax", likeness, axis=1)))


def _tf_idf(graph: Graph, layer: keras.Layer, ids: str) -> str:
    shape = graph.node("Concat", graph.node("Shape", ids, end=1), graph.constant([len(layer.idf)]), axis=0)
    weights = graph.node("Gather", graph.constant(layer.idf), ids)
    return graph.node("ScatterElements", graph.node("ConstantOfShape", shape), ids, weights, axis=1, reduction="add")


def _merge(operator: str, **attributes: Any) -> Callable[..., str]:
    return lambda graph, layer, *inputs: graph.node(operator, *inputs, **attributes)


CONVERTERS: dict[str, Callable[..., str | list[str]]] = {
    "Activation": _activate,
    "Add": _merge("Sum"),
    "AttentionPool": _attention,
    "Average": _merge("Mean"),
    "BatchNormalization": _batch_normalization,
    "Bidirectional": _bidirectional,
    "Concatenate": _merge("Concat", axis=-1),
    "Conv1D": _convolution,
    "Dense": lambda graph, layer, x: _activate(graph, layer, _affine(graph, x, *layer.get_weights())),
    "Dropout": lambda graph, layer, x: x,
    "Embedding": lambda graph, layer, ids: graph.node("Gather", graph.constant(layer.get_weights()[0]), ids),
    "Flatten": _merge("Flatten"),
    "GlobalAveragePooling1D": lambda graph, layer, x: _over_steps(graph, "ReduceMean", x, layer.keepdims),
    "GlobalMaxPooling1D": lambda graph, layer, x: _over_steps(graph, "ReduceMax", x, layer.keepdims),
    "LSTM": lambda graph, layer, x: _lstm(graph, [layer], x),
    "Maximum": _merge("Max"),
    "MaxPooling1D": lambda graph, layer, x: _channels_first(
        graph, "MaxPool", x, kernel_shape=layer.pool_size, **_padding(layer)
    ),
    "Minimum": _merge("Min"),
    "Multiply": _merge("Mul"),
    "Rescaling": lambda graph, layer, x: _scale(graph, x, float(layer.scale), float(layer.offset)),
    "Reshape": lambda graph, layer, x: graph.node("Reshape", x, graph.constant([0, *layer.target_shape])),
    "SpatialDropout1D": lambda graph, layer, x: x,
    "TfIdf": _tf_idf,
    "UnitNormalization": _merge("LpNormalization", axis=-1),
}
