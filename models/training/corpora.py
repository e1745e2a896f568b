"""NLTK's data: stop words, WordNet and VADER's lexicon. Only the papers' own text steps need it."""

import asyncio
import logging
import tarfile
import tempfile
from pathlib import Path

import nltk
import platformdirs
import rattler
import requests
from rattler.exceptions import GatewayError

from reviewpulse.errors import UserError

log = logging.getLogger(__name__)

WANTED = ("corpora/stopwords", "corpora/wordnet", "sentiment/vader_lexicon")


def has_nltk_data() -> bool:
    if str(_folder()) not in nltk.data.path:
        nltk.data.path.append(str(_folder()))
    return all(map(_installed, WANTED))


def find_nltk_data() -> None:
    """Uses the copy that NLTK finds, else takes the wanted parts of conda-forge's package, once."""
    if has_nltk_data():
        return
    folder = _folder()
    log.warning("Fetching NLTK's data from conda-forge, once: it reads 500 MB and keeps 40.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=folder.parent) as partial:
            _download(Path(partial, "nltk_data"))
            if not has_nltk_data():  # another command may have fetched it meanwhile
                Path(partial, "nltk_data").rename(folder)
    except (OSError, tarfile.TarError, GatewayError) as error:
        names = " ".join(Path(name).name for name in WANTED)
        raise UserError(f"could not fetch NLTK's data ({error}). Try: python -m nltk.downloader {names}") from error


def _folder() -> Path:
    return platformdirs.user_cache_path("reviewpulse") / "nltk_data"


def _installed(name: str) -> bool:
    return any(Path(root, name + suffix).exists() for root in nltk.data.path for suffix in ("", ".zip"))


def _download(folder: Path) -> None:
    [records] = asyncio.run(rattler.Gateway().query(["conda-forge"], ["linux-64"], ["nltk_data==2022.05.27"], False))
    with requests.get(str(records[0].url), stream=True, timeout=60) as response:
        response.raise_for_status()
        with tarfile.open(fileobj=response.raw, mode="r|bz2") as archive:
            for member in archive:
                name = member.name.partition("nltk_data/")[2]
                if member.isfile() and name.startswith(tuple(part + end for part in WANTED for end in "/.")):
                    archive.extract(member.replace(name=name), folder, filter="data")
