"""Time on a simulated port, as a controller's driver and twin see it."""

import pytest

from cuberig.robot.controllers.transport import LineTransport
from cuberig.robot.sim.faults import Faults
from cuberig.robot.sim.port import SimDevice, SimPort
from tests.support import refused


class Timer(SimDevice):
    """Replies half a second after a command, and leaves its clock to the port."""

    due = None

    def receive(self, data):
        if data:
            self.due = self.now + 0.5

    def reset(self):
        self.due = None

    def run_until(self, end):
        if self.due is not None and end >= self.due:
            self.due = None
            self.output += b"DONE\n"


def connect(**faults):
    port = SimPort(Timer(), faults=Faults(**faults))
    return LineTransport(port, clock=lambda: port.device.now, sleep=port.sleep)


def test_time_passes_for_a_twin_that_never_sets_its_clock():
    transport = connect()
    transport.write(b"GO\n")
    assert next(transport.lines(2)) == b"DONE"
    assert transport.clock() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("seconds", [0, 0.005, 0.1, 0.25, 0.8])
def test_a_wait_takes_the_time_that_was_asked(seconds):
    transport = connect()
    transport.wait(seconds)
    assert transport.clock() == pytest.approx(seconds)


def test_a_reply_that_comes_during_a_wait_is_kept():
    transport = connect()
    transport.write(b"GO\n")
    transport.wait(1)
    assert transport.drain() == [b"DONE"]


def test_a_wait_in_which_the_cable_is_pulled_is_not_completed():
    with refused("link-lost"):
        connect(unplug=0.23).wait(0.25)
