"""The one Keras training loop. TensorFlow uses a GPU where it finds one."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tqdm import tqdm

from reviewpulse.errors import UserError

log = logging.getLogger(__name__)

History = dict[str, list[float]]
"""From a measure (`loss`, `val_loss`, `accuracy`, ...) to its value after each epoch."""


@dataclass(frozen=True)
class Schedule:
    epochs: int = 10
    batch_size: int = 64
    learning_rate: float = 1e-3
    patience: int = 2  # epochs without a better validation loss before training stops
    decay: bool = False  # lower the rate along a cosine, to nothing at the last epoch
    average: bool = False  # validate and keep a moving average of the weights


@dataclass(frozen=True)
class Examples:
    """Only rows of equal length share a batch, so there are no masks: pad each row as it will be served."""

    ids: Sequence[Sequence[int] | NDArray[np.int32]]
    targets: Mapping[str, NDArray[Any]]  # by output; one-hot or soft
    weights: Mapping[str, NDArray[Any]] = field(default_factory=dict)  # by output; 1 if left out, 0 for no label

    def batches(self, size: int, random: np.random.Generator) -> list[NDArray[np.intp]]:
        by_length = defaultdict(list)
        for row in random.permutation(len(self.ids)).tolist():
            by_length[len(self.ids[row])].append(row)
        batches = [batch for rows in by_length.values() for batch in np.array_split(rows, -(-len(rows) // size))]
        return [batches[place] for place in random.permutation(len(batches))]

    def tensors(self, rows: NDArray[np.intp]) -> tuple[Any, ...]:
        return (
            np.array([self.ids[row] for row in rows], np.int32),
            {name: target[rows].astype(np.float32) for name, target in self.targets.items()},
            {name: self.weights[name][rows] if name in self.weights else np.ones(len(rows)) for name in self.targets},
        )


def fit(
    network: keras.Model,
    train: Examples | Callable[[int], Examples],
    validation: Examples,
    schedule: Schedule,
    losses: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> History:
    """Leaves the network with the weights of its best epoch. `train` may give each epoch its own examples."""
    random = np.random.default_rng(seed)
    first = train if isinstance(train, Examples) else train(0)
    steps = len(first.batches(schedule.batch_size, random))
    epochs = count()

    def next_epoch() -> Iterator[tuple[Any, ...]]:
        epoch = next(epochs)
        examples = train(epoch) if epoch and callable(train) else first
        batches = examples.batches(schedule.batch_size, random)
        return map(examples.tensors, tqdm(batches, f"epoch {epoch + 1}", leave=False, disable=None, unit="batch"))

    def validate() -> Iterator[tuple[Any, ...]]:
        return map(validation.tensors, validation.batches(256, np.random.default_rng(0)))

    main = next(iter(first.targets))
    network.compile(
        optimizer=_optimizer(schedule, steps),
        loss={name: (losses or {}).get(name, "categorical_crossentropy") for name in first.targets},
        weighted_metrics={main: [keras.metrics.CategoricalAccuracy("accuracy")]},
        jit_compile=False,  # XLA would compile again for every shape of batch
    )
    _, targets, _ = first.tensors(np.arange(1))
    network.optimizer.build(network.trainable_variables)  # Variables made here save TensorFlow a slow trace.
    network.compute_loss(None, targets, targets)
    network.compute_metrics(None, targets, targets)
    epoch_log = _Log(main)
    network.fit(
        _dataset(next_epoch, network, first),
        validation_data=_dataset(validate, network, validation),
        epochs=schedule.epochs,
        shuffle=False,
        verbose=0,
        callbacks=[
            *([keras.callbacks.SwapEMAWeights(swap_on_epoch=True)] if schedule.average else []),
            epoch_log,
            keras.callbacks.EarlyStopping(patience=schedule.patience, restore_best_weights=True),
        ],
    )
    return dict(epoch_log.history)


def _optimizer(schedule: Schedule, steps: int) -> keras.Optimizer:
    rate = schedule.learning_rate
    if schedule.decay:
        rate = keras.optimizers.schedules.CosineDecay(rate, steps * schedule.epochs)
    return keras.optimizers.Adam(rate, use_ema=schedule.average, ema_momentum=max(0.5, 1 - 4 / steps))


def _dataset(batches: Callable[[], Iterator[tuple[Any, ...]]], network: keras.Model, like: Examples) -> tf.data.Dataset:
    signature = (
        tf.TensorSpec(network.inputs[0].shape, tf.int32),
        {name: tf.TensorSpec((None, *target.shape[1:])) for name, target in like.targets.items()},
        {name: tf.TensorSpec((None,)) for name in like.targets},
    )
    return tf.data.Dataset.from_generator(batches, output_signature=signature)


class _Log(keras.callbacks.Callback):  # type: ignore[misc]
    def __init__(self, main: str) -> None:
        super().__init__()
        self.main = main
        self.history: History = defaultdict(list)

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        if not np.isfinite(logs["loss"]):
            raise UserError("training diverged: lower the learning rate")
        logs = {name.replace(f"{self.main}_accuracy", "accuracy"): value for name, value in logs.items()}
        for name, value in logs.items():
            self.history[name].append(float(value))
        log.info(
            f"epoch {epoch + 1}: loss {logs['loss']:.3f}, accuracy {logs['accuracy']:.3f}; "
            f"on validation rows {logs['val_loss']:.3f}, {logs['val_accuracy']:.3f}",
        )
