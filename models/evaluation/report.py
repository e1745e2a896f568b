"""The one report: a page that needs no other file, with a table of models and a section for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2
import pandas as pd

from reviewpulse.errors import UserError
from reviewpulse.models.evaluation.charts import curves
from reviewpulse.models.evaluation.comparison import Runs, markdown

if TYPE_CHECKING:
    from reviewpulse.models.evaluation.themes import Theme

REPORT = "report.html"


@dataclass(frozen=True)
class Report:
    title: str
    notes: Sequence[str]
    table: pd.DataFrame
    results: Mapping[str, Runs]
    themes: Sequence[Theme] = ()

    def write(self, folder: Path) -> Path:
        path = folder / REPORT
        source = (files(__package__) / "report.html").read_text("utf-8")
        page = jinja2.Template(source, autoescape=True, trim_blocks=True).render(report=self, curves=curves)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path.write_text(page, "utf-8")
        except OSError as error:
            raise UserError(f"cannot write {path}: {error.strerror}") from None
        return path

    def __str__(self) -> str:
        return "\n".join([markdown(self.table), "", *self.notes])
