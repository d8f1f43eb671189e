from itertools import count

import numpy as np
import pytest

from cuberig.common.errors import HaltedError, InputError, RigError
from cuberig.pipeline.stack.bench import Rehearsal
from cuberig.pipeline.stack.run import StackJob, StackWatcher, run_stack_job
from cuberig.pipeline.stack.tower import Tower
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.planning.planner import Planner
from cuberig.robot.planning.reorient import plan_looks, ways_from
from cuberig.solver.model.geometry import FACES
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.stack.parsing import classic_puzzle
from cuberig.solver.stack.placement import turned
from cuberig.solver.stack.puzzle import Puzzle
from cuberig.solver.stack.solve import all_stacks
from tests.support import edited_rig
from tests.vision.stack.support import PUZZLE

ROTATING = ("cubotino", "popsicle", "two-gripper", "four-gripper")
PAIR = Puzzle(
    (("red", "red", "blue", "red", "blue", "red"), ("red", "blue", "blue", "blue", "blue", "red"))
)
WALL = np.full((360, 480, 3), 90, np.uint8)


class Listener(StackWatcher):
    def __init__(self):
        super().__init__()
        self.notices, self.requests, self.sent = [], [], []

    def notice(self, text):
        self.notices.append(text)

    def traffic(self, direction, line):
        self.sent.append(line)

    def confirm(self, request, needs_hands):
        self.requests.append(request)
        return True


def by_sight(rehearsal, rig, camera=None, listener=None):
    job = StackJob(rig, "sim://", None, camera or rehearsal.capture, 2, rehearsal)
    return run_stack_job(job, listener or Listener())


def sides_differ(tower):
    return all(len({cube[side] for cube in tower}) == len(tower) for side in range(4))


@pytest.mark.parametrize("name", ROTATING)
def test_typed_cubes_come_out_as_a_right_stack(name):
    rig = load_rig(name)
    rehearsal = Rehearsal(rig, classic_puzzle())
    result = run_stack_job(
        StackJob(rig, "sim://", classic_puzzle(), rehearsal=rehearsal), Listener()
    )
    assert result.solved
    assert len(rehearsal.tower) == 4
    assert sides_differ(rehearsal.tower)
    assert tuple(cube[:4] for cube in rehearsal.tower) == result.stack


@pytest.mark.parametrize("name", ["cubotino", "two-gripper"])
def test_the_stack_chosen_costs_the_rig_least(name):
    planner = Planner(load_rig(name))
    ways = ways_from(planner, planner.loaded)

    def cost(stack):
        return sum(
            min(ways[held].seconds for held in ORIENTATIONS if turned(cube, held)[:4] == sides)
            for cube, sides in zip(PUZZLE.cubes, stack, strict=True)
        )

    costs = [cost(stack) for stack in all_stacks(PUZZLE)]
    result = run_stack_job(StackJob(planner.rig, "sim://", PUZZLE), Listener())
    assert cost(result.stack) == pytest.approx(min(costs))
    assert min(costs) < max(costs)


@pytest.mark.parametrize("name", ROTATING[:3])
def test_the_camera_is_shown_each_face_once(name):
    planner = Planner(load_rig(name))
    assert sorted(look.face for look in plan_looks(planner, planner.loaded)) == sorted(FACES)


def test_the_rehearsal_can_fail():
    rig = load_rig("cubotino")
    rehearsal = Rehearsal(rig, classic_puzzle())
    for number in range(4):
        rehearsal.mechanism.cube = rehearsal.pick_up(number, any_way_round=False)
        rehearsal.stack_up()
    assert not rehearsal.is_solved


@pytest.mark.parametrize(
    ("rig", "code"),
    [
        (load_rig("six-stepper"), "cannot-rotate"),
        (edited_rig("cubotino", ('top = "B"', 'top = "B"\ncorner = "above"')), "no-camera"),
    ],
)
def test_a_rig_that_cannot_do_it_says_so_before_anything_moves(rig, code):
    listener = Listener()
    with pytest.raises(InputError) as refusal:
        by_sight(Rehearsal(rig, PAIR), rig, listener=listener)
    assert (refusal.value.code, listener.sent) == (code, [])


def test_an_unsolvable_puzzle_moves_nothing():
    listener = Listener()
    puzzle = Puzzle((tuple("RRRRRR"), tuple("RRRRRG")))
    result = run_stack_job(StackJob(load_rig("cubotino"), "sim://", puzzle), listener)
    assert (result.stack, result.solved, listener.sent) == (None, False, [])


def test_recognising_needs_certainty():
    planner = Planner(load_rig("cubotino"))
    tower = Tower(PAIR, all_stacks(PAIR), ways_from(planner, planner.loaded), True)
    lying = turned(PAIR.cubes[1], ORIENTATIONS[7])
    assert tower.recognise(lying) == (1, lying)
    assert tower.recognise(("red",) * 6) is None
    assert tower.recognise((None, None, *lying[2:])) is None
    # Either of the front's two colours makes one of these cubes.
    alike = Puzzle((tuple("RRRGGG"), tuple("GRRGGG")))
    tower = Tower(alike, [], ways_from(planner, planner.loaded), True)
    assert tower.recognise((None, *"RRGGG")) is None


@pytest.mark.slow
def test_a_cube_that_misses_its_pose_is_turned_again():
    rig, listener = load_rig("cubotino"), Listener()
    rehearsal = Rehearsal(rig, PAIR, 1)
    slips = [parse_moves(move) for move in ("x", "x'", "x2", "z", "z'")]

    def slip_once(phase):
        listener.slipping = phase == "turning" and bool(slips)

    def camera():
        if listener.slipping:
            cube = rehearsal.mechanism.cube
            slipped = (cube.apply(slip) for slip in slips)
            rehearsal.mechanism.cube = next(
                c for c in slipped if c.scheme[0].name != cube.scheme[0].name
            )
            slips.clear()
            listener.slipping = False
        return rehearsal.capture()

    listener.entered = slip_once
    assert by_sight(rehearsal, rig, camera, listener).solved
    assert listener.notices == [
        "The camera did not see the cube arrive in its pose. Looking again."
    ]


@pytest.mark.slow
def test_a_cube_that_was_not_scanned_is_never_stacked():
    rig, listener = load_rig("cubotino"), Listener()
    rehearsal = Rehearsal(rig, PAIR)
    stranger = Rehearsal(rig, Puzzle((("red",) * 6,))).pick_up(0, False)
    listener.scanned = lambda _: setattr(rehearsal, "pick_up", lambda *_: stranger)
    with pytest.raises(RigError, match="does not look like any"):
        by_sight(rehearsal, rig, listener=listener)
    assert rehearsal.tower == []


@pytest.mark.slow
def test_a_face_that_cannot_be_read_is_asked_about():
    rig, listener, pictures = load_rig("two-gripper"), Listener(), count()
    rehearsal = Rehearsal(rig, PAIR)
    hidden = []

    def camera():
        if next(pictures) >= 3:
            return rehearsal.capture()
        hidden.append(rehearsal.mechanism.cube.scheme[2].name)
        return WALL

    listener.settle = lambda scanner: scanner.override_colour(scanner.wanted, hidden[0])
    assert by_sight(rehearsal, rig, camera, listener).solved


def test_a_camera_that_sees_nothing_stops_at_the_first_cube():
    rig = load_rig("cubotino")
    with pytest.raises(RigError, match="6 of its six looks at cube 1"):
        by_sight(Rehearsal(rig, PAIR), rig, lambda: WALL)


def test_a_lost_board_gives_an_account():
    job = StackJob(load_rig("four-gripper"), "sim://?unplug=14", PUZZLE)
    with pytest.raises(HaltedError, match="The rig was"):
        run_stack_job(job, Listener())


@pytest.mark.slow
def test_a_slip_while_scanning_is_caught_before_any_stack_is_vouched_for():
    rig, pictures = load_rig("cubotino"), count()
    rehearsal = Rehearsal(rig, PUZZLE, 3)

    def camera():
        if next(pictures) == 2:
            rehearsal.mechanism.cube = rehearsal.mechanism.cube.apply(parse_moves("x"))
        return rehearsal.capture()

    with pytest.raises(RigError, match="does not look like any"):
        run_stack_job(StackJob(rig, "sim://", None, camera, 4, rehearsal), Listener())


@pytest.fixture
def as_if_real(monkeypatch):
    """The simulated board, with no machine behind it and a user who must be asked."""
    monkeypatch.setattr("cuberig.pipeline.stack.run.is_simulated", lambda _: False)


@pytest.mark.parametrize(
    ("name", "before", "for_each_cube"),
    [
        ("cubotino", [], ["Put cube"]),
        ("two-gripper", ["The grippers"], ["Put cube", "Hold the", "Take the"]),
    ],
)
def test_a_real_rig_waits_for_the_users_hands(as_if_real, name, before, for_each_cube):
    listener = Listener()
    result = run_stack_job(StackJob(load_rig(name), "sim://", PAIR), listener)
    assert [" ".join(r.split()[:2]) for r in listener.requests] == before + 2 * for_each_cube
    assert "without turning it" in listener.notices[-1]
    assert (result.solved, result.checked_by) == (True, None)


def test_no_cube_is_turned_without_a_yes(as_if_real):
    listener = Listener()
    listener.confirm = lambda *_: False
    listener.acknowledged = lambda action, *_: listener.notices.append(action.name)
    with pytest.raises(InputError, match="Not confirmed"):
        run_stack_job(StackJob(load_rig("cubotino"), "sim://", PUZZLE), listener)
    assert listener.notices == ["home"]
