"""What every page of one server draws from."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from redis import RedisError

from reviewpulse.errors import UserError
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.store.health import WorkerReport
from reviewpulse.trends.words import stems

if TYPE_CHECKING:
    from reviewpulse.models.serving import Classifier


class Site:
    def __init__(self, settings: Settings, store: Store, models: Sequence[str] = ()) -> None:
        self.settings, self.store, self._models = settings, store, tuple(models)

    def classifier(self) -> Classifier:
        """The models that this command was given, else those that a running worker serves, else the shipped one."""
        workers = self.workers()
        choices = self._models or next((tuple(worker.models) for worker in workers), ())
        return _classifier(choices, frozenset(worker.model for worker in workers))

    def workers(self) -> list[WorkerReport]:
        """None while Redis is down: a model needs no store."""
        with suppress(RedisError):
            return self.store.health.workers()
        return []

    def warm_up(self) -> None:
        """Pays for NLTK's import and the model before a page needs them."""
        stems("warm")
        with suppress(UserError):  # the page that needs the model says what is wrong
            self.classifier()


@lru_cache(maxsize=1)
def _classifier(choices: tuple[str, ...], live: frozenset[str]) -> Classifier:
    """Loaded again when the live models' names change, as they do when a folder is trained anew."""
    from reviewpulse.models.serving import Classifier

    return Classifier(choices)
