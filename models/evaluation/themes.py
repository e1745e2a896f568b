"""What each class's reviews talk about, in SentiNet's figures: topic words, a word cloud and a t-SNE of adjectives."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from textblob.en import sentiment as lexicon
from wordcloud import WordCloud

from reviewpulse.models.evaluation.charts import picture
from reviewpulse.models.networks.vocabulary import FIRST_TERM
from reviewpulse.models.training.recipe import Recipe
from reviewpulse.models.training.rows import Rows
from reviewpulse.models.training.terms import fit_terms
from reviewpulse.models.training.topics import is_topical, topic_weights
from reviewpulse.models.training.vectors import word_vectors

TOPIC_WORDS, CLOUD_WORDS, ADJECTIVES = 10, 60, 40


@dataclass(frozen=True)
class Theme:
    label: str
    topics: list[list[str]]
    picture: str


def themes(recipe: Recipe, rows: Rows, seed: int) -> list[Theme]:
    vocabulary, documents = fit_terms(recipe, rows.texts)
    vectors = dict(zip(vocabulary.terms, word_vectors(recipe, vocabulary, documents, seed)[FIRST_TERM:], strict=True))
    found = []
    for label in rows.classes:
        own = [document for document, its_label in zip(documents, rows.labels, strict=True) if its_label == label]
        counts = Counter(term for document in own for term in document if term in vectors and is_topical(term))
        if counts:
            terms = list(counts)
            weights = topic_weights(terms, own, recipe.topics, seed)
            topics = [[terms[number] for number in (-topic).argsort()[:TOPIC_WORDS]] for topic in weights]
            found.append(Theme(label, topics, _picture(counts, vectors, seed)))
    return found


def _picture(counts: Counter[str], vectors: dict[str, Any], seed: int) -> str:
    figure = Figure(figsize=(12, 4), layout="tight")
    cloud, adjectives = figure.subplots(1, 2)
    words = WordCloud(width=600, height=380, max_words=CLOUD_WORDS, background_color="white", random_state=seed)
    cloud.imshow(words.generate_from_frequencies(counts).to_array())
    common = [term for term, _ in counts.most_common() if "JJ" in lexicon.get(term, ())][:ADJECTIVES]
    if len(common) > 3:
        _t_sne(adjectives, {term: vectors[term] for term in common}, seed)
    cloud.set_axis_off()
    adjectives.set_axis_off()
    return picture(figure)


def _t_sne(axes: Axes, vectors: dict[str, Any], seed: int) -> None:
    t_sne = TSNE(perplexity=min(8, len(vectors) - 1), metric="cosine", method="exact", random_state=seed)
    points = t_sne.fit_transform(np.array(list(vectors.values())))
    axes.scatter(points[:, 0], points[:, 1], s=8)
    axes.set_title("Adjectives, by t-SNE of their vectors")
    for term, point in zip(vectors, points, strict=True):
        axes.annotate(term, point, xytext=(3, 2), textcoords="offset points", fontsize=9)
