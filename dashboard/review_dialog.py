"""One review: the words that drove its labels, and a form that corrects them."""

import streamlit as st

from reviewpulse.dashboard.answers import forget_answers
from reviewpulse.dashboard.drawing import show, trouble_shown
from reviewpulse.dashboard.explanation import explain
from reviewpulse.dashboard.markup import class_name
from reviewpulse.dashboard.site import Site
from reviewpulse.errors import UserError
from reviewpulse.labels import NO_ISSUE, SENTIMENTS
from reviewpulse.store.entry import StoredReview


def open_if_asked(site: Site) -> None:
    app, id = st.query_params.get("of"), st.query_params.get("review")
    if app and id and (review := site.store.reviews.get(app, id)):
        _dialog(site, review)


def _close() -> None:
    st.query_params.pop("review", None)
    st.query_params.pop("of", None)


@st.dialog("Review", width="medium", on_dismiss=_close)
def _dialog(site: Site, review: StoredReview) -> None:
    try:
        classifier = site.classifier()
    except UserError as error:
        classes: tuple[str, ...] = (NO_ISSUE,)
        show("review_details", review=review, reasons=[], note=f"No words are marked: {error}.")
    else:
        classes, model = classifier.issues(review.app), classifier.model_name(review.app)
        (labels,) = classifier.classify([review.text], [review.stars], review.app).labels
        note = "" if model == review.model else f"Labelled by {review.model}; the words are marked by {model}."
        show("review_details", review=review, reasons=explain(classifier, review.text, labels, review.app), note=note)
    with trouble_shown():
        _correction(site, review, classes)


def _correction(site: Site, review: StoredReview, classes: tuple[str, ...]) -> None:
    labels = review.labels
    with st.form(f"correct-{review.app}-{review.id}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom", key="correction")
        sentiments, issues = (
            list(dict.fromkeys(each)) for each in ((*SENTIMENTS, labels.sentiment), (*classes, labels.issue))
        )
        sentiment = row.selectbox("Correct sentiment", sentiments, sentiments.index(labels.sentiment), class_name)
        issue = row.selectbox("Correct issue", issues, issues.index(labels.issue), class_name)
        if not row.form_submit_button("Save correction", type="primary"):
            return
    changes = None if sentiment == labels.sentiment else sentiment, None if issue == labels.issue else issue
    if not any(changes):
        st.info("Choose another sentiment or issue to correct it.")
    elif site.store.write.correct(review.app, review.id, review.text, *changes):
        forget_answers()
        _close()
        st.rerun()
    else:
        st.warning("Nothing was saved: this review has just been edited or removed.")
