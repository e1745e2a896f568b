"""Labelling stored reviews again. It can run beside the workers, and be stopped and begun again."""

from collections.abc import Iterator

from reviewpulse.models.serving import Classifier
from reviewpulse.store import Store


def reclassify(store: Store, classifier: Classifier, app: str) -> Iterator[tuple[int, int]]:
    """Yields, page by page, the reviews seen and those of them that another model had labelled."""
    model = classifier.model_name(app)
    for page in store.reviews.pages(app):
        if stale := [review for review in page if review.model != model]:
            texts, stars = [review.text for review in stale], [review.stars for review in stale]
            store.write.relabel(stale, classifier.classify(texts, stars, app))
        yield len(page), len(stale)
