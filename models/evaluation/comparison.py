"""Models side by side on the same rows, as a table."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from reviewpulse.models.evaluation.metrics import paired_p, sliced_f1
from reviewpulse.models.evaluation.outcome import Outcome

Runs = Sequence[Outcome]
"""One model's outcomes: one for each seed or fold."""

MEASURES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1", "roc_auc": "ROC-AUC"}


def comparison(results: Mapping[str, Runs]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Model": name}
        | {title: measured(runs, measure) for measure, title in MEASURES.items()}
        | ({"p": significance(runs, results.values())} if len(results) > 1 else {})
        | costs(runs[0])
        for name, runs in results.items()
    )


def measured(runs: Runs, measure: str) -> str:
    """One run's value and 95% interval, or the mean and standard deviation of several."""
    estimates = [getattr(run.scores, measure) for run in runs]
    if None in estimates:
        return ""
    values = [estimate.value for estimate in estimates]
    return str(estimates[0]) if len(runs) == 1 else f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}"


def significance(second: Runs, results: Iterable[Runs]) -> str:
    """A paired t-test of F1 against the first result on the same test: over runs, else over ten slices of rows."""
    first = next(runs for runs in results if runs[0].truth == second[0].truth)
    if first is second:
        return ""
    if len(first) == len(second) > 1:
        pairs = [[run.scores.f1.value for run in runs] for runs in (first, second)]
    else:
        pairs = [
            sliced_f1(run.truth, np.array(run.probabilities), run.classes, run.scores.average)
            for run in (first[0], second[0])
        ]
    p = paired_p(*pairs)
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def costs(run: Outcome) -> dict[str, str]:
    return {
        "MB": f"{run.size / 1e6:.1f}",
        "Parameters": f"{run.parameters:,}" if run.parameters else "",
        "Reviews/s": f"{float(f'{run.reviews_a_second:.2g}'):,.0f}",
        "ms alone": f"{run.latency * 1000:.2f}",
        "Training s": f"{run.training_seconds:.0f}" if run.training_rows else "",
    }


def markdown(table: pd.DataFrame) -> str:
    """Aligned, so that it reads in a terminal too."""
    lines = [list(table.columns), *table.fillna("").to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths, strict=True))} |" for line in lines)
