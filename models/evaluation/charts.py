"""A report's pictures, as PNG data addresses, so that the report is one file."""

import base64
import io

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator
from sklearn.metrics import precision_recall_curve, roc_curve

from reviewpulse.models.evaluation.outcome import Outcome

# Class names and words come from the user's file: a dollar sign in one is no formula.
matplotlib.rcParams.update({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False})
matplotlib.rcParams["axes.prop_cycle"] = (
    cycler(linestyle=["-", "--", ":"]) * matplotlib.rcParamsDefault["axes.prop_cycle"]
)


def curves(outcome: Outcome) -> str:
    """ROC and precision-recall for each class against the rest, and the training curves if there are any."""
    panels = 4 if outcome.history else 2
    figure = Figure(figsize=(3.6 * panels, 3.4))
    figure.subplots_adjust(left=0.2 / panels, right=0.99, bottom=0.15, top=0.9, wspace=0.3)
    roc, recall, *training = figure.subplots(1, panels)
    truth = np.array(outcome.truth)
    for name, probabilities in zip(outcome.classes, np.array(outcome.probabilities).T, strict=True):
        if 0 < (inside := truth == name).sum() < len(truth):
            roc.plot(*roc_curve(inside, probabilities)[:2], label=f" {name}")
            recall.plot(*precision_recall_curve(inside, probabilities)[1::-1], drawstyle="steps-post")
    roc.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
    recall.set(title="Precision and recall", xlabel="recall", ylabel="precision", ylim=(0, 1.05))
    if roc.lines:
        roc.legend(fontsize=8, loc="lower right", frameon=False)
    for axes, measure in zip(training, ("loss", "accuracy"), strict=False):
        _training_curve(axes, outcome.history, measure)
    return picture(figure)


def _training_curve(axes: Axes, history: dict[str, list[float]], measure: str) -> None:
    for key, label in ((measure, "training"), (f"val_{measure}", "validation")):
        values = history.get(key, [])
        axes.plot(range(1, len(values) + 1), values, marker="o", markersize=3, label=label)
    axes.set(title=measure.capitalize(), xlabel="epoch")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(fontsize=8, frameon=False)


def picture(figure: Figure) -> str:
    figure.savefig(content := io.BytesIO(), format="png", dpi=100)
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()
