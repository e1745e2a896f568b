"""ONNX Runtime, as every served network uses it."""

from pathlib import Path
from typing import Any

import onnxruntime


def open_session(network: Path | bytes) -> Any:
    """One thread a call: the worker spreads batches over the cores itself."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # it would keep the memory of the largest batch for good
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    content = network.read_bytes() if isinstance(network, Path) else network
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
