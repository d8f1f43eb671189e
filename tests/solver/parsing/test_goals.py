import pytest

from cuberig.common.errors import InputError
from cuberig.solver.parsing.goals import read_goal


def test_a_bad_state_is_blamed_on_the_goal_in_every_wording():
    with pytest.raises(InputError) as caught:
        read_goal("U" * 55)
    error = caught.value
    assert error.code == "sticker-count"
    assert all("goal" in text for text in (error.cause, str(error), error.worded({})))
