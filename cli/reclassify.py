"""reviewpulse reclassify"""

from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from reviewpulse.cli.model_options import add_model_option, chosen_models
from reviewpulse.cli.terminal import say
from reviewpulse.infra.stack import opened_store
from reviewpulse.models.serving import Classifier
from reviewpulse.settings import Settings
from reviewpulse.workers.reclassify import reclassify


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--app", action="append", metavar="NAME", help="only this app (repeatable)")
    add_model_option(parser)


def main(arguments: Namespace) -> None:
    classifier = Classifier(chosen_models(arguments))
    with opened_store(Settings.from_environment()) as store:
        apps = [store.require_app(app) for app in arguments.app or store.apps()]
        total, relabelled = sum(map(store.reviews.count, apps)), 0
        with tqdm(total=total, unit=" reviews", disable=None, leave=False) as bar:
            for app in apps:
                for seen, stale in reclassify(store, classifier, app):
                    bar.update(seen)
                    relabelled += stale
    say(f"Reclassified {relabelled:,} of {total:,} reviews. The others already had this model's labels.")
