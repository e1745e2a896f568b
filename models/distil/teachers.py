"""What the teachers learn from, and what they say of every text. That is cached, by the text's hash."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reviewpulse.models.distil.corpus import COMPANIES, HEADS, SENTIMENT_APP, Opinions, Recipe
from reviewpulse.models.distil.linear import linear_opinions

log = logging.getLogger(__name__)

SHARD_ROWS = 50_000


def linear(texts: pd.DataFrame, cache: Path) -> Opinions:
    folder = cache / "linear"
    for _, rows in texts.groupby("lang"):
        if not rows.index.isin(_recall(folder).index).all():
            logits = linear_opinions(rows, ~rows.validation.to_numpy())
            _remember(folder, rows.index, np.hstack(list(logits.values())))
    return _by_head(_recall(folder).loc[texts.index])


def transformer(texts: pd.DataFrame, recipe: Recipe, cache: Path) -> Opinions:
    """One teacher for both languages, so that English labels teach Arabic too."""
    folders = [cache / Path(recipe.pretrained).name / f"run-{seed}" for seed in range(recipe.runs)]
    for seed, folder in enumerate(folders):
        unread = texts.text[texts.index.difference(_recall(folder).index, sort=False)]
        if unread.empty:
            continue
        from reviewpulse.models.distil.transformer import TransformerTeacher  # A full cache needs no PyTorch.

        log.info("%s, run %d of %d", recipe.pretrained, seed + 1, recipe.runs)
        folder.mkdir(parents=True, exist_ok=True)
        teacher = TransformerTeacher(recipe, seed)
        rows = texts[~texts.validation & ((texts.issue != "") | texts.polarity.notna())]
        teacher.learn(rows, _passes(rows), folder / "checkpoint.pt")
        for start in range(0, len(unread), SHARD_ROWS):
            shard = unread.iloc[start : start + SHARD_ROWS]
            _remember(folder, shard.index, teacher.read(shard.tolist()))
            log.info("it has read %d of %d texts", start + len(shard), len(unread))
    return _by_head(
        pd.concat(_recall(folder).loc[texts.index] for folder in folders).groupby(level=0, sort=False).mean()
    )


def _passes(rows: pd.DataFrame) -> NDArray[np.float64]:
    """How often a row is seen: most where labels are richest or scarcest."""
    arabic = rows.lang == "ar"
    kinds = [arabic & (rows.app != COMPANIES), rows.issue != "", rows.app == SENTIMENT_APP, arabic]
    return np.select(kinds, [3.5, 2.5, 1.5, 1], 0.25)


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
