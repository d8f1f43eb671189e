from itertools import count

import numpy as np
import pytest

from cuberig.common.errors import InputError
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.stack.bench import StackBench
from cuberig.pipeline.stack.job import StackRequest, stack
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
from tests.support import edited_rig, refused
from tests.vision.stack.support import PUZZLE

ROTATING = ("cubotino", "popsicle", "two-gripper", "four-gripper")
PAIR = Puzzle(
    (("red", "red", "blue", "red", "blue", "red"), ("red", "blue", "blue", "blue", "blue", "red"))
)
WALL = np.full((360, 480, 3), 90, np.uint8)


class Listener(JobListener):
    def __init__(self):
        super().__init__()
        self.notices, self.requests, self.sent = [], [], []

    def notice(self, text):
        self.notices.append(text)

    def traffic(self, direction, line):
        self.sent.append(line)

    def simulated(self, request):
        self.requests.append(request)

    def confirm(self, request, needs_hands):
        self.requests.append(request)
        return True


def bench_of(rig, puzzle, seed=0, has_camera=True):
    return StackBench(rig, "sim://", puzzle, has_camera, seed)


def by_sight(bench, camera=None, listener=None, cubes=2):
    bench.cameras = [camera or bench.capture]
    return stack(StackRequest(cubes=cubes), listener or Listener(), bench)


def typed(name, puzzle, port="sim://", listener=None):
    return stack(StackRequest(puzzle, rig=load_rig(name), port=port), listener or Listener())


def sides_differ(tower):
    return all(len({cube[side] for cube in tower}) == len(tower) for side in range(4))


@pytest.mark.parametrize("name", ROTATING)
def test_typed_cubes_come_out_as_a_right_stack(name):
    bench = bench_of(load_rig(name), classic_puzzle(), has_camera=False)
    result = stack(StackRequest(classic_puzzle()), Listener(), bench)
    assert result.run.solved
    assert len(bench.tower) == 4
    assert sides_differ(bench.tower)
    assert tuple(cube[:4] for cube in bench.tower) == result.stacks[0]


@pytest.mark.parametrize("name", ["cubotino", "two-gripper"])
def test_the_stack_chosen_costs_the_rig_least(name):
    planner = Planner(load_rig(name))
    ways = ways_from(planner, planner.loaded)

    def cost(chosen):
        return sum(
            min(ways[held].seconds for held in ORIENTATIONS if turned(cube, held)[:4] == sides)
            for cube, sides in zip(PUZZLE.cubes, chosen, strict=True)
        )

    costs = [cost(each) for each in all_stacks(PUZZLE)]
    result = typed(name, PUZZLE)
    assert cost(result.stacks[0]) == pytest.approx(min(costs))
    assert min(costs) < max(costs)


@pytest.mark.parametrize("name", ROTATING[:3])
def test_the_camera_is_shown_each_face_once(name):
    planner = Planner(load_rig(name))
    assert sorted(look.face for look in plan_looks(planner, planner.loaded)) == sorted(FACES)


def test_the_simulated_stack_can_be_wrong():
    rig = load_rig("cubotino")
    bench = bench_of(rig, classic_puzzle(), has_camera=False)
    for number in range(4):
        bench.mechanism.cube = bench.pick_up(number)
        bench.stack_up()
    assert bench.refutes_stack()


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
        by_sight(bench_of(rig, PAIR), listener=listener)
    assert (refusal.value.code, listener.sent) == (code, [])


def test_an_unsolvable_puzzle_moves_nothing():
    listener = Listener()
    puzzle = Puzzle((tuple("RRRRRR"), tuple("RRRRRG")))
    result = typed("cubotino", puzzle, listener=listener)
    assert (result.solvable, result.run, listener.sent) == (False, None, [])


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
    bench = bench_of(rig, PAIR, 1)
    slips = [parse_moves(move) for move in ("x", "x'", "x2", "z", "z'")]

    def slip_once(phase):
        listener.slipping = phase == "turning" and bool(slips)

    def camera():
        if listener.slipping:
            cube = bench.mechanism.cube
            slipped = (cube.apply(slip) for slip in slips)
            bench.mechanism.cube = next(
                c for c in slipped if c.scheme[0].name != cube.scheme[0].name
            )
            slips.clear()
            listener.slipping = False
        return bench.capture()

    listener.entered = slip_once
    assert by_sight(bench, camera, listener).run.solved
    assert listener.notices == [
        "The camera did not see the cube arrive in its pose. Looking again."
    ]


@pytest.mark.slow
def test_a_cube_that_was_not_scanned_is_never_stacked():
    rig, listener = load_rig("cubotino"), Listener()
    bench = bench_of(rig, PAIR)
    stranger = bench_of(rig, Puzzle((("red",) * 6,))).pick_up(0)
    listener.scanned = lambda _: setattr(bench, "pick_up", lambda *_: stranger)
    with refused("rig-scan-failed", "does not look like any"):
        by_sight(bench, listener=listener)
    assert bench.tower == []


@pytest.mark.slow
def test_a_face_that_cannot_be_read_is_asked_about():
    rig, listener, pictures = load_rig("two-gripper"), Listener(), count()
    bench = bench_of(rig, PAIR)
    hidden = []

    def camera():
        if next(pictures) >= 3:
            return bench.capture()
        hidden.append(bench.mechanism.cube.scheme[2].name)
        return WALL

    listener.correct = lambda scanner: scanner.override_colour(scanner.wanted, hidden[0])
    assert by_sight(bench, camera, listener).run.solved


def test_a_camera_that_sees_nothing_stops_at_the_first_cube():
    rig = load_rig("cubotino")
    with refused("rig-scan-failed", "cube 1"):
        by_sight(bench_of(rig, PAIR), lambda: WALL)


def test_a_lost_board_gives_an_account():
    with refused("link-lost", "The rig was"):
        typed("four-gripper", PUZZLE, "sim://?unplug=14")


@pytest.mark.slow
def test_a_slip_while_scanning_is_caught_before_any_stack_is_vouched_for():
    rig, pictures = load_rig("cubotino"), count()
    bench = bench_of(rig, PUZZLE, 3)

    def camera():
        if next(pictures) == 2:
            bench.mechanism.cube = bench.mechanism.cube.apply(parse_moves("x"))
        return bench.capture()

    with refused("rig-scan-failed", "does not look like any"):
        by_sight(bench, camera, cubes=4)


@pytest.mark.parametrize(
    ("name", "before", "for_each_cube"),
    [
        ("cubotino", [], ["Put cube"]),
        ("two-gripper", ["The grippers"], ["Put cube", "Hold the", "Take the"]),
    ],
)
def test_a_real_rig_waits_for_the_users_hands(real_port, name, before, for_each_cube):
    listener = Listener()
    result = typed(name, PAIR, real_port, listener)
    assert [" ".join(r.split()[:2]) for r in listener.requests] == before + 2 * for_each_cube
    assert "without turning it" in listener.notices[-1]
    assert (result.run.solved, result.run.checked_by) == (True, None)


def test_no_cube_is_turned_without_a_yes(real_port):
    listener = Listener()
    listener.confirm = lambda *_: False
    listener.acknowledged = lambda action, *_: listener.notices.append(action.name)
    with refused("not-confirmed"):
        typed("cubotino", PUZZLE, real_port, listener)
    assert listener.notices == ["home"]
