"""The shipped model beside fastText, TF-IDF and a published BERT: python -m benchmarks.rivals [--bert-rows N]"""

import argparse

import fasttext
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from transformers import pipeline

from benchmarks import peer
from benchmarks.accuracy import Judge, polar, share, table, the_tests, training
from reviewpulse.labels import NEGATIVE, POSITIVE

BERT = "nlptown/bert-base-multilingual-uncased-sentiment"


def fast_text(task):
    peer.train()
    model = fasttext.load_model(str(peer.MODELS / f"{task}.bin"))

    def answers(texts):
        labels = [label.removeprefix("__label__") for (label,) in model.predict([*map(peer.clean, texts)])[0]]
        return [{"True": POSITIVE, "False": NEGATIVE}.get(label, label) for label in labels]

    return answers


def tf_idf(task):
    rows = (
        polar(training("app_reviews")) if task == "sentiment" else training("issues").rename(columns={"issue": "truth"})
    )
    rows = rows.query("split == 'train'")
    features = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, token_pattern=peer.TOKEN.pattern)
    return make_pipeline(features, LinearSVC(C=0.3)).fit(rows.text, rows.truth).predict


def bert(texts):
    """As published: it gives stars, and was not trained on app reviews or on Arabic."""
    order = np.argsort([len(text) for text in texts])
    classify = pipeline("text-classification", BERT, top_k=None, truncation=True, max_length=128, batch_size=16)
    stars = [{int(one["label"][0]): one["score"] for one in all} for all in classify([texts[row] for row in order])]
    positive = np.array([chance[4] + chance[5] > chance[1] + chance[2] for chance in stars])
    return np.where(positive, POSITIVE, NEGATIVE)[np.argsort(order)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bert-rows", type=int, default=2000, help="of each test; BERT reads ten rows a second")
    limit, judge, tests = parser.parse_args().bert_rows, Judge("shipped"), the_tests()
    rivals = {task: (fast_text(task), tf_idf(task)) for task in ("sentiment", "issue")}

    def line(name, task, rows, *more):
        answers = [judge.answers(task, rows.text), *(rival(rows.text) for rival in rivals[task]), *more]
        return [name, len(rows), *(share(rows.truth == given) for given in answers), *[""] * (not more)]

    lines = [line(name, task, rows) for name, (task, rows) in tests.items()]
    for name in ("Sentiment, Spotify", "Sentiment, Arabic"):
        rows = tests[name][1].sample(frac=1, random_state=0).head(limit)
        lines.append(line(f"{name}, BERT's rows", "sentiment", rows, bert(rows.text.tolist())))
    table("Beside other models", ["Test", "Rows", "This model", "fastText", "TF-IDF", "BERT"], lines)


if __name__ == "__main__":
    main()
