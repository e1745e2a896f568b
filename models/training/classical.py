"""The papers' scikit-learn baselines. They are compared, never saved."""

import pickle
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.validation import has_fit_parameter

from reviewpulse.errors import UserError
from reviewpulse.models.networks.vocabulary import Vocabulary, with_bigrams
from reviewpulse.models.training.polarity import polarity_features
from reviewpulse.models.training.recipe import Recipe
from reviewpulse.models.training.rows import Rows
from reviewpulse.models.training.splits import resampled, row_weights
from reviewpulse.models.training.terms import fit_terms
from reviewpulse.models.training.trained import Trained
from reviewpulse.models.training.vectors import word_vectors

Features = Callable[[Sequence[str]], Any]

ESTIMATORS = {
    "boosting": ensemble.GradientBoostingClassifier,
    "forest": ensemble.RandomForestClassifier,
    "gaussian-bayes": naive_bayes.GaussianNB,
    "kernel-svm": svm.SVC,
    "linear-svm": svm.LinearSVC,
    "logistic-regression": linear_model.LogisticRegression,
    "multinomial-bayes": naive_bayes.MultinomialNB,
    "neighbours": neighbors.KNeighborsClassifier,
    "tree": tree.DecisionTreeClassifier,
}


def train(recipe: Recipe, rows: Rows, validation: Rows, seed: int) -> Trained:
    features, names, size = _fit_features(recipe, rows, seed)
    estimator = ESTIMATORS[recipe.design](**recipe.parameters)
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    places = resampled(rows, recipe.balance, seed)
    weighable = recipe.balance == "weights" and has_fit_parameter(estimator, "sample_weight")
    weights = {"sample_weight": row_weights(rows, recipe.balance)} if weighable else {}
    try:
        estimator.fit(features(rows.texts)[places], np.array(rows.labels)[places], **weights)
    except ValueError as error:
        raise UserError(f"{recipe.name} cannot be trained with these rows and settings: {error}") from None
    return Trained(
        rows.classes,
        lambda texts: _probabilities(estimator, features(texts)),
        size + len(pickle.dumps(estimator)),
        importances=_importances(estimator, names),
    )


def _fit_features(recipe: Recipe, rows: Rows, seed: int) -> tuple[Features, list[str], int]:
    """The features, their names, and the bytes that it takes to compute them."""
    vocabulary, documents = fit_terms(recipe, rows.texts)
    size = len(pickle.dumps(vocabulary))
    if recipe.features == "polarity":
        vectors = word_vectors(recipe, vocabulary, documents, seed)
        return *polarity_features(vocabulary, vectors), size + vectors.nbytes
    return _tf_idf(vocabulary, documents, dense=recipe.design == "gaussian-bayes"), vocabulary.terms, size


def _tf_idf(vocabulary: Vocabulary, documents: list[list[str]], dense: bool) -> Features:
    vectorizer = TfidfVectorizer(
        analyzer=with_bigrams, vocabulary=vocabulary.terms, sublinear_tf=True, dtype=np.float32
    )
    vectorizer.fit(documents)

    def features(texts: Sequence[str]) -> Any:
        matrix = vectorizer.transform(map(vocabulary.cleaner, texts))
        return matrix.toarray() if dense else matrix

    return features


def _probabilities(estimator: Any, features: Any) -> Any:
    """An SVM has only margins. Their softmax keeps its answers, but is not calibrated."""
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(features)
    margins = estimator.decision_function(features)
    return softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, axis=1)


def _importances(estimator: Any, names: list[str]) -> dict[str, float]:
    """Gini importances. Features with one name, such as a vector's dimensions, are added up."""
    totals: Counter[str] = Counter()
    for name, importance in zip(names, getattr(estimator, "feature_importances_", ()), strict=False):
        totals[name] += importance
    return {name: float(total) for name, total in totals.most_common(15)}
