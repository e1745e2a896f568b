import numpy as np

from reviewpulse.trends.usual import daily_rhythm


def test_a_first_day_that_starts_in_the_evening_does_not_set_the_rhythm():
    hourly = np.full(5 * 24, 4.0)
    hourly[:20] = 0
    assert np.allclose(daily_rhythm(hourly), 1 / 24)
