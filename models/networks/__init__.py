"""Serves a paper's network from its folder, with neither the `train` extra nor NLTK's data."""

from pathlib import Path

HAJJ = Path(__file__).parent / "hajj"
