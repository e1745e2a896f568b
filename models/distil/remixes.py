"""Unlabelled texts cut and joined from reviews. The teachers' view of them shows the student what each word adds."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from reviewpulse.models.distil.corpus import COMPANIES, REMIX, SENTIMENT_APP, text_hashes

CLAUSES = 45_000
REMIXES_A_REVIEW = 5
ARABIC_APP_WEIGHT = 6  # against a company's review: those of apps are scarce
STRETCH_WORDS = 24
SWAPPED = 0.15  # of the words, in half of the texts


def with_remixes(corpus: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """English has reviews enough, so it gets only their clauses."""
    whole = corpus[~corpus.validation]
    arabic = whole[whole.lang == "ar"]
    weights = np.where(arabic.app == COMPANIES, 1, ARABIC_APP_WEIGHT)
    made = {
        "ar": list(_remix([text.split() for text in arabic.text], weights, REMIXES_A_REVIEW * len(arabic), random)),
        "en": _clauses(whole[whole.app == SENTIMENT_APP], random),
    }
    rows = pd.concat(pd.DataFrame({"text": texts, "lang": language}) for language, texts in made.items())
    rows = rows.assign(app=REMIX, validation=False, sentiment="", issue="", also="")
    joined = pd.concat([corpus, rows.set_index(text_hashes(rows.text))])
    return joined[~joined.index.duplicated()]


def _clauses(rows: pd.DataFrame, random: np.random.Generator) -> list[str]:
    clauses = rows.text.str.split(r"(?<=[.!?,])\s+|\n", regex=True).explode().astype(str).str.strip(" ,")
    short = clauses[clauses.str.count(" ").between(1, 15)].drop_duplicates()
    return short.sample(frac=1, random_state=random).head(CLAUSES).tolist()


def _remix(reviews: list[list[str]], weights: np.ndarray, count: int, random: np.random.Generator) -> Iterator[str]:
    """A stretch of one review or of two, in which other words, often rare ones, may stand in."""
    counts = Counter(chain.from_iterable(reviews))
    spellings, chances = list(counts), np.sqrt(list(counts.values()))
    spare = iter(random.choice(len(spellings), count * STRETCH_WORDS, p=chances / chances.sum()))
    for pair in random.choice(len(reviews), (count, 2), p=weights / weights.sum()):
        words = [word for review in pair[: random.integers(1, 3)] for word in _stretch(reviews[review], random)]
        swapped = random.random(len(words)) < SWAPPED * random.integers(2)
        yield " ".join(spellings[next(spare)] if swap else word for word, swap in zip(words, swapped, strict=True))


def _stretch(words: list[str], random: np.random.Generator) -> list[str]:
    length = min(len(words), int(random.integers(2, STRETCH_WORDS + 1)))
    start = random.integers(len(words) - length + 1)
    return words[start : start + length]
