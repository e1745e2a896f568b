"""`reviewpulse classify`: one JSON line a review, in the file's order."""

import sys
from argparse import ArgumentParser, Namespace

import msgspec

from reviewpulse.cli.file_options import add_file_options, read_options
from reviewpulse.cli.model_options import add_model_option, chosen_models
from reviewpulse.cli.terminal import say
from reviewpulse.models.serving import Classifier
from reviewpulse.producers.files import open_files
from reviewpulse.review import Reviews


class Line(msgspec.Struct):
    sentiment: str
    score: float | None
    issue: str
    also: tuple[str, ...]
    language: str
    id: str


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="files or folders of reviews, or - for standard input")
    add_model_option(parser)
    add_file_options(parser)


def main(arguments: Namespace) -> None:
    classifier, encoder = Classifier(chosen_models(arguments)), msgspec.json.Encoder()
    for file in open_files(arguments.files, read_options(arguments)):
        for chunk in file.chunks():
            for rejection in chunk.rejections:
                say(f"rejected {rejection.place}: {rejection.reason}")
            sys.stdout.buffer.write(encoder.encode_lines(_lines(classifier, chunk.reviews)))
    sys.stdout.buffer.flush()


def _lines(classifier: Classifier, reviews: Reviews) -> list[Line]:
    lines = {}
    for app, its in reviews.by_app().items():
        predictions = classifier.classify(its.texts, its.stars, app)
        lines[app] = iter(
            Line(labels.sentiment, score, labels.issue, labels.also, labels.language, review_id)
            for labels, score, review_id in zip(predictions.labels, predictions.scores, its.ids, strict=True)
        )
    return [next(lines[app]) for app in reviews.apps]
