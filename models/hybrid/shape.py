"""What the Keras network and the served one must agree on."""

import numpy as np

from reviewpulse.models.text import Hashes, Places, mix

WEIGHTS, CONVOLUTION, READER = "weights.npz", "convolution.onnx", "reader.onnx"

KERNEL = 3
POOL = 6  # words to one step of the LSTM
STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32])  # a text is padded to one of these
MAX_WORDS = int(STEPS[-1]) * POOL
GRAM_ROWS = 40_000
TAP_SCALE = 128  # the served convolution adds 16-bit integers, in this many parts of one


def steps_for(counts: Places) -> Places:
    """It depends on a text's own length alone, so its batch never changes its padding."""
    return np.asarray(STEPS.take(np.searchsorted(STEPS * POOL, counts), mode="clip"))


def gram_rows(hashes: Hashes) -> Places:
    return mix(hashes).astype(np.intp) * GRAM_ROWS >> 32
