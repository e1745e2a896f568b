"""Which teacher learns from which rows and reads which. All that they say is cached, by the text's hash."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import entr, expit, softmax

from reviewpulse.models.distil.corpus import COMPANIES, HEADS, SENTIMENT_APP, WRITTEN, Opinions, Recipe
from reviewpulse.models.distil.linear import linear_opinions

log = logging.getLogger(__name__)

RECIPES = {
    "en": Recipe("intfloat/e5-small-v2", 3, 1.2e-4, rounds=15, reads=150_000),
    "ar": Recipe("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 1, 1.2e-4, rounds=7, reads=130_000),
}
TRANSLATED_APP = "Tawakkalna"  # Arabic reviews of a government app, in English
SHARD_ROWS = 5000


def opinions(corpus: pd.DataFrame, language: str, cache: Path) -> list[Opinions]:
    """The linear teacher's logits and the transformer's, for the corpus's rows of this language."""
    rows = corpus[corpus.lang == language]
    cheap = linear(rows, cache / language / "linear")
    passes = _arabic_passes(corpus) if language == "ar" else _english_passes(rows, cheap)
    passes = passes[(passes > 0) & ~corpus.validation[passes.index]]
    recipe = RECIPES[language]
    folder = cache / language / Path(recipe.pretrained).name
    wanted = rows.text[_reading_order(rows, cheap)].head(recipe.reads)
    if len(unread := wanted[wanted.index.difference(_recall(folder).index, sort=False)]):
        _teach_and_read(recipe, corpus.loc[passes.index], passes, unread, folder)
    return [cheap, _by_head(_recall(folder).loc[wanted.index].reindex(rows.index))]


def _teach_and_read(
    recipe: Recipe, rows: pd.DataFrame, passes: pd.Series[float], texts: pd.Series[str], folder: Path
) -> None:
    from reviewpulse.models.distil.transformer import TransformerTeacher  # A full cache needs no PyTorch.

    teacher = TransformerTeacher(recipe, folder.with_suffix(".pt"))
    while teacher.rounds_done < recipe.rounds:
        teacher.train_round(rows, passes)
    read = teacher.reader()
    for start in range(0, len(texts), SHARD_ROWS):
        shard = texts.iloc[start : start + SHARD_ROWS]
        _remember(folder, shard.index, read(shard.tolist()))
        log.info("%s has read %d of %d texts", recipe.pretrained, start + len(shard), len(texts))


def linear(rows: pd.DataFrame, folder: Path) -> Opinions:
    if not rows.index.isin(_recall(folder).index).all():
        logits = linear_opinions(rows, ~rows.validation.to_numpy())
        _remember(folder, rows.index, np.hstack(list(logits.values())))
    return _by_head(_recall(folder).loc[rows.index])


def _english_passes(rows: pd.DataFrame, cheap: Opinions) -> pd.Series[float]:
    """Rows with an issue label, and those whose stars the linear teacher finds hard to tell."""
    margin = np.abs(cheap["polarity"][:, 0])
    hard = (rows.app == SENTIMENT_APP) & rows.polarity.notna() & (margin < 2.2)
    return pd.Series(np.maximum(1.4 * (rows.issue != ""), hard * np.where(margin < 1.2, 1.5, 1)), rows.index)


def _arabic_passes(corpus: pd.DataFrame) -> pd.Series[float]:
    arabic = corpus.lang == "ar"
    kinds = [corpus.app == WRITTEN, arabic & (corpus.app != COMPANIES), arabic, corpus.app == TRANSLATED_APP]
    return (corpus.issue != "") * pd.Series(np.select(kinds, [2, 3.3, 1.4, 1]), corpus.index)


def _reading_order(rows: pd.DataFrame, cheap: Opinions) -> pd.Index:
    """Validation rows that weigh the teachers, then the texts that the linear one doubts most for their length."""
    positive = expit(cheap["polarity"][:, 0])
    polarity_doubt = (entr(positive) + entr(1 - positive)) * np.where(rows.app == SENTIMENT_APP, 6, 1.5)
    issue_doubt = entr(softmax(cheap["issue"], axis=1)).sum(axis=1) * np.where(rows.app == TRANSLATED_APP, 2, 1)
    worth = (polarity_doubt + issue_doubt * (rows.issue == "")) / np.sqrt(rows.text.str.count(r"\s+").clip(12, 60))
    weighing = (rows.issue != "") | (rows.app == SENTIMENT_APP) | (rows.lang == "ar")
    return (
        pd.Series(np.where(rows.validation, np.where(weighing, np.inf, 0), worth), rows.index)
        .sort_values(ascending=False)
        .index
    )


def _remember(folder: Path, hashes: pd.Index, logits: np.ndarray) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / "partial"
    with partial.open("wb") as file:
        np.savez(file, hashes=hashes.to_numpy(str), logits=logits)
    partial.replace(folder / f"{len(list(folder.glob('*.npz'))):04}.npz")


def _recall(folder: Path) -> pd.DataFrame:
    shards = [pd.DataFrame(columns=range(sum(HEADS.values())), dtype=np.float32)]
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as shard:
            shards.append(pd.DataFrame(shard["logits"], shard["hashes"]))
    logits = pd.concat(shards)
    return logits[~logits.index.duplicated(keep="last")]


def _by_head(logits: pd.DataFrame) -> Opinions:
    return dict(zip(HEADS, np.hsplit(logits.to_numpy(np.float32), np.cumsum(list(HEADS.values()))), strict=False))
