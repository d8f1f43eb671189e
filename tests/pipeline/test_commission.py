import pytest

from cuberig.pipeline.commission import slowed, try_a_turn
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import load_rig, shipped_rigs
from cuberig.robot.motion import Servo
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.moves import turn
from tests.support import refused


@pytest.mark.parametrize("name", shipped_rigs())
def test_the_test_turn_is_the_one_that_is_asked_about_and_is_undone(name):
    cube = Cube.solved((rig := load_rig(name)).shape)
    bench, asked = SimBench(rig, cube=cube), []

    def saw(question):
        names = [f" {cube.colour_of(f)} centre" if rig.size == 3 else f" {f.word} " for f in FACES]
        [face] = [face for face in FACES if names[face.number] in question]
        asked.append(bench.mechanism.holds(cube.apply([turn(face, 1)])))
        return True

    try_a_turn(bench, JobListener(), saw)
    assert (asked, bench.mechanism.is_solved) == ([True], True)


@pytest.mark.parametrize("name", shipped_rigs())
def test_every_motor_is_slowed_to_about_a_second_for_a_quarter_turn(name):
    rig = load_rig(name)
    for joint, slow in zip(rig.joints, slowed(rig).joints, strict=True):
        quarter = 800 if isinstance(joint.motor, Servo) else joint.steps_per_quarter
        assert slow.motor.seconds(quarter) >= 1
        assert slow._replace(motor=None) == joint._replace(motor=None)


def test_a_turn_that_went_wrong_is_not_followed_by_another():
    bench = SimBench(load_rig("six-stepper"), cube=Cube())
    with refused("bad-turn"):
        try_a_turn(bench, JobListener(), lambda _: False)
    assert any(bench.mechanism.holds(Cube().apply([turn(face, 1)])) for face in FACES)
