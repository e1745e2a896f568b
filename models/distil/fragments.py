"""Parts of reviews, unlabelled, for the teachers to read. A part shows the student what its few words mean."""

import numpy as np
import pandas as pd

from reviewpulse.models.distil.corpus import COMPANIES, FRAGMENT, SENTIMENT_APP, WRITTEN, text_hashes

CLAUSES = 45_000


def with_fragments(corpus: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    whole = corpus[~corpus.validation & (corpus.app != WRITTEN)]
    stretches = _stretches(whole[whole.lang == "ar"], random)
    clauses = _clauses(whole[whole.app == SENTIMENT_APP], random)
    fragments = pd.concat([pd.DataFrame({"text": stretches, "lang": "ar"}), pd.DataFrame({"text": clauses, "lang": "en"})])
    fragments = fragments.assign(app=FRAGMENT, validation=False, sentiment="", issue="", also="")
    joined = pd.concat([corpus, fragments.set_index(text_hashes(fragments.text))])
    return joined[~joined.index.duplicated()]


def _stretches(rows: pd.DataFrame, random: np.random.Generator) -> list[str]:
    """Arabic reviews seldom have punctuation to cut at. Those of apps are scarce, so each gives several."""
    texts = []
    for text, app in zip(rows.text, rows.app, strict=True):
        words = text.split()
        for _ in range(min(len(words) // 16, 1) if app == COMPANIES else min(len(words) // 5, 6)):
            length = random.integers(3, min(len(words) * 3 // 4, 24) + 1)
            start = random.integers(len(words) - length + 1)
            texts.append(" ".join(words[start : start + length]))
    return texts


def _clauses(rows: pd.DataFrame, random: np.random.Generator) -> list[str]:
    clauses = rows.text.str.split(r"(?<=[.!?,])\s+|\n", regex=True).explode().astype(str).str.strip(" ,")
    short = clauses[clauses.str.count(" ").between(1, 15)].drop_duplicates()
    return short.sample(frac=1, random_state=random).head(CLAUSES).tolist()
