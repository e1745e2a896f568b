"""A review's words, numbers and marks, before any paper's own steps."""

import re
from functools import lru_cache

from reviewpulse.models.text import fold

_NOISE = re.compile(r"</?[a-z][^<>]{0,200}>|&\w{2,6};|https?://\S+|www\.\S+")
_HANDLES = re.compile(r"[@#]\w+")
_WORD = re.compile(r"[^\W\d_]+(?:'t+\b)?|\d+|[^\w\s']")
_REPEATS = re.compile(r"(\D)\1+")
_VERBS = ("do", "does", "did", "is", "are", "was", "were", "has", "have", "had", "could", "would", "should")
_IRREGULAR = {"cant": "can", "can't": "can", "canot": "can", "wont": "will", "won't": "will", "ain't": "is"}
_NEGATED = {verb + end: verb for verb in _VERBS for end in ("nt", "n't")} | _IRREGULAR


def words_of(text: str, drop_handles: bool = False) -> list[str]:
    """Folded, without HTML and addresses, and with "can't" as "can", "not"."""
    text = _NOISE.sub(" ", fold(text))
    words = []
    for word in _WORD.findall(_HANDLES.sub(" ", text) if drop_handles else text):
        if verb := _NEGATED.get(squeeze(word)):
            words += [verb, "not"]
        else:
            words.append(word)
    return words


@lru_cache(maxsize=1 << 16)
def squeeze(word: str) -> str:
    """One spelling for "good" and "goooood"."""
    return _REPEATS.sub(r"\1", word)
