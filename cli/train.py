"""`reviewpulse train`: a model from a labelled file, or the shipped model adapted to one."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

from reviewpulse.cli.file_options import read_options
from reviewpulse.cli.labelled_file import read_rows, selection_of
from reviewpulse.cli.terminal import say
from reviewpulse.cli.training_options import add_training_options, given_test, settings_of, show, show_progress
from reviewpulse.errors import UserError
from reviewpulse.models.folder import METADATA, Task
from reviewpulse.models.training.recipe import recipe_named, recipes
from reviewpulse.models.training.rows import Row, Rows

DEFAULT_MODEL = "cnn-bilstm"


def add_arguments(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "models:\n" + "\n".join(f"  {name:22}{recipe.summary}" for name, recipe in recipes().items())
    parser.add_argument("files", metavar="FILE", type=Path, nargs="*", help="reviews with labels or stars")
    parser.add_argument("--corrections", metavar="APP", help="learn from this app's corrections in the dashboard")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--model", metavar="NAME", help=f"one of those below (default: {DEFAULT_MODEL})")
    start.add_argument("--from", dest="start", choices=["shipped"], help="fine-tune the shipped model")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="the folder for the model and its report"
    )
    add_training_options(parser)


def main(arguments: Namespace) -> None:
    show_progress()
    if bool(arguments.files) == bool(arguments.corrections):
        raise UserError("give either a labelled file or --corrections APP")
    settings = settings_of(arguments)
    if arguments.start and (settings or arguments.search):
        raise UserError("the shipped model has its own text steps and schedule: --from takes no settings and no search")
    recipe = None if arguments.start else recipe_named(arguments.model or DEFAULT_MODEL).changed(settings)
    if arguments.files:
        rows = read_rows(arguments.files, selection_of(arguments), read_options(arguments))
    else:
        rows = selection_of(arguments).narrowed(_corrections(arguments.corrections, arguments.task))
    test = given_test(arguments, rows)

    from reviewpulse.models.evaluation.report import REPORT
    from reviewpulse.models.training.workbench import adapt_shipped, train_model

    if recipe:
        report = train_model(recipe, rows, test, arguments.out, arguments.seed, arguments.search)
    else:
        report = adapt_shipped(rows, test, arguments.out, arguments.seed)
    show(report, arguments.out / REPORT)
    if (arguments.out / METADATA).exists():
        say(f"To serve it: reviewpulse worker --model {arguments.out}")


def _corrections(app: str, task: Task | None) -> Rows:
    """Of the given task, else of the one that has more."""
    from reviewpulse.infra.stack import opened_store
    from reviewpulse.settings import Settings
    from reviewpulse.store.entry import Corrected

    with opened_store(Settings.from_environment()) as store:
        store.require_app(app)
        reviews = [review for review in store.reviews.corrected(app) if review.text]
    found: dict[Task, list[Row]] = {
        "issue": [Row(review.text, review.labels.issue) for review in reviews if review.corrected & Corrected.ISSUE],
        "sentiment": [
            Row(review.text, review.labels.sentiment) for review in reviews if review.corrected & Corrected.SENTIMENT
        ],
    }
    task = task or max(found, key=lambda name: len(found[name]))
    if not found[task]:
        raise UserError(f"no {task} label of {app} has been corrected in the dashboard")
    say(f"{app}: {len(found['issue'])} corrected issues and {len(found['sentiment'])} sentiments; learning the {task}s")
    return Rows(task, found[task])
