"""An alert's rising phrases and quotes. A passing process finds them: NLTK would double a worker's memory."""

import logging
import subprocess
import sys

import msgspec

from reviewpulse.store import Store
from reviewpulse.store.alerts import complaints
from reviewpulse.trends.alert import Alert
from reviewpulse.trends.phrases import rising_phrases
from reviewpulse.trends.quotes import typical_quotes

PHRASES = 5
PATIENCE_SECONDS = 30  # within the delivery log's lease

log = logging.getLogger(__name__)


class Excerpts(msgspec.Struct, frozen=True):
    phrases: list[str] = []
    quotes: list[str] = []


def excerpts_of(store: Store, alert: Alert) -> Excerpts:
    """Empty if they cannot be had: the alert itself must still go out."""
    texts = [[review.text for review in side if review.text] for side in complaints(store, alert)]
    if not texts[0]:
        return Excerpts()
    command = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
    try:
        found = subprocess.check_output(  # in a session of its own, so that Ctrl-C lets it finish
            command, input=msgspec.json.encode(texts), timeout=PATIENCE_SECONDS, start_new_session=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        log.warning("an alert goes out without its quotes: %s", error)
        return Excerpts()
    return msgspec.json.decode(found, type=Excerpts)


def main() -> None:
    # NLTK imports these if it can, which takes seconds. Its stemmers and tokenisers need none of them.
    sys.modules.update(dict.fromkeys(("scipy", "sklearn")))  # type: ignore[arg-type]
    texts, before = msgspec.json.decode(sys.stdin.buffer.read())
    phrases = [phrase.text for phrase in rising_phrases(texts, before, PHRASES)]
    sys.stdout.buffer.write(msgspec.json.encode(Excerpts(phrases, [texts[row] for row in typical_quotes(texts)])))
