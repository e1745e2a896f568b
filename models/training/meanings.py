"""What a file's labels mean: sentiments, stars, or the names of issue classes."""

import re
from collections import Counter
from collections.abc import Iterable

from reviewpulse.errors import UserError
from reviewpulse.labels import ISSUES, NEGATIVE, NEUTRAL, POSITIVE, SENTIMENTS
from reviewpulse.models.folder import Task
from reviewpulse.models.text import fold

MAX_CLASSES = 50
MAX_CLASS_NAME = 60

_SENTIMENTS = {name[:letters]: name for name in SENTIMENTS for letters in (3, None)}
_SIGNS = ({"0": NEGATIVE, "1": POSITIVE}, {"-1": NEGATIVE, "0": NEUTRAL, "1": POSITIVE})
_STARS = re.compile(r"([1-5](?:\.[05]0*)?)(?: ?stars?)?")


def meanings(labels: Counter[str], task: Task | None) -> tuple[Task, dict[str, str]]:
    """The task, unless it is given, and each label's class. Labels that could be of either task are refused."""
    sentiments = {label: _sentiment(fold(label)) for label in labels}
    strays = [label for label, sentiment in sentiments.items() if not sentiment]
    if not strays and task != "issue":
        return "sentiment", sentiments
    signs = next((signs for signs in _SIGNS if set(labels) <= set(signs)), None)
    if signs and task == "sentiment":
        return task, signs
    if signs and not task:
        raise UserError(f"the labels {_listed(labels)} could mean anything: add --task sentiment or --task issue")
    mostly_sentiments = sum(labels[label] for label in strays) < labels.total() / 2
    if task == "sentiment" or (mostly_sentiments and not task):
        raise UserError(
            f"these labels are neither sentiments nor stars: {_listed(strays)}. "
            "Mend those rows, or add --task issue if all the labels are class names"
        )
    return "issue", _class_names(labels)


def _sentiment(label: str) -> str:
    if stars := _STARS.fullmatch(label):
        return NEGATIVE if float(stars[1]) < 3 else POSITIVE if float(stars[1]) > 3 else NEUTRAL
    return _SENTIMENTS.get(label, "")


def _class_names(labels: Counter[str]) -> dict[str, str]:
    """Labels that differ only in case or spacing are one class, spelt as the shipped model or most rows spell it."""
    spellings = {
        fold(label): "".join(filter(str.isprintable, " ".join(label.split())))
        for label, _ in reversed(labels.most_common())
    }
    if len(spellings) > MAX_CLASSES or not all(0 < len(name) <= MAX_CLASS_NAME for name in spellings.values()):
        raise UserError(
            f"the labels are not class names ({MAX_CLASSES} at most, of up to {MAX_CLASS_NAME} characters): "
            f"there are {len(spellings)}, such as {_listed(labels)}. Name the labels' column with --label-column"
        )
    spellings |= {name: issue for issue in ISSUES for name in (issue, issue.replace("_", " "))}
    return {label: spellings[fold(label)] for label in labels}


def _listed(labels: Iterable[str]) -> str:
    return ", ".join([repr(label[:30]) for label in labels][:5])
