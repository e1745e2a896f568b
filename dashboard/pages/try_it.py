"""Try it: the labels of a review that someone types, and the models that are live."""

import streamlit as st

from reviewpulse.dashboard.drawing import show
from reviewpulse.dashboard.explanation import explain
from reviewpulse.dashboard.site import Site
from reviewpulse.dashboard.view import View
from reviewpulse.review import NO_STARS, tidy

MAX_TYPED = 10_000
EXAMPLE = "I can't log in any more. The code never arrives, so annoying!"


def draw(site: Site, view: View) -> None:
    classifier, app = site.classifier(), next(iter(view.apps), "")
    with st.container(horizontal=True, key="pair"):
        with st.container(key="card-try"):
            text = tidy(st.text_area("Type a review in English or Arabic", EXAMPLE, 130, MAX_TYPED))
            st.button("Classify", type="primary")
        predictions = classifier.classify([text], [NO_STARS], app)
        (labels,), (score,) = predictions.labels, predictions.scores
        show("trial", labels=labels, score=score, reasons=explain(classifier, text, labels, app))
    show("models", workers=site.workers(), here=predictions.model, app=app)
    for card in classifier.cards(app).values():
        with st.container(key=f"card-model-{hash(card)}"):
            st.markdown(card, anchors=False)
