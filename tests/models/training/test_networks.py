import keras
import numpy as np
import pytest
import tensorflow as tf

from reviewpulse.errors import UserError
from reviewpulse.models.networks.network import OUTPUT, Network
from reviewpulse.models.training.export import to_onnx
from reviewpulse.models.training.layers import ReverseGradient
from reviewpulse.models.training.network import _build, _prepare, train_keras
from reviewpulse.models.training.recipe import recipe_named
from reviewpulse.models.training.splits import split
from tests.labelled_reviews import ISSUES, made_up

PARTS = split(made_up(ISSUES, 300), seed=0)
ODD_TEXTS = ["", "التطبيق لا يعمل 🙂", "refund " * 400]
ONE_OF_EACH_DESIGN = ["cnn-bilstm", "sentinet", "fused-bilstm", "cobiat", "cnn", "lstm", "cnn-lstm", "ann"]


def tiny(name, **settings):
    recipe = recipe_named(name)
    small = {"dimensions": 16, "units": 8, "filters": 8, "length": 16, "epochs": 3, "learning_rate": 0.01}
    return recipe.changed({key: value for key, value in small.items() if key in recipe.settings} | settings)


def assert_export_agrees(network, vocabulary):
    texts = [*PARTS.test.texts[:2], *ODD_TEXTS]
    served = Network(to_onnx(network, [OUTPUT]), vocabulary)
    alone = [network(np.array([vocabulary.encode(text)]))[OUTPUT][0] for text in texts]
    np.testing.assert_allclose(served.probabilities(texts), alone, atol=2e-3)
    return served


@pytest.mark.parametrize("name", ONE_OF_EACH_DESIGN)
def test_each_architecture_learns_and_its_export_gives_the_same_answers(name):
    network, prepared, history = train_keras(tiny(name), PARTS.train, PARTS.validation, seed=0)
    served = assert_export_agrees(network, prepared.vocabulary)
    predicted = np.array(prepared.classes)[served.probabilities(PARTS.test.texts).argmax(axis=1)]
    assert np.mean(predicted == PARTS.test.labels) > 0.8
    assert history["loss"][-1] < history["loss"][0]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *(("fused-bilstm", {"fusion": fusion}) for fusion in ("average", "minimum", "maximum")),
        ("sentinet", {"attention": False, "topics": 0}),
        ("bilstm", {"attention": True}),
        ("dnn", {}),
    ],
)
def test_each_variant_exports(name, settings):
    recipe = tiny(name, vectors="learned", **settings)
    prepared = _prepare(recipe, PARTS.train, seed=0)
    network = _build(recipe, prepared)
    random = np.random.default_rng(0)
    network.set_weights([random.normal(0, 0.4, weight.shape) for weight in network.get_weights()])
    assert_export_agrees(network, prepared.vocabulary)


def test_sentinet_has_its_two_further_losses_only_when_they_have_something_to_learn():
    recipe = tiny("sentinet", vectors="learned")
    one_app = PARTS.train.having(row for row in PARTS.train.rows if row.domain == "app 0")
    assert set(_build(recipe, _prepare(recipe, PARTS.train, 0)).output) == {OUTPUT, "joint", "domain"}
    assert set(_build(recipe, _prepare(recipe, one_app, 0)).output) == {OUTPUT, "joint"}


def test_the_domain_adversary_reverses_the_gradient():
    x = tf.constant([2.0])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = ReverseGradient()(x)
    assert (y.numpy().item(), tape.gradient(y, x).numpy().item()) == (2, -1)


def test_the_spotify_hybrid_freezes_vectors_from_a_file(tmp_path):
    (tmp_path / "glove.txt").write_text("refund 1 0\nparcel 0 1\n")
    recipe = tiny("cnn-bilstm", vectors=str(tmp_path / "glove.txt"))
    network = _build(recipe, _prepare(recipe, PARTS.train, 0))
    assert [layer.trainable for layer in network.layers if isinstance(layer, keras.layers.Embedding)] == [False]


def test_settings_that_make_no_network_are_named():
    with pytest.raises(UserError, match="cannot be built with these settings"):
        train_keras(tiny("fused-bilstm", fusion="sum", cleaning="plain"), PARTS.train, PARTS.validation, seed=0)
