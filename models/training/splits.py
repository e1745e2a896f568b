"""Training, validation and test rows that share no text, and resampling of the training rows alone."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.class_weight import compute_sample_weight

from reviewpulse.errors import UserError
from reviewpulse.models.training.rows import Rows

Balance = Literal["none", "weights", "over", "under"]
MIN_ROWS = 30
MIN_CLASS_ROWS = 5
VALIDATION_SHARE, TEST_SHARE = 0.1, 0.2


@dataclass(frozen=True)
class Split:
    train: Rows
    validation: Rows
    test: Rows


def check_trainable(rows: Rows) -> None:
    check_enough(rows)
    if len(rows.classes) < 2:
        raise UserError(f"every row is labelled {rows.classes[0]!r}: a model needs two classes or more")
    if rare := [f"{name!r} has {count}" for name, count in Counter(rows.labels).items() if count < MIN_CLASS_ROWS]:
        raise UserError(
            f"a class needs {MIN_CLASS_ROWS} different texts, but {', '.join(rare)}: add, merge or remove them"
        )


def check_enough(rows: Rows) -> None:
    if len(rows) < MIN_ROWS:
        raise UserError(f"too few rows: {len(rows)} different texts to train on, and it takes at least {MIN_ROWS}")


def split(
    rows: Rows,
    seed: int,
    validation: float = VALIDATION_SHARE,
    test: float = TEST_SHARE,
    test_rows: Rows | None = None,
    check: Callable[[Rows], None] = check_trainable,
) -> Split:
    """The test rows are those given, else those that the file marks, else a share of each class."""
    marked = [row for row in rows.rows if row.part == "test"]
    if test_rows is None and not marked:
        check(rows)
        rest, test_rows = cut(rows, test, seed)
    else:
        test_rows = test_rows or rows.having(marked)
        check(rest := rows.without(row.key for row in (*marked, *test_rows.rows)))
    train, validation_rows = cut(rest, validation / (1 - test), seed)
    if not validation_rows:
        raise UserError("too few rows in each class to set some aside for testing")
    return Split(train, validation_rows, test_rows)


def cut(rows: Rows, share: float, seed: int) -> tuple[Rows, Rows]:
    """The rest, and that share of each class. A class of one or two rows stays whole in the rest."""
    random, labels = np.random.default_rng(seed), np.array(rows.labels)
    chosen = np.zeros(len(rows), bool)
    for name in rows.classes:
        places = random.permutation(np.flatnonzero(labels == name))
        chosen[places[: max(round(len(places) * share), len(places) > 2)]] = True
    return rows.take(np.flatnonzero(~chosen)), rows.take(np.flatnonzero(chosen))


def folds(rows: Rows, count: int, seed: int) -> Iterator[Split]:
    """Each row is a test row once."""
    check_trainable(rows)
    if count > max(Counter(rows.labels).values()):
        raise UserError(f"too few rows for {count} folds")
    for rest, test in StratifiedKFold(count, shuffle=True, random_state=seed).split(rows.texts, rows.labels):
        yield Split(*cut(rows.take(rest), VALIDATION_SHARE, seed), rows.take(test))


def resampled(rows: Rows, balance: Balance, seed: int) -> NDArray[np.intp]:
    """The places of the rows to learn from: over-sampling repeats some, and under-sampling leaves some out."""
    places = np.arange(len(rows))
    if sampler := {"over": RandomOverSampler, "under": RandomUnderSampler}.get(balance):
        return np.ravel(sampler(random_state=seed).fit_resample(places[:, None], rows.labels)[0])
    return places


def row_weights(rows: Rows, balance: Balance) -> NDArray[Any]:
    """With class weights, every class counts as much as any other."""
    return np.asarray(compute_sample_weight("balanced" if balance == "weights" else None, rows.labels))
