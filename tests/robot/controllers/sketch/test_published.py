"""Shipped rigs and the manual's recipes, against stand-ins for the programs that they describe."""

import os
import re

import pytest

from cuberig.common.errors import HaltedError
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.record import stored_runs
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.solve import SolverOptions
from cuberig.robot.config.rig_file import load_rig, parse_rig
from cuberig.robot.sim.faults import Faults
from cuberig.solver.model.orientation import ORIENTATIONS
from tests.robot.controllers.sketch import stand_ins as published
from tests.support import ROOT, edited_rig, refused, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("first_answer")

CUBE = seeded_cube(11)
SHIPPED = {
    "cubotino-base": published.CubotinoBase,
    "qbot": published.QBot,
    "marlin-six-stepper": published.Marlin,
}


class Owner(JobListener):
    """Presses stop at the given time on the board's clock."""

    def __init__(self, board=None, stop_at=None):
        super().__init__()
        self.notices, self.shown = [], []
        if stop_at:
            self.cancel = type(self.cancel)(lambda: board.now > stop_at)

    def confirm(self, request, needs_hands):
        return True

    def notice(self, text):
        self.notices.append(text)

    def progress(self, task, done, total):
        self.shown.append(done)


@pytest.fixture
def run_on(monkeypatch):
    """Run a rig as if for real, on boards that keep simulated time."""

    def run_on(rig, *boards, owner=None, faults=None, **fields):
        ports = iter(boards)
        published.connect(monkeypatch, lambda name: next(ports), faults)
        owner = owner or Owner()
        # The port lets a board finish when it is closed, so look just before that.
        owner.entered = lambda phase: setattr(boards[0], "when_parked", boards[0].cube)
        return run(RunRequest(rig, "COM7", **{"cube": boards[0].cube} | fields), owner)

    return run_on


def recipe(repository):
    manual = (ROOT / "docs/sketches.md").read_text("utf-8")
    table = re.search(rf"\[{repository}/.*?```toml\n(.*?)```", manual, re.S)[1]
    return parse_rig(f'format = 1\nmechanism = "plain"\n{table}', repository)


def is_recorded(board):
    return bool(set(map(board.cube.held, ORIENTATIONS)) & set(stored_runs()[-1].record.cubes))


@pytest.mark.parametrize("method", ["fast", "layered"])
@pytest.mark.parametrize(
    ("name", "program", "is_timed"),
    [
        *((name, program, False) for name, program in SHIPPED.items()),
        ("cohenerickson", published.CubeBot, False),
        ("csnguyen04", published.Csnguyen04, False),
        ("kousikr26", published.Kousikr26, True),
        ("anthony-chang", published.AnthonyChang, True),
    ],
)
def test_a_cube_is_solved_before_the_run_ends(run_on, name, program, is_timed, method):
    rig, board = load_rig(name) if name in SHIPPED else recipe(name), program(CUBE)
    if (name, method) == ("cubotino-base", "layered"):
        # MicroPython reads while a long message is still coming.
        board.buffer_bytes = 1000
    result = run_on(rig, board, options=SolverOptions(method))
    assert (board.when_parked.is_solved, result.is_timed) == (True, is_timed)
    assert result.verdict().startswith("Every move was made") != is_timed


@pytest.mark.parametrize("name", ["cohenerickson", "csnguyen04", "kousikr26", "DavidNorthup"])
def test_a_recipe_works_on_the_simulator(name):
    result = run(RunRequest(recipe(name), "sim://", CUBE), JobListener())
    assert (result.solved, result.checked_by) == (True, "simulator")


def test_two_boards_share_the_faces_and_are_told_apart(run_on):
    first = published.DavidNorthup(CUBE, "RLU")
    second = published.DavidNorthup(None, "FBD", first)
    assert not run_on(recipe("DavidNorthup"), first, second).is_timed
    assert first.cube.is_solved

    first = published.DavidNorthup(CUBE, "RLU")
    with refused("no-greeting", r"It said: '\\x02"):
        run_on(recipe("DavidNorthup"), published.DavidNorthup(CUBE, "FBD", first), first)
    assert first.turned_at == []


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("name", "speed"), [("cubotino-base", 60), ("qbot", 5), ("marlin-six-stepper", 5)]
)
def test_a_shipped_rig_solves_through_a_real_pty(cuberig, name, speed):
    board = SHIPPED[name](scrambled("R F' D2 L B2 U'") if name != "qbot" else scrambled("R F2 D'"))
    with published.on_a_pty(board, speed) as port:
        ran = cuberig("run", "--rig", name, "--port", port, "--yes", "--json", board.cube.facelets)
        assert (ran.status, board.cube.is_solved) == (0, True), ran.out


def test_cubotino_is_not_started_on_a_solution_that_came_damaged(run_on):
    class Damaging(published.CubotinoBase):
        def receive(self, data):
            super().receive(data.replace(b"R3", b"R1"))

    board = Damaging(scrambled("U R"))
    with refused("no-reply", r"It said: '<R1U3\(2f\)>'.*none is in doubt"):
        run_on(load_rig("cubotino-base"), board)
    assert board.turned_at == []


@pytest.mark.parametrize("by", ["host", "touch"])
def test_cubotino_stops_part_way_and_is_resumed_after_reloading(run_on, by):
    board, rig = published.CubotinoBase(CUBE), load_rig("cubotino-base")
    owner = Owner(board, 40 if by == "host" else None)
    board.touched_at = 40 if by == "touch" else board.touched_at
    says = "The board has stopped" if by == "host" else r"reported 'stopped_\(\d+\)'"
    with pytest.raises(HaltedError, match=f"{says}.*in doubt: 1 to .*loaded again"):
        run_on(rig, board, owner=owner)
    assert 0 < len(board.turned_at) <= 8
    assert 0 < max(owner.shown) < 10

    cubes = stored_runs()[-1].record.cubes
    [pick] = [n for n, cube in enumerate(cubes, 1) if board.cube in map(cube.held, ORIENTATIONS)]
    reloaded = published.CubotinoBase(cubes[pick - 1])
    run_on(rig, reloaded, cube=None, resume=True, pick=pick)
    assert reloaded.cube.is_solved


def test_a_sketch_with_no_stop_command_is_said_to_go_on(run_on):
    board = published.QBot(CUBE)
    with refused("stopped", "will finish the moves that it has"):
        run_on(load_rig("qbot"), board, owner=Owner(board, 4))
    assert is_recorded(board)


@pytest.mark.parametrize(
    "build",
    [
        {"greets": False, "last_number": 731},
        {"has_soft_limits": False},
        {"has_line_numbers": False},
        {"quarter_seconds": 15},
    ],
    ids=str,
)
def test_marlin_as_others_build_it(run_on, build):
    board = type("Built", (published.Marlin,), build)(CUBE)
    assert not run_on(load_rig("marlin-six-stepper"), board).is_timed
    assert board.when_parked.is_solved
    assert board.received.endswith(b"M84\n")


def test_marlin_that_will_not_extrude_cold_is_quoted(run_on):
    board = published.Marlin(CUBE)
    with refused("board-error", "cold extrusion prevented"):
        run_on(edited_rig("marlin-six-stepper", ('"M302 P1", ', "")), board)
    assert is_recorded(board)


def test_marlin_that_makes_no_move_is_not_believed(run_on):
    rig, owner = edited_rig("marlin-six-stepper", (', "M211 S0"', "")), Owner()
    assert run_on(rig, published.Marlin(scrambled("R'")), owner=owner).is_timed
    assert "sooner than a face can turn" in owner.notices[0]


def test_a_vouched_reply_that_comes_at_once_leaves_the_move_all_of_its_time(run_on):
    class Hasty(published.StandIn):
        def program(self):
            yield from self.read(2)
            self.write("K")
            yield from self.turn("U", -1, 12.9)
            yield published.INPUT

    board = Hasty(scrambled("U"))
    assert run_on(load_rig("qbot"), board).is_timed
    assert board.when_parked.is_solved


def test_marlin_that_restarts_is_sent_no_more_moves(run_on):
    board = published.Marlin(CUBE)
    with refused("board-reset"):
        run_on(load_rig("marlin-six-stepper"), board, faults=Faults(reset=4))
    assert is_recorded(board)


def test_a_restart_is_not_taken_for_a_reply_that_is_also_the_greeting(run_on):
    board = published.CubeBot(CUBE)
    with refused("board-error", "finished without announcing"):
        run_on(recipe("cohenerickson"), board, faults=Faults(reset=2.6))
    assert is_recorded(board)
    assert len(stored_runs()[-1].record.in_doubt) < 20


def test_an_echo_is_not_taken_for_the_end_of_a_move(run_on):
    board, owner = published.Echo(scrambled("R U2 F'")), Owner()
    result = run_on(edited_rig("own-sketch", ('"ok"', '"{move}"')), board, owner=owner)
    assert board.when_parked.is_solved
    assert "does not confirm" in result.verdict()
    assert len(owner.notices) == 1


def test_a_move_that_was_only_echoed_stays_in_doubt(run_on):
    board = published.Echo(scrambled("R"))
    with refused("link-lost", r"in doubt: 1 \(R'\)"):
        run_on(edited_rig("own-sketch", ('"ok"', '"{move}"')), board, faults=Faults(unplug=4))


def test_a_late_echo_is_believed_only_if_the_rig_file_vouches_for_it(run_on):
    keys = 'reply = "{move}"\nundriven_face = "U"'
    board = published.CubeBot(scrambled("R2"))
    assert run_on(edited_rig("own-sketch", ('reply = "ok"', keys)), board).is_timed
    assert board.when_parked.is_solved
    vouched = edited_rig("own-sketch", ('reply = "ok"', f"{keys}\nreply_is_final = true"))
    assert not run(RunRequest(vouched, "sim://", scrambled("R2")), JobListener()).is_timed


@pytest.mark.parametrize(
    ("program", "greets", "scramble", "code"),
    [
        (published.Grbl, True, "F2", "wrong-board"),
        (published.Grbl, False, "F2", "wrong-board"),
        (published.Grbl, False, "R F2", "no-reply"),
        (published.Marlin, True, "F2", "wrong-board"),
    ],
)
def test_g_codes_ok_to_cube_notation_is_no_success(run_on, program, greets, scramble, code):
    board = type("Built", (program,), {"greets": greets})(scrambled(scramble))
    with refused(code, "G-code board" if code == "wrong-board" else "It said: 'error:2'"):
        run_on(load_rig("own-sketch"), board)
    assert not stored_runs() or is_recorded(board)


def test_a_reply_with_no_line_end_is_quoted(run_on):
    rig = edited_rig("qbot", ("byte_replies = true", ""))

    class Quiet(published.QBot):
        def print(self, text):
            pass

    with refused("no-reply", "It said: 'K'"):
        run_on(rig, Quiet(scrambled("R")))


def test_progress_without_end_is_no_hang(run_on):
    board = type("Stuck", (published.Marlin,), {"quarter_seconds": 1000})(scrambled("R"))
    with refused("no-reply", "busy: processing"):
        run_on(load_rig("marlin-six-stepper"), board)
    assert b"M410" in board.received
