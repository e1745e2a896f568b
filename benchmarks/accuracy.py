"""The tables of the shipped model's card: python -m benchmarks.accuracy [--model DIR]

Every figure comes through `Classifier`, as `reviewpulse classify` gives it, but for the probabilities of calibration.
"""

import argparse
import re

import numpy as np
import pandas as pd

from benchmarks.inputs import DATA
from reviewpulse.labels import ISSUES, NEGATIVE, NEUTRAL, NO_ISSUE, OTHER_LANGUAGE, POSITIVE, SENTIMENTS
from reviewpulse.models.distil.corpus import UNSEEN_APP, read_table
from reviewpulse.models.evaluation.metrics import proportion, score
from reviewpulse.models.hybrid.adapt import CHECKS
from reviewpulse.models.labeller import BY_STARS
from reviewpulse.models.serving import Classifier, load_model

ANSWERS = {"sentiment": "polarity", "issue": "issue"}  # the column of `Judge.labels` that a task's test asks for
CLAP = {"BUG": "not_working", "FEATURE": "feature_request", "USABILITY": "interface"}
CLAP |= dict.fromkeys(["PERFORMANCE", "ENERGY"], "performance")
FABSA = {
    "account-management.account-access": {"login", "registration"},
    "value.price-value-for-money": {"payment"},
    "staff-support": {"other"},
    "logistics-rides": {"other"},
}


def training(name):
    return read_table(DATA / "training" / f"{name}.csv.gz")


def polar(reviews):
    """The rows of the sentiment test's kind, each with its `truth`."""
    rows = reviews[(reviews.stars != 3) & (reviews.text.map(lambda text: len(re.findall(r"\w+", text))) >= 3)]
    return rows.assign(truth=np.where(rows.stars > 3, POSITIVE, NEGATIVE))


def the_tests():
    """By name: the task, and its rows."""
    reviews, issues = (
        polar(training("app_reviews").query("split == 'test'")),
        training("issues").query("split == 'test'"),
    )
    return {
        "Sentiment, Spotify": ("sentiment", reviews[reviews.app == "Spotify"]),
        "Sentiment, Arabic": ("sentiment", reviews[reviews.lang == "ar"]),
        "Sentiment, all English": ("sentiment", reviews[reviews.lang == "en"]),
        "Issue, English": ("issue", issues[issues.lang == "en"].assign(truth=issues.issue)),
        "Issue, Arabic": ("issue", issues[issues.lang == "ar"].assign(truth=issues.issue)),
    }


def share(hits):
    return proportion(int(np.sum(hits)), len(hits))


def table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print(f"### {title}\n", *("| " + " | ".join(map(str, line)) + " |" for line in lines), "", sep="\n")


class Judge:
    def __init__(self, model):
        self.classifier, self.model = Classifier([model]), load_model(model)

    def labels(self, texts):
        predictions = self.classifier.classify(list(texts), [0] * len(texts))
        labels = pd.DataFrame(map(vars, predictions.labels), texts.index)
        positive = np.array(predictions.scores, float) > 0.5
        found = [{labels.issue, *labels.also} for labels in predictions.labels]
        return labels.assign(polarity=np.where(positive, POSITIVE, NEGATIVE), found=found)

    def answers(self, task, texts):
        return self.labels(texts)[ANSWERS[task]]

    def calibration_error(self, task, rows):
        chances, classes = self.model.probabilities(rows.text.tolist(), task), ISSUES
        if task == "sentiment":
            chances, classes = chances[:, ::2] / chances[:, ::2].sum(axis=1, keepdims=True), SENTIMENTS[::2]
        return f"{score(rows.truth.tolist(), chances, classes).calibration_error:.3f}"


def class_scores(truth, given, name):
    hits, present, said = ((truth == name) & (given == name)).sum(), (truth == name).sum(), (given == name).sum()
    return (
        [present, f"{hits / max(said, 1):.2f}", f"{hits / present:.2f}", f"{2 * hits / (said + present):.2f}"]
        if present
        else [0, "", "", ""]
    )


def headline(judge, tests):
    lines = []
    for name, (task, rows) in tests.items():
        given = judge.labels(rows.text)
        right, served = given[ANSWERS[task]] == rows.truth, given.language != OTHER_LANGUAGE
        lines.append(
            [name, len(rows), share(right), (~served).sum(), share(right[served]), judge.calibration_error(task, rows)]
        )
    header = ["Test", "Rows", "Accuracy", "In another language", "Accuracy without those", "Calibration error"]
    table("Test rows", header, lines)


def issue_classes(judge, tests):
    parts = [(rows, judge.labels(rows.text)) for task, rows in tests.values() if task == "issue"]
    rows = [
        [name, *(cell for rows, given in parts for cell in class_scores(rows.issue, given.issue, name))]
        for name in ISSUES
    ]
    measures = ["Precision", "Recall", "F1"]
    table("Each issue class", ["Class", "English rows", *measures, "Arabic rows", *measures], rows)

    def agreement(truth, given):
        hits = [name in right for right, said in zip(truth, given, strict=True) for name in said]
        return share(hits)

    rows = []
    for language, (labelled, given) in zip(("English", "Arabic"), parts, strict=True):
        also = labelled.also.str.split()
        every = [[main, *further] for main, further in zip(labelled.issue, also, strict=True)]
        rows.append([language, also.map(len).sum(), agreement(also, given.also), agreement(given.also, also)])
        rows[-1] += [agreement(every, given.also), agreement(given.found, also)]
    loose = ["Precision, if main counts", "Recall, if main counts"]
    table("Further classes (`also`)", ["", "Labelled", "Precision", "Recall", *loose], rows)


def three_classes(judge):
    reviews = training("app_reviews").query("split == 'test' and lang == 'en'")
    given = judge.labels(reviews.text).query("language != 'other'").sentiment
    truth = reviews.stars[given.index].map(dict(enumerate(BY_STARS)))
    rows = [[name, *class_scores(truth, given, name)] for name in SENTIMENTS]
    table(
        f"Three classes against the stars: accuracy {share(truth == given)}",
        ["Class", "Rows", "Precision", "Recall", "F1"],
        rows,
    )
    neutral = (given == NEUTRAL).groupby(reviews.stars).mean()
    table("Share called neutral", [f"{stars} stars" for stars in neutral.index], [neutral.map("{:.1%}".format)])


def unseen_app(judge):
    reviews, issues = polar(training("app_reviews")), training("issues")
    rows = []
    for task, labelled in (("sentiment", reviews), ("issue", issues.assign(truth=issues.issue))):
        unseen = labelled[labelled.app == UNSEEN_APP]
        rows.append([task, len(unseen), share(judge.answers(task, unseen.text) == unseen.truth)])
    table(f"An app left out of all training: {UNSEEN_APP}", ["Task", "Rows", "Accuracy"], rows)


def people(judge):
    clap = read_table(DATA / "human_labelled" / "clap.csv.gz")
    fabsa = read_table(DATA / "human_labelled" / "fabsa.csv.gz")
    groups, given = {}, judge.labels(clap.review)
    for category, name in CLAP.items():
        groups[f"CLAP {category.lower()}"] = (given[clap.category == category], {name})
    aspects, given = fabsa.labels.str.findall(r"'([^']+)'"), judge.labels(fabsa.text)

    def only(pattern):
        return aspects.map(lambda listed: bool(listed) and all(re.fullmatch(pattern, aspect) for aspect in listed))

    for aspect, names in FABSA.items():
        groups[f"FABSA {aspect.split('.')[-1]}, negative"] = (given[only(rf"{aspect}.*\.-1")], names)
    groups["FABSA, all positive"] = (given[only(r".*\.1")], {NO_ISSUE})
    rows = [
        [
            group,
            " or ".join(sorted(names)),
            len(said),
            share(said.issue.isin(names)),
            share(said.found.map(names.intersection).map(bool)),
        ]
        for group, (said, names) in groups.items()
    ]
    right = pd.concat([given.polarity[only(r".*\.1")] == POSITIVE, given.polarity[only(r".*\.-1")] == NEGATIVE])
    rows.append(["FABSA, all positive or all negative", "the score's side", len(right), share(right), ""])
    table("Sets labelled by people", ["Their class", "Ours", "Rows", "Main class agrees", "Main or further"], rows)


def passed_checks(judge):
    checks = read_table(CHECKS)
    given = judge.labels(checks.text)
    right = [(checks[task] == "") | (checks[task] == given[task]) for task in ("sentiment", "issue")]
    return (right[0] & right[1]).groupby(checks.behaviour, sort=False)


def behaviours(judge):
    counts = passed_checks(judge).agg(["sum", "size"])
    table("Behaviours", ["Kind", "Right"], [[kind, f"{hits} of {size}"] for kind, hits, size in counts.itertuples()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="shipped")
    judge, tests = Judge(parser.parse_args().model), the_tests()
    headline(judge, tests)
    issue_classes(judge, tests)
    for report in (three_classes, unseen_app, people, behaviours):
        report(judge)


if __name__ == "__main__":
    main()
