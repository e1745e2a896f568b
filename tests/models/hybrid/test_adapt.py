from dataclasses import replace

import numpy as np
import pytest

from reviewpulse.errors import UserError
from reviewpulse.labels import ISSUES
from reviewpulse.models.hybrid import adapt
from reviewpulse.models.serving import Classifier
from tests.labelled_reviews import made_up

PRAISE, COMPLAINT = "Lovely app, and the courier is always on time", "Terrible. The courier lost my parcel"


def adapted(cues, folder):
    train, validation = made_up(cues, 200), made_up(cues, 30, seed=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(adapt, "SCHEDULE", replace(adapt.SCHEDULE, epochs=3))
        adapt.adapt("issue", train.texts, train.labels, validation.texts, validation.labels, folder)
    return folder


def issues(classifier, texts, app=""):
    return [labels.issue for labels in classifier.classify(texts, [0] * len(texts), app).labels]


@pytest.fixture(scope="module")
def own_scheme(tmp_path_factory):
    cues = {"Billing": ["refund", "invoice"], "Delivery": ["courier", "parcel"]}
    return adapted(cues, tmp_path_factory.mktemp("rate=0.1"))


def test_it_learns_a_further_class_and_keeps_what_it_knew(classifier, tmp_path):
    cues = {"login": ["password", "locked"], "payment": ["refund", "invoice"], "delivery": ["courier", "parcel"]}
    after, test = Classifier([adapted(cues, tmp_path)]), made_up(cues, 60, seed=2)
    assert after.issues() == (*ISSUES, "delivery")
    assert np.mean(np.equal(issues(after, test.texts), test.labels)) > 0.9
    texts, labels = adapt.known("issue")
    assert np.mean(np.equal(issues(after, texts), labels)) > np.mean(np.equal(issues(classifier, texts), labels)) - 0.05


def test_a_model_without_a_none_class_labels_only_complaints(own_scheme):
    classifier = Classifier([own_scheme])
    assert classifier.issues() == ("Billing", "Delivery", "none")
    assert issues(classifier, [PRAISE, "Love it! Please add a parcel map", COMPLAINT]) == ["none", "none", "Delivery"]


def test_a_model_replaces_its_task_alone(classifier, own_scheme):
    replaced = Classifier([str(own_scheme)])
    assert replaced.classify([COMPLAINT], [0]).scores == classifier.classify([COMPLAINT], [0]).scores
    assert replaced.model_name().startswith(classifier.model_name() + "+adapted-")
    assert len(replaced.cards()) == 2


def test_a_model_can_serve_one_app_and_its_simulation(classifier, own_scheme):
    mixed = Classifier([f"Parcels={own_scheme}"])
    assert issues(mixed, [COMPLAINT], "Parcels") == issues(mixed, [COMPLAINT], "Parcels (simulated)") == ["Delivery"]
    assert mixed.classify([COMPLAINT], [0], "Music") == classifier.classify([COMPLAINT], [0], "Music")


def test_two_models_for_one_task_are_refused(own_scheme):
    with pytest.raises(UserError, match="both issue models for every app"):
        Classifier([own_scheme, "shipped"])
