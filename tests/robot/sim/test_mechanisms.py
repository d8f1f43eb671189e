"""The simulator must fail a wrong plan, or passing a right one would mean nothing."""

from dataclasses import replace
from math import ceil, floor

import pytest

from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import load_rig, parse_rig, rig_text, shipped_rigs
from cuberig.robot.mechanisms.grippers import jaw_name as jaw
from cuberig.robot.mechanisms.grippers import wrist_name as wrist
from cuberig.robot.motion import Action, Segment
from cuberig.robot.planning.planner import Planner
from cuberig.robot.sim.build import build_mechanism
from cuberig.solver.parsing.notation import parse_moves
from tests.support import edited_rig, loaded, plan_for, refused, scrambled, seeded_cube

CUBE = scrambled("R U F' L2 D B")


pytestmark = pytest.mark.usefixtures("first_answer")


def mechanism_after(plan, rig, built_as=None):
    bench = SimBench(rig, cube=CUBE)
    bench.mechanism = build_mechanism(built_as or rig, CUBE)
    with loaded(bench) as session:
        session.carry_out(plan)
    return bench.mechanism


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped_rigs())
def test_a_right_plan_solves_in_the_time_planned(name):
    planner = Planner(rig := load_rig(name))
    cube = seeded_cube(2, rig.shape)
    plan, bench = plan_for(cube, planner), SimBench(rig, cube=cube)
    with loaded(bench) as session:
        assert session.carry_out(plan) == pytest.approx(plan.seconds, rel=0.01)
    assert bench.mechanism.is_solved


def reversed_motor(action):
    """The same action by name and by its claimed moves, with one motor sent the other way."""
    segments = []
    for targets, settle in action.segments:
        mirrored = [
            (j, 3000 - n if j == "holder" else -n if "motors" in j else n) for j, n in targets[:1]
        ]
        segments.append(Segment((*mirrored, *targets[1:]), settle))
    return action._replace(segments=tuple(segments))


@pytest.mark.parametrize("name", ["cubotino", "six-stepper"])
def test_one_wrong_direction_fails(name):
    rig = load_rig(name)
    plan = plan_for(CUBE, Planner(rig))
    assert mechanism_after(plan, rig).is_solved
    # A quarter turn that, on the flip rig, leaves the centre and so can go either way.
    number, action = next(
        (number, action)
        for number, action in enumerate(plan.actions)
        if action.moves[0].layer in "URFDLB"
        and action.moves[0].quarters != 2
        and getattr(action.pose, "holder", True)
    )
    actions = (*plan.actions[:number], reversed_motor(action), *plan.actions[number + 1 :])
    assert not mechanism_after(replace(plan, actions=actions), rig).is_solved


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("six-stepper", [('62, clockwise = "high"', '62, clockwise = "low"')]),
        ("six-stepper", [('enabled = "low"', 'enabled = "high"')]),
        ("six-stepper", [("step_pin = 46", "step_pin = 47")]),
        (
            "cubotino",
            [
                ("anticlockwise_us = 600", "anticlockwise_us = 2400"),
                ("\nclockwise_us = 2400", "\nclockwise_us = 600"),
            ],
        ),
    ],
)
def test_a_rig_file_that_differs_from_the_build_fails(name, edits):
    wrong = edited_rig(name, *edits)
    plan = plan_for(CUBE, Planner(wrong))
    assert mechanism_after(plan, wrong).is_solved
    assert not mechanism_after(plan, wrong, built_as=load_rig(name)).is_solved


TURNTABLE = """[turntable]
step_pin = 2
dir_pin = 5
steps_per_revolution = 600
start_steps_per_second = 150
top_steps_per_second = 250
overshoot_steps = 10

[seconds]
open_closed = 0.1
open_flip = 0.1
closed_flip = 0.1
"""


def test_an_unlimited_turntable_solves_and_never_winds_back():
    rig = parse_rig(rig_text("popsicle").partition("[holder]")[0] + TURNTABLE, "turntable")
    assert mechanism_after(plan_for(CUBE, Planner(rig)), rig).is_solved
    plan = Planner(rig).plan(CUBE, parse_moves("D F"))
    assert [action.name for action in plan.actions] == ["turn +1", "flip", "turn +1"]


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("two-gripper", [("anticlockwise_us = 600\n", "")] * 2),
        ("five-stepper", [("\nF = ", "\nU = ")]),
        ("own-sketch", [("half_turns = true", "half_turns = false"), ("# undriven", "undriven")]),
    ],
)
def test_other_builds_solve(name, edits):
    rig = edited_rig(name, *edits)
    assert mechanism_after(plan_for(CUBE, Planner(rig)), rig).is_solved


def test_ramps_microsteps_and_overshoot_solve():
    rig = edited_rig(
        "six-stepper",
        ("microsteps = 1", "microsteps = 8"),
        ("top_steps_per_second = 746", "top_steps_per_second = 2000"),
        ("overshoot_steps = 0", "overshoot_steps = 3"),
    )
    assert mechanism_after(plan_for(CUBE, Planner(rig)), rig).is_solved


@pytest.mark.parametrize(
    ("name", "segments", "says"),
    [
        ("six-stepper", [{"motors.U": 50, "motors.R": 50}], "jam: U and R turned at the same time"),
        (
            "six-stepper",
            [{"motors.U": 25}, {"motors.R": 50}],
            "jam: R turned while U was out of line",
        ),
        ("cubotino", [{"lid": 1900, "holder": 2400}], "collision: the lid and the holder"),
        ("cubotino", [{"lid": 1000}, {"holder": 2400}], "collision: the holder moved"),
        ("cubotino", [{"holder": 1900}, {"lid": 1900}], "collision: the lid moved"),
        ("cubotino", [{"lid": 1900}, {"holder": 1900}, {"lid": 1600}], "jam: the lid opened"),
        ("two-gripper", [{jaw("D"): 1200}, {jaw("R"): 1200}], "drop"),
        ("two-gripper", [{jaw("D"): 1200}, {jaw("D"): 1700, jaw("R"): 1200}], "drop"),
        (
            "two-gripper",
            [{wrist("D"): 2400}, {wrist("R"): 2400}],
            "collision: the R wrist swung into the D",
        ),
        ("two-gripper", [{wrist("D"): 2400, wrist("R"): 2400}], "collision"),
        ("two-gripper", [{wrist("D"): 2400, jaw("R"): 1200}], "collision: a jaw and a wrist"),
        ("two-gripper", [{wrist("D"): 1900}, {jaw("R"): 1200}], "collision: a jaw moved"),
        ("four-gripper", [{jaw("L"): 1880, jaw("U"): 1880, jaw("R"): 1880}], "drop"),
        ("four-gripper", [{jaw("L"): 1880}, {jaw("U"): 1880}], "drop"),
        ("four-gripper", [{jaw("U"): 1880}, {wrist("L"): 1790}], "jam: the L wrist turned"),
        (
            "four-gripper",
            [{jaw("U"): 1880, jaw("D"): 1880}, {wrist("L"): 1790, wrist("R"): 1790}],
            "jam: opposite",
        ),
        ("four-gripper", [{wrist("L"): 1790}, {wrist("U"): 2420}], "collision"),
    ],
)
def test_jams_and_collisions(name, segments, says):
    rig = load_rig(name)
    action = Action("bad", (), tuple(Segment(tuple(s.items()), 500) for s in segments), 0, None)
    bench = SimBench(rig, cube=scrambled(""))
    with refused("mishap", says), loaded(bench) as session:
        session.perform([action])
    assert not bench.mechanism.is_solved


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("two-gripper", []),
        pytest.param("four-gripper", [], marks=pytest.mark.slow),
        ("two-gripper", [("\nclockwise_us = 2400", "\nclockwise_us = 2000\nhalf_us = 2500")] * 2),
    ],
)
def test_grippers_home_from_wherever_a_run_can_stop(name, edits):
    rig = edited_rig(name, *edits)
    poses, stopped_at = [rig.home], set()
    for pose in poses:
        for action in rig.actions(pose):
            poses += [action.pose] * (action.pose not in poses)
            halfway = [(a + b) / 2 for a, b in zip(pose.wrists, action.pose.wrists, strict=True)]
            stopped_at |= {action.pose.wrists, tuple(halfway)}
    assert len(stopped_at) > 8

    def pulse(face, angle):
        pulses = rig.grippers[face].wrist.positions
        return (pulses[floor(angle)] + pulses[ceil(angle)]) // 2

    for stops in stopped_at:
        bench, at = SimBench(rig, cube=CUBE), dict(zip(rig.grippers, stops, strict=True))
        # The second pair first, which is the only way to set up both without a collision.
        for pair in rig.axis_pairs[::-1]:
            bench.mechanism.drive({wrist(face): pulse(face, at[face]) for face in pair})
        assert bench.fault is None, stops
        with loaded(bench):
            assert bench.fault is None, stops
