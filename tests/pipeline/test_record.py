"""An unfinished run is kept until it is finished or discarded, and offers the true cube."""

import json
import re
import shutil
from contextlib import suppress
from itertools import count

import pytest

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import HaltedError
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.record import load_record, stored_runs
from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import parse_rig, rig_text
from cuberig.robot.controllers import base, ports
from cuberig.robot.controllers.ports import PortInfo
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.orientation import ORIENTATIONS
from tests.support import ROOT, refused, run_on, scrambled, seeded_cube

pytestmark = pytest.mark.usefixtures("first_answer")

ONE, OTHER = seeded_cube(7).facelets, seeded_cube(8).facelets
# As the first release wrote it. Never edit the sample.
FORMAT_1 = ROOT / "tests/released/files/run-with-goal.json"


@pytest.fixture
def run(cuberig, tmp_path, monkeypatch, real_port):
    """Run on a.toml or on its copy, b.toml, which has the same name."""
    monkeypatch.chdir(tmp_path)
    for copy in ("a.toml", "b.toml"):
        (tmp_path / copy).write_text(
            re.sub("(?m)^name = .*", 'name = "twin"', rig_text("six-stepper"))
        )

    def run(rig, *arguments, port="sim://"):
        return cuberig("run", "--rig", rig, "--port", port, "--yes", "--json", *arguments).json

    return run


def stop(run, rig, state, port="sim://"):
    """Returns the states that the run may have left."""
    assert run(rig, state, port=f"{port}?unplug=2.2")["error"]["code"] == "link-lost"
    return stored_runs()[-1].record.candidates


def test_copies_of_a_rig_file_keep_their_own_runs(run):
    left = stop(run, "a.toml", ONE)
    assert run("b.toml", "--resume")["error"]["code"] == "nothing-to-resume"
    assert run("b.toml", OTHER)["solved"]
    other = stop(run, "b.toml", OTHER)
    assert run("./a.toml", "--resume")["candidates"] == left != other
    assert run("a.toml", "--resume", "--pick", 1)["solved"]
    assert [each.record.candidates for each in stored_runs()] == [other]


def test_a_replaced_run_can_be_resumed_only_by_its_id(run, cuberig):
    left = stop(run, "a.toml", ONE)
    assert run("a.toml", OTHER)["solved"]
    assert run("a.toml", "--resume")["error"]["code"] == "nothing-to-resume"
    [listed] = cuberig("runs", "--json").json["runs"]
    assert listed["replaced"]
    assert run("b.toml", "--resume-id", listed["id"], "--pick", 2)["facelets"] == left[1]
    assert stored_runs() == []


def test_runs_go_when_they_are_discarded(run, cuberig):
    for state in (ONE, OTHER, ONE):
        stop(run, "a.toml", state)
    assert cuberig("runs", "--discard", "../a").status == 2
    assert cuberig("runs").out.count("a.toml on sim://, stopped 2") == 3
    [kept] = cuberig("runs", "--discard", "replaced", "--json").json["runs"]
    assert cuberig("runs", "--discard", kept["id"], "--json").json == {"runs": []}


@pytest.fixture
def two_ports(monkeypatch, real_port):
    """COM7 and COM8 both open. The list says which are plugged in."""
    opened, present = base.open_port, []
    monkeypatch.setattr(base, "open_port", lambda port, baud: opened(port.replace("8", "7"), baud))
    monkeypatch.setattr(ports, "usb_ports", lambda: [PortInfo(name, "", 1) for name in present])
    return present


def test_two_rigs_that_share_a_file_keep_their_own_runs(run, two_ports):
    two_ports += ["COM7", "COM8"]
    left = stop(run, "a.toml", ONE, "COM7")
    assert run("a.toml", "--resume", port="COM8")["error"]["code"] == "nothing-to-resume"
    assert run("a.toml", OTHER, port="COM8")["solved"]
    assert run("a.toml", "--resume", port="COM7")["candidates"] == left


def test_a_board_that_comes_back_under_another_name_is_the_same_rig(run, two_ports):
    left = stop(run, "a.toml", ONE, "COM7")
    two_ports.append("COM8")
    assert run("a.toml", "--resume", port="COM8")["candidates"] == left
    assert run("a.toml", OTHER, port="COM8")["solved"]
    assert run("a.toml", "--resume", port="COM8")["error"]["code"] == "nothing-to-resume"


def test_a_record_of_the_first_release_is_replaced_like_any_other(run, state_folder):
    state_folder.mkdir()
    shutil.copy(FORMAT_1, state_folder / "sim-twin.json")
    assert run("a.toml", ONE)["solved"]
    assert run("a.toml", "--resume")["error"]["code"] == "nothing-to-resume"
    [kept] = stored_runs()
    assert kept.path.read_text() == FORMAT_1.read_text()
    assert run("b.toml", "--resume-id", kept.id, "--pick", 1)["solved"]


@pytest.mark.parametrize("text", ['{"format": 2, "more": 1}', "{"])
def test_a_record_that_cannot_be_read_is_left_as_it_is(run, state_folder, text):
    state_folder.mkdir()
    (stored := state_folder / "sim-twin.json").write_text(text)
    stop(run, "a.toml", ONE)
    assert run("a.toml", "--resume", "--pick", 1)["solved"]
    assert stored.read_text() == text
    assert run("a.toml", "--resume")["error"]["code"] == "bad-record"


def test_a_simulated_run_is_not_resumed_on_a_real_rig(run, real_port):
    stop(run, "a.toml", ONE)
    assert run("a.toml", "--resume", port=real_port)["error"]["code"] == "nothing-to-resume"
    assert run("a.toml", "--resume-id", "sim-twin", port=real_port)["error"]["code"] == "usage"


def test_a_simulated_run_leaves_a_real_runs_record_alone(cuberig, state_folder):
    state_folder.mkdir()
    real = shutil.copy(FORMAT_1, state_folder / "run-cubotino.json")
    for where in (["--port", "sim://"], ["--port", "COM9", "--dry-run"]):
        assert cuberig("run", "--rig", "cubotino", "--scramble", "R", *where).status == 0
    assert real.read_text() == FORMAT_1.read_text()


def test_a_run_goes_on_when_its_record_cannot_be_written(cuberig, state_folder):
    state_folder.touch()
    ran = cuberig("run", "--rig", "cubotino", "--port", "sim://", "--scramble", "R")
    assert (ran.status, ran.out.count("cannot be resumed")) == (0, 1)


def test_a_format_1_record_opens():
    record = load_record(FORMAT_1)
    assert (record.cubes, record.in_doubt) == ([scrambled("R"), Cube()], ["turn -1"])
    assert record.goal_cube == scrambled("U")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (FORMAT_1.read_text()[:50], "damaged"),
        (FORMAT_1.read_text().replace("UUF", "UU", 1), "damaged"),
        (FORMAT_1.read_text().replace('"format": 1', '"format": 0'), "damaged"),
        ("[" * 600 + "]" * 600, "damaged"),
        (json.dumps({"format": 3}), "newer"),
    ],
    ids=["cut short", "short state", "format 0", "no record", "newer"],
)
def test_a_bad_record_is_refused(tmp_path, text, says):
    (tmp_path / "run.json").write_text(text)
    with refused("bad-record", says):
        load_record(tmp_path / "run.json")


class StopsWhileTurning(JobListener):
    def __init__(self, after_polls):
        polls, self.phase = count(), None
        super().__init__(
            CancelToken(lambda: self.phase is Phase.TURNING and next(polls) >= after_polls)
        )

    def entered(self, phase):
        self.phase = phase


@pytest.mark.parametrize(
    ("name", "moves"), [("six-stepper", "R2 L2"), ("six-stepper", "R2 L'"), ("popsicle", "D U2 F2")]
)
def test_a_stop_in_a_half_turn_offers_the_quarter_turn(name, moves):
    text = rig_text(name).replace("top_steps_per_second = 746", "top_steps_per_second = 50")
    rig = parse_rig(
        re.sub(r"start_steps_per_second = \d+", "start_steps_per_second = 50", text), name
    )
    cube, part_way = scrambled(moves), 0
    for polls in range(3, 90, 3):
        bench = SimBench(rig, cube=cube)
        with suppress(HaltedError):
            run_on(bench, cube, StopsWhileTurning(polls))
            break
        record = stored_runs()[-1].record
        [place] = [
            n
            for n, c in enumerate(record.cubes)
            if c in map(bench.mechanism.cube.held, ORIENTATIONS)
        ]
        part_way += place > len(record.in_doubt)
    assert part_way
