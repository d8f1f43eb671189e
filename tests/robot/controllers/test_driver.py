"""What `SequentialDriver` does for a controller that the host has to time."""

import pytest

from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.controllers.driver import RigListener, SequentialDriver
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.cube import Cube
from cuberig.solver.parsing.notation import parse_moves
from tests.support import refused

# Its servos have a speed, so most of an action's time is travel.
RIG = load_rig("popsicle")
PLAN = Planner(RIG).plan(Cube(), parse_moves("R U2 F'"))


class Stopwatch(SequentialDriver):
    """Counts the time that it would wait."""

    def __init__(self, waits_for_travel=True):
        super().__init__(RigListener(), lambda: self.now)
        self.now, self.waits_for_travel = 0.0, waits_for_travel

    def start(self, joints):
        self.joints = joints

    def make(self, action):
        for segment, travel in self.timed(action, self.joints):
            self.listener.cancel.check()
            self.now += travel * self.waits_for_travel + segment.settle_ms / 1000

    def halt(self):
        return "Frozen."

    def release(self):
        pass


def homed(driver):
    driver.start(RIG.joints)
    driver.perform([RIG.homing()], lambda *_: None)
    return driver


def test_timed_segments_add_up_to_the_plan():
    seconds = homed(Stopwatch()).perform(PLAN.actions, lambda *_: None)
    assert seconds == pytest.approx(PLAN.seconds, abs=0.001)


def test_an_action_that_is_not_waited_for_is_not_done():
    with refused("too-soon") as caught:
        homed(Stopwatch(waits_for_travel=False)).perform(PLAN.actions, lambda *_: None)
    assert caught.value.started == caught.value.done + 1


def test_a_stop_in_mid_action_halts_the_controller():
    driver = homed(Stopwatch())
    with refused("stopped", "Frozen") as caught:
        driver.perform(PLAN.actions, lambda _, sent: sent == 2 and driver.listener.cancel.cancel())
    assert (caught.value.done, caught.value.started) == (1, 2)
