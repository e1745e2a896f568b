"""What every page of one server draws from."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from redis import RedisError

from reviewpulse.errors import UserError
from reviewpulse.settings import Settings
from reviewpulse.store import Store
from reviewpulse.trends.words import stems

if TYPE_CHECKING:
    from reviewpulse.models.serving import Classifier


class Site:
    def __init__(self, settings: Settings, store: Store, models: Sequence[str] = ()) -> None:
        self.settings, self.store, self._models = settings, store, tuple(models)

    def classifier(self) -> "Classifier":
        """The models that this command was given, else those that a running worker serves, else the shipped one."""
        choices = self._models
        with suppress(RedisError):
            choices = choices or next((tuple(worker.models) for worker in self.store.health.workers()), ())
        return _classifier(choices)

    def warm_up(self) -> None:
        """Pays for NLTK's import and the model before a page needs them."""
        stems("warm")
        with suppress(UserError):  # the page that needs the model says what is wrong
            self.classifier()


@lru_cache(maxsize=1)
def _classifier(choices: tuple[str, ...]) -> "Classifier":
    from reviewpulse.models.serving import Classifier

    return Classifier(choices)
