"""Trains a paper's network: fits its text steps, builds it, runs the loop and exports it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import keras
import msgspec
import numpy as np
from keras import layers
from numpy.typing import NDArray

from reviewpulse.errors import UserError
from reviewpulse.models.networks.network import OUTPUT, VOCABULARY, WEIGHTS, Network
from reviewpulse.models.networks.vocabulary import FIRST_TERM, Vocabulary
from reviewpulse.models.training.architectures import ARCHITECTURES
from reviewpulse.models.training.export import to_onnx
from reviewpulse.models.training.layers import ReverseGradient, Tensor, TfIdf
from reviewpulse.models.training.loop import Examples, Schedule, fit
from reviewpulse.models.training.recipe import Recipe
from reviewpulse.models.training.rows import Rows
from reviewpulse.models.training.splits import resampled, row_weights
from reviewpulse.models.training.terms import fit_terms, inverse_frequencies
from reviewpulse.models.training.topics import topic_table, topic_weights
from reviewpulse.models.training.trained import Trained
from reviewpulse.models.training.vectors import OWN_VECTORS, word_vectors

VECTOR_PACE = 4
MAX_DOMAINS = 100
MIN_STEPS = 20  # an epoch; a small file gets smaller batches


@dataclass(frozen=True)
class Preparation:
    """All that is fitted before the network, from the training rows alone."""

    classes: list[str]
    domains: list[str]  # empty without domain adaptation
    vocabulary: Vocabulary
    table: NDArray[Any]  # for each id, its vector or its inverse document frequency
    topics: NDArray[Any] | None


def train(recipe: Recipe, rows: Rows, validation: Rows, seed: int) -> Trained:
    network, prepared, history = train_keras(recipe, rows, validation, seed)
    files = {WEIGHTS: to_onnx(network, [OUTPUT]), VOCABULARY: msgspec.json.encode(prepared.vocabulary)}
    served = Network(files[WEIGHTS], prepared.vocabulary)
    size = sum(map(len, files.values()))
    return Trained(prepared.classes, served.probabilities, size, network.count_params(), history, files=files)


def train_keras(
    recipe: Recipe, rows: Rows, validation: Rows, seed: int
) -> tuple[keras.Model, Preparation, dict[str, list[float]]]:
    keras.utils.clear_session(free_memory=False)
    keras.utils.set_random_seed(seed)
    prepared = _prepare(recipe, rows, seed)
    try:
        network = _build(recipe, prepared)
    except (ValueError, TypeError, KeyError) as error:
        raise UserError(f"{recipe.name} cannot be built with these settings: {error}") from None
    rows = rows.take(resampled(rows, recipe.balance, seed))
    batch_size = min(recipe.batch_size, max(4, len(rows) // MIN_STEPS))
    # Validation rows are weighted like the balanced training rows, or stopping would favour the commonest class.
    history = fit(
        network,
        _examples(recipe, prepared, rows, row_weights(rows, recipe.balance), 1),
        _examples(
            recipe, prepared, validation, row_weights(validation, "none" if recipe.balance == "none" else "weights"), 0
        ),
        Schedule(recipe.epochs, batch_size, recipe.learning_rate, recipe.patience, average=True),
        seed=seed,
    )
    return network, prepared, history


def _prepare(recipe: Recipe, rows: Rows, seed: int) -> Preparation:
    vocabulary, documents = fit_terms(recipe, rows.texts)
    if vocabulary.bigrams:
        table = inverse_frequencies(vocabulary, list(map(vocabulary.ids, documents)))
    else:
        table = word_vectors(recipe, vocabulary, documents, seed)
    topics = (
        topic_table(topic_weights(vocabulary.terms, documents, recipe.topics, seed), FIRST_TERM)
        if recipe.topics
        else None
    )
    domains = [name for name, _ in Counter(row.domain for row in rows.rows).most_common(MAX_DOMAINS)]
    return Preparation(
        rows.classes, domains if recipe.domain_loss and len(domains) > 1 else [], vocabulary, table, topics
    )


def _build(recipe: Recipe, prepared: Preparation) -> keras.Model:
    ids = keras.Input((recipe.length if prepared.vocabulary.fixed_length else None,), dtype="int32")
    if prepared.vocabulary.bigrams:
        encoded = layers.UnitNormalization()(TfIdf(prepared.table)(ids))
    else:
        encoded = layers.SpatialDropout1D(0.2)(_embed(recipe, prepared.table, ids))
    views = {}
    if prepared.topics is not None:
        views["topics"] = layers.UnitNormalization()(layers.GlobalAveragePooling1D()(_look_up(prepared.topics, ids)))
    features = ARCHITECTURES[recipe.design](encoded, **recipe.parameters, **views)
    outputs = {OUTPUT: layers.Dense(len(prepared.classes), activation="softmax")(features)}
    if recipe.topics and recipe.joint_loss:
        outputs["joint"] = layers.Dense(recipe.topics * len(prepared.classes), activation="softmax")(features)
    if prepared.domains:
        outputs["domain"] = layers.Dense(len(prepared.domains), activation="softmax")(ReverseGradient()(features))
    return keras.Model(ids, outputs)


def _embed(recipe: Recipe, table: NDArray[Any], ids: Tensor) -> Tensor:
    """Stored small and scaled up, vectors learn faster than the layers, as a word gets few updates."""
    frozen = recipe.vectors not in OWN_VECTORS if recipe.frozen == "file" else recipe.frozen
    return layers.Rescaling(VECTOR_PACE)(_look_up(table / VECTOR_PACE, ids, trainable=not frozen))


def _look_up(table: NDArray[Any], ids: Tensor, trainable: bool = False) -> Tensor:
    return layers.Embedding(*table.shape, weights=table, trainable=trainable)(ids)


def _examples(recipe: Recipe, prepared: Preparation, rows: Rows, weights: NDArray[Any], side_losses: float) -> Examples:
    """SentiNet's further losses are our reading: name the review's topic and class together, and hide its domain."""
    ids = list(map(prepared.vocabulary.encode, rows.texts))
    targets, all_weights = {OUTPUT: _one_hot(rows.labels, prepared.classes)}, {OUTPUT: weights}
    if prepared.topics is not None and recipe.joint_loss:
        mixes = np.array([prepared.topics[row].sum(axis=0) + 1e-3 for row in ids])
        pairs = mixes[:, :, None] * targets[OUTPUT][:, None, :] / mixes.sum(axis=1)[:, None, None]
        targets["joint"], all_weights["joint"] = pairs.reshape(len(ids), -1), weights * recipe.joint_loss * side_losses
    if prepared.domains:
        targets["domain"] = _one_hot([row.domain for row in rows.rows], prepared.domains)
        all_weights["domain"] = np.full(len(ids), recipe.domain_loss * side_losses)
    return Examples(ids, targets, all_weights)


def _one_hot(values: list[str], names: list[str]) -> NDArray[Any]:
    return np.asarray(np.array(values)[:, None] == np.array(names), np.float32)
