"""A sketch's description, and finding, checking and pausing the board that it describes."""

import pytest

from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import load_rig, parse_rig
from cuberig.robot.controllers.ports import PortInfo
from cuberig.robot.controllers.sketch.conversation import matches
from cuberig.solver.model.cube import Cube
from tests.robot.controllers.sketch import stand_ins as published
from tests.support import edited_rig, refused, run_on, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("first_answer")


def described(keys):
    return parse_rig(f'format = 1\nmechanism = "plain"\n[sketch]\n{keys}', "mine.toml")


@pytest.mark.parametrize(
    ("name", "old", "new", "says"),
    [
        ("qbot", '"{face}1"', '"{FACE}1"', "both U and U' as 'U1'"),
        ("qbot", "half =", "halve =", "Did you mean 'half'"),
        ("qbot", '"K"', '"ACK"', "'ACK' must be a single byte"),
        ("qbot", '"K"', '"\\u20ac"', "must be a single byte"),
        ("qbot", '"{face}1"', '"{face}\\u2032"', "is not a byte"),
        ("qbot", "U = 12.6", "X = 12.6", "extra_seconds.X"),
        ("marlin-six-stepper", 'R2 = "G0 Z4"', "", "how to spell R2"),
        ("marlin-six-stepper", '"{moves}", "M400"', '"{moves}"', "only that it is queued"),
        ("marlin-six-stepper", 'accepted = "ok{any}"', "", "answers every command"),
        ("marlin-six-stepper", "identify = { send", "identify = { sned", "Did you mean 'send'"),
        ("cubotino-base", "<{moves}", "<{move}", r"send must have \{moves\}"),
        ("cubotino-base", '"all"', '"every"', 'a number of moves, or "all"'),
        ("cubotino-base", '"all"', "0", 'a number of moves, or "all"'),
        ("cubotino-base", '"all"', "5", "rotates_cube needs"),
        ("cubotino-base", "[sketch]", '[camera]\nface = "U"\ntop = "B"\n[sketch]', "by hand"),
        ("own-sketch", "[sketch]", "[lamp]\n[sketch]", "cannot drive a lamp"),
        ("own-sketch", '"\\n"', "'\\n'", "sketch.line_end"),
    ],
)
def test_a_description_that_cannot_work_is_refused(name, old, new, says):
    with refused("bad-rig-file", says):
        edited_rig(name, (old, new))


def test_a_sketch_with_no_reply_must_say_how_long_to_wait():
    with refused("bad-rig-file", "turn_seconds"):
        described("baud = 9600")
    result = run_on(
        SimBench(described("turn_seconds = 2"), cube=scrambled("R U")), scrambled("R U")
    )
    assert (result.solved, result.is_timed, round(result.seconds)) == (True, True, 4)


@pytest.mark.parametrize(
    ("pattern", "text", "fits"),
    [
        ("ok{any}", "ok P15", True),
        ("ok", "not ok", False),
        ('{"done": [1]}*?', '{"done": [1]}*?', True),
        ("[a-z]*", "ok", False),
        ("got {sent}", "got [*]", True),
        ("got {sent}", "got *", False),
    ],
)
def test_only_any_is_a_wildcard(pattern, text, fits):
    assert matches(pattern, text, sent="[*]") == fits


def test_a_pause_comes_between_lots_of_moves():
    class Pauser(JobListener):
        done, rests = 0, ()

        def acknowledged(self, action, turns, cube):
            self.done += 1

        def should_pause(self):
            return self.done > 0 and not self.rests

        def paused(self, at_rest):
            self.rests += ((self.done, bench.mechanism.cube),) * at_rest

    cube, user = scrambled("R U F D L"), Pauser()
    bench = SimBench(described('reply = "ok"\nmoves_at_once = 3'), cube=cube)
    assert run_on(bench, cube, user).solved
    assert user.rests == ((3, scrambled("R U")),)


@pytest.mark.parametrize("name", ["cubotino-base", "qbot"])
def test_a_rig_with_no_camera_is_shown_its_cube_by_hand(cuberig, name):
    ran = cuberig("demo", "--rig", name, "--seed", 5, "--json").json
    assert (ran["solved"], ran["scanned"]) == (True, seeded_cube(5).facelets)
    assert run(RunRequest(load_rig(name), "sim://", cameras=("sim://",)), JobListener()).solved


@pytest.fixture
def plug_in(monkeypatch):
    """Put these boards on USB ports, named COM1 and so on."""

    def plug_in(*programs):
        boards = {f"COM{n}": program(Cube()) for n, program in enumerate(programs, 1)}
        listing = [PortInfo(name, "a board", 0x10C4) for name in boards]
        for module in ("robot.controllers.base", "pipeline.doctor"):
            monkeypatch.setattr(f"cuberig.{module}.usb_ports", lambda: listing)
        published.connect(monkeypatch, boards.get)
        return list(boards.values())

    monkeypatch.setattr("cuberig.vision.sources.video.working_cameras", dict)
    monkeypatch.setattr(PortInfo, "is_permitted", True)
    return plug_in


def test_a_board_that_greets_is_found_with_nothing_sent(plug_in):
    boards = plug_in(published.Kousikr26, published.Grbl, published.CubeBot)
    assert described('greeting = "Ready!"\nreply = "ok"').controller.find_port() == "COM3"
    assert not any(board.received for board in boards)


def test_a_board_is_questioned_only_if_it_is_the_only_one(plug_in):
    controller = load_rig("cubotino-base").controller
    plug_in(published.CubotinoBase)
    assert controller.find_port() == "COM1"
    boards = plug_in(published.CubotinoBase, published.Kousikr26)
    with refused("many-boards", "COM1 and COM2"):
        controller.find_port()
    assert not any(board.received for board in boards)


@pytest.mark.parametrize(
    ("name", "why"), [("marlin-six-stepper", "printer"), ("qbot", "recognised")]
)
def test_some_boards_must_be_named(plug_in, name, why):
    plug_in(published.Marlin)
    with refused("usage", why):
        load_rig(name).controller.find_port()


@pytest.mark.parametrize(
    ("name", "program", "status", "says"),
    [
        ("cubotino-base", published.CubotinoBase, 0, "COM1 answers as the rig file says"),
        ("marlin-six-stepper", published.Marlin, 0, "COM1 answers as the rig file says"),
        ("marlin-six-stepper", published.Grbl, 4, "'error:2'"),
        ("own-sketch", published.Marlin, 0, "'Marlin 2.0.9'"),
        ("qbot", published.QBot, 0, "no stop command"),
    ],
)
def test_doctor_says_what_answered_and_moves_nothing(cuberig, plug_in, name, program, status, says):
    [board] = plug_in(program)
    ran = cuberig("doctor", "--rig", name, "--port", "COM1")
    assert (ran.status, says in ran.out, board.turned_at) == (status, True, [])
