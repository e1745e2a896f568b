"""What `train`, `evaluate` and `compare` do, each from labelled rows to a report."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reviewpulse.errors import UserError
from reviewpulse.models.evaluation.comparison import Runs, comparison
from reviewpulse.models.evaluation.outcome import assess
from reviewpulse.models.evaluation.report import Report
from reviewpulse.models.training.experiment import run
from reviewpulse.models.training.recipe import Recipe, recipe_named
from reviewpulse.models.training.rows import Row, Rows
from reviewpulse.models.training.saved import describe, load_trained, replacing, save_network
from reviewpulse.models.training.splits import Split, check_enough, check_trainable, split
from reviewpulse.models.training.trained import family_of

log = logging.getLogger(__name__)

BASELINE = "logistic-regression"
FEW_TEST_ROWS = 100


def train_model(recipe: Recipe, rows: Rows, test: Rows | None, folder: Path, seed: int, searching: bool) -> Report:
    """A network is saved; any other model leaves only its report. Logistic regression is always there to beat."""
    parts = split(rows, seed, test_rows=test)
    servable = recipe.family == "network"
    with replacing(folder, keep_model=not servable) as staging:
        model, outcome = run(recipe, parts, seed, searching)
        results = {recipe.name: [outcome]}
        if recipe.name != BASELINE:
            baseline = recipe_named(BASELINE).changed({"balance": recipe.balance})
            results[BASELINE] = [run(baseline, parts, seed, searching=False)[1]]
        notes = _notes(parts) + [f"The search chose {trial}." for trial in model.trials[:1]]
        if servable:
            save_network(staging, recipe, model, parts, outcome, seed)
        else:
            notes.append("Only networks are saved and served: this model leaves just its report.")
        report = Report(f"{recipe.name}, trained for {rows.task}", notes, comparison(results), results)
        if recipe.topics:
            from reviewpulse.models.evaluation.themes import themes  # its libraries are slow to import

            report = replace(report, themes=themes(recipe, parts.train, seed))
        report.write(staging)
    return report


def adapt_shipped(rows: Rows, test: Rows | None, folder: Path, seed: int) -> Report:
    """Rows of the shipped classes may be few or of one class, since the model knows the others already."""
    before = load_trained("shipped", rows.task)
    check = check_enough if set(rows.classes) & set(before.classes) else check_trainable
    parts = split(rows, seed, test_rows=test, check=check)
    with replacing(folder) as staging:
        from reviewpulse.models.hybrid.adapt import adapt, known  # loads TensorFlow

        train, validation = parts.train, parts.validation
        history = adapt(rows.task, train.texts, train.labels, validation.texts, validation.labels, staging, seed)
        after = replace(load_trained(str(staging), rows.task), history=history)
        tests, notes = {"your test rows": parts.test}, _notes(parts)
        if set(before.classes) <= set(after.classes):
            tests["what it knew"] = knew = rows.having(map(Row, *known(rows.task), strict=True))
            notes.append(f"What it knew: {len(knew):,} model-written reviews that nothing is trained on.")
        else:
            notes.append("Most of your classes are new, so they replace the shipped ones.")
        results = {
            f"{when}, on {what}": [assess(model, tested)]
            for what, tested in tests.items()
            for when, model in (("before", before), ("after", after))
        }
        describe(staging, "The shipped model, fine-tuned.", parts, results["after, on your test rows"][0])
        report = Report(f"The shipped model, fine-tuned for {rows.task}", notes, comparison(results), results)
        report.write(staging)
    return report


def evaluate_model(name: str, rows: Rows) -> Report:
    model, marked = load_trained(name, rows.task), rows.for_test()
    test = marked.without(model.seen)
    if not test:
        raise UserError(f"{name} was trained on every one of these texts: score it on others")
    notes = [_test_note(test)]
    if len(marked) < len(rows):
        notes.append("Only the rows that the file's split column marks as test were used.")
    if len(test) < len(marked):
        notes.append(f"{len(marked) - len(test):,} rows were left out, because the model was trained on their texts.")
    if unknown := sorted(set(test.classes) - set(model.classes)):
        notes.append(f"The model has no class {', '.join(unknown)}, so those rows count as errors.")
    results = {name: [assess(model, test)]}
    return Report(f"{name}, scored for {rows.task}", notes, comparison(results), results)


def compare_models(models: Sequence[Recipe | str], splits: Sequence[Split], seed: int, searching: bool) -> Report:
    """Each model runs once on each split. Texts that a saved model has learnt from are no model's test rows."""
    task = splits[0].test.task
    saved = {model: load_trained(model, task) for model in models if isinstance(model, str)}
    seen = [key for model in saved.values() for key in model.seen]
    splits = [replace(parts, test=parts.test.without(seen)) for parts in splits]
    if not all(parts.test for parts in splits):
        raise UserError("a saved model was trained on all the test rows: give others with --test")
    for recipe in models:
        if isinstance(recipe, Recipe):
            family_of(recipe)  # a missing extra should show before any training
    results: dict[str, Runs] = {}
    for model in models:
        if isinstance(model, str):
            results[model] = [assess(saved[model], parts.test) for parts in splits]
        else:
            log.info("training %s", model.name)
            results[model.name] = [
                run(model, parts, seed + number, searching)[1] for number, parts in enumerate(splits)
            ]
    return Report(f"Models compared for {task}", _notes(splits[0]), comparison(results), results)


def _notes(parts: Split) -> list[str]:
    return [
        f"Training rows: {len(parts.train):,}. Validation rows: {len(parts.validation):,}. {_test_note(parts.test)}"
    ]


def _test_note(test: Rows) -> str:
    [(label, count)] = Counter(test.labels).most_common(1)
    caution = " So few rows say little: mind the intervals." if len(test) < FEW_TEST_ROWS else ""
    return f"Test rows: {len(test):,}, on which always answering {label} would score {count / len(test):.3f}.{caution}"
