"""How another thread pauses or stops a rig."""

import time
from collections.abc import Callable

from cuberig.common.progress import Listener

_GLANCE_SECONDS = 0.05
_GLANCES_PER_CHECK = 20


class Control(Listener):
    """A running job asks these several times a second, on its own thread."""

    def should_pause(self) -> bool:
        """While this is true, the rig finishes the action in hand and starts no other."""
        return False

    def paused(self, at_rest: bool) -> None:
        """The rig has come to rest for a pause, or is going on again."""


def sit_out_pause(control: Control, check_link: Callable[[], object]) -> None:
    """Wait with the rig at rest, checking about once a second that the board is still there."""
    control.paused(True)
    glances = 0
    while control.should_pause():
        control.cancel.check()
        time.sleep(_GLANCE_SECONDS)
        glances += 1
        if glances % _GLANCES_PER_CHECK == 0:
            check_link()
    control.cancel.check()
    control.paused(False)
