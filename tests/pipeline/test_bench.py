"""A job cannot tell a simulated bench from a real one, and a real one keeps a log."""

import logging

import pytest

from cuberig.pipeline import bench
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.solve import SolverOptions
from cuberig.pipeline.stack.job import StackRequest, stack
from cuberig.robot.config.rig_file import load_rig
from cuberig.solver.stack.parsing import classic_puzzle
from tests.support import refused, scrambled, seeded_cube


class Diary(JobListener):
    """Notes everything that a person would be asked or told, and every line sent."""

    def __init__(self):
        super().__init__()
        self.entries, self.confirmed = [], 0

    def notice(self, text):
        self.entries.append(text)

    def entered(self, phase):
        self.entries.append(phase)

    def traffic(self, direction, line):
        self.entries.append(direction + line)

    def confirm(self, request, needs_hands):
        self.confirmed += 1
        self.entries.append(request)
        return True


def solve_on(name, port, cube=None):
    diary, cube = Diary(), cube or scrambled("R U")
    run(RunRequest(load_rig(name), port, cube, options=SolverOptions("layered")), diary)
    return diary


def stack_on(name, port):
    stack(StackRequest(classic_puzzle(), rig=load_rig(name), port=port), diary := Diary())
    return diary


@pytest.mark.parametrize("job", [solve_on, stack_on])
@pytest.mark.parametrize("name", ["cubotino", "two-gripper"])
def test_a_simulated_run_takes_every_step_and_prompt_of_a_real_one(real_port, job, name):
    real, simulated = job(name, real_port), job(name, "sim://")
    assert simulated.entries == real.entries
    assert (simulated.confirmed, real.confirmed > 0) == (0, True)


def test_a_dry_run_shows_the_grippers_prompts_and_waits_for_nobody(cuberig, typing):
    typing()
    ran = cuberig("run", "--rig", "two-gripper", "--dry-run", "--scramble", "R")
    prompts = [ran.out.find(words) for words in ("about to open", "Put the cube", "Hold the cube")]
    assert (ran.status, prompts[0] >= 0, prompts) == (0, True, sorted(prompts))


def test_a_rig_error_names_a_log_of_all_the_traffic(real_port, state_folder):
    with refused("link-lost") as caught:
        solve_on("cubotino", f"{real_port}?unplug=9")
    [log] = state_folder.glob("wire-*.log")
    assert str(log) in caught.value.message
    text = log.read_text()
    for part in ('"closed_us":1900', '"pin":9', "< 0 READY", "> 1 HELLO", " MOVE ", "link-lost"):
        assert part in text


def test_a_port_that_will_not_open_is_logged_too(tmp_path, state_folder):
    with refused("port-unavailable", "wire-"):
        solve_on("cubotino", str(tmp_path / "tty"))
    assert "port-unavailable" in next(state_folder.glob("wire-*.log")).read_text()


def test_the_log_keeps_to_its_size_and_keeps_the_latest(real_port, state_folder, monkeypatch):
    monkeypatch.setattr(bench, "MOST_LOG_BYTES", 3000)
    solve_on("cubotino", real_port, seeded_cube(1))
    newer, older = sorted(state_folder.glob("wire-*"))
    assert max(newer.stat().st_size, older.stat().st_size) <= 3000
    assert "RELEASE" in older.read_text()[-200:] + newer.read_text()


def test_a_run_goes_on_where_no_log_can_be_kept(real_port, state_folder):
    state_folder.touch()
    entries = solve_on("cubotino", real_port).entries
    assert any("No log can be kept" in entry for entry in entries)
    assert "RELEASE" in entries[-2]


def test_a_simulated_run_keeps_no_log(state_folder):
    solve_on("cubotino", "sim://")
    assert not list(state_folder.glob("wire-*"))


def test_a_programs_own_logging_is_not_sent_the_traffic(real_port):
    handler, records = logging.Handler(), []
    handler.emit = records.append
    logging.getLogger().addHandler(handler)
    try:
        solve_on("cubotino", real_port)
    finally:
        logging.getLogger().removeHandler(handler)
    assert records == []


@pytest.mark.parametrize("place", [0, 1])
def test_verbose_shows_the_steps_and_traffic_beside_the_json(cuberig, place):
    words = ["run", "--rig", "cubotino", "--port", "sim://?unplug=9", "--scramble", "R U", "--json"]
    words += ["--method", "layered"]
    assert "HELLO" not in cuberig(*words).err
    ran = cuberig(*words[:place], "--verbose", *words[place:])
    assert ran.json["error"]["code"] == "link-lost"
    for part in ("homing", "> 1 HELLO", "Traceback"):
        assert part in ran.err
