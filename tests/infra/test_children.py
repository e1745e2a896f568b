import pytest

from reviewpulse.errors import UserError
from reviewpulse.infra.children import Children
from reviewpulse.infra.home import Home
from tests.pipeline import eventually


@pytest.mark.parametrize("ending", ["exit 1", "kill -s USR1 $$", "kill -s KILL $$"])
def test_a_child_that_keeps_dying_is_given_up(ending):
    with Children() as children:
        child = children.start("worker", ["sh", "-c", ending])
        eventually(lambda: child.hopeless)
        with pytest.raises(UserError, match="the worker keeps stopping"):
            children.check()


def test_a_home_that_was_copied_without_its_modes_is_closed_again(tmp_path):
    (tmp_path / "stack").mkdir(mode=0o755)
    assert Home(tmp_path).private.stat().st_mode & 0o077 == 0
