"""The training text and all that is known about it, as one table. Test rows never enter it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from reviewpulse.errors import UserError
from reviewpulse.labels import ISSUES, NEGATIVE, POSITIVE, SENTIMENTS
from reviewpulse.models.text import split_words

MODEL_LABELS = Path(__file__).with_name("model_labels.csv")
WRITTEN_REVIEWS = Path(__file__).with_name("written_reviews.csv")
COMPANIES, WRITTEN, REMIX = "arabic-companies", "written", "remix"  # in place of an app
UNSEEN_APP = "Dropbox"  # kept from every teacher and from the student, to measure the model on a new app
SENTIMENT_APP = "Spotify"  # its reviews are long and often mixed, so they teach the most about polarity
VALIDATION_DIGIT = "0"  # one hash in sixteen ends in it

# What a teacher says of a text, side by side in one row. `mentions` is the main class and the further ones.
HEADS = {"polarity": 1, "sentiment": len(SENTIMENTS), "issue": len(ISSUES), "mentions": len(ISSUES)}
EXCLUSIVE_HEADS = ("sentiment", "issue")
Opinions = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Recipe:
    """How a transformer becomes a teacher."""

    pretrained: str
    frozen_layers: int
    learning_rate: float
    rounds: int
    reads: int  # texts that it then labels


def read_table(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise UserError(f"{path} is missing; docs/model.md lists the files that the shipped model learns from")
    return pd.read_csv(path, keep_default_na=False, dtype={"hash": str})


def text_hashes(texts: pd.Series[str]) -> pd.Index:
    return pd.Index([xxh3_64_hexdigest(text.encode()) for text in texts.tolist()], name="hash")


def load_corpus(data: Path, split: str = "train") -> pd.DataFrame:
    """One row a text, by hash: app, lang, text, stars, polarity, sentiment, issue, also and validation."""
    apps, companies, issues = (
        read_table(data / "training" / f"{name}.csv.gz").query(f"split == '{split}'")
        for name in ("app_reviews", "arabic_companies", "issues")
    )
    apps["polarity"] = apps.stars.map({1: 0, 2: 0, 4: 1, 5: 1})
    companies["polarity"] = companies.pop("sentiment").map({NEGATIVE: 0, POSITIVE: 1})
    sources = [apps, companies.assign(app=COMPANIES, lang="ar"), issues]
    if split == "train":
        sources.append(read_table(WRITTEN_REVIEWS).assign(app=WRITTEN))
    rows = pd.concat(source.set_index(text_hashes(source.text)) for source in sources)
    corpus = rows.groupby(level=0, sort=False).first()
    corpus = corpus.combine_first(read_table(MODEL_LABELS).set_index("hash")).dropna(subset="text")
    corpus["validation"] = corpus.index.str.endswith(VALIDATION_DIGIT)
    return corpus.fillna({"sentiment": "", "issue": "", "also": ""})


def with_words(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(words=pd.Series(split_words(rows.text.tolist()), rows.index))


def known_labels(rows: pd.DataFrame) -> Opinions:
    """The rows' own labels in the shape of a teacher's opinions, and NaN where a row has none."""
    issue = _one_hot(rows.issue, ISSUES)
    also = rows.also.str.get_dummies(" ").reindex(columns=ISSUES, fill_value=0).to_numpy(np.float32)
    return {
        "polarity": rows[["polarity"]].to_numpy(np.float32),
        "sentiment": _one_hot(rows.sentiment, SENTIMENTS),
        "issue": issue,
        "mentions": np.maximum(issue, also),
    }


def _one_hot(labels: pd.Series[str], classes: tuple[str, ...]) -> NDArray[np.float32]:
    hot = labels.to_numpy(str)[:, None] == np.array(classes)
    return np.asarray(np.where(hot.any(axis=1, keepdims=True), hot, np.nan), np.float32)
