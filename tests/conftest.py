import importlib.util
import io
import json
import os
import time
from typing import NamedTuple

import pytest
from hypothesis import settings

from cuberig.cli.app import execute
from cuberig.common.errors import CuberigError
from cuberig.common.files import CACHE_VARIABLE, STATE_VARIABLE
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.warmup import WARM_UPS
from cuberig.robot.controllers.firmware.twin import SimBoard
from cuberig.robot.sim.faults import Faults
from cuberig.robot.sim.port import SimPort
from cuberig.solver.registry import FAST, load_solver
from tests.support import ROOT, SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """The fast solver's tables are kept between runs, and away from the user's own."""
    os.environ[CACHE_VARIABLE] = str(ROOT / ".pytest_cache" / "tables")


@pytest.fixture(autouse=True)
def _no_warm_up_left():
    """One that outlived its test would use the next test's folders."""
    yield
    for warm_up in WARM_UPS.values():
        warm_up.stop()
        warm_up.wait(JobListener())


@pytest.fixture
def first_answer(tables, monkeypatch):
    """For tests that need a solution quickly, or the same one each run, and not a good one."""
    monkeypatch.setattr("cuberig.solver.twophase.search.DEFAULT_SECONDS", 0)
    monkeypatch.setattr("cuberig.solver.twophase.search.SEARCH_TIME_RATIO", 0)
    monkeypatch.setattr("cuberig.solver.twophase.search.DEFAULT_THREADS", 1)


@pytest.fixture
def cpu_clock(monkeypatch):
    """A search then gets as far in its time on a busy machine as on an idle one."""
    monkeypatch.setattr("cuberig.solver.twophase.search.clock", time.process_time)


@pytest.fixture(scope="session")
def tables():
    try:
        return load_solver(FAST).load_tables(JobListener())
    except CuberigError as error:
        pytest.skip(error.cause)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared, which is not part of the project")
    return SHARED


@pytest.fixture(scope="session")
def referee(shared):
    """A cube model that shares no code with ours."""
    spec = importlib.util.spec_from_file_location("referee", shared / "tools/referee.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Keeps records and logs out of the user's own folder, in subprocesses too."""
    folder = tmp_path / "state"
    monkeypatch.setenv(STATE_VARIABLE, str(folder))
    return folder


@pytest.fixture
def real_port(monkeypatch):
    """A name that passes for a real port, with a simulated board behind it. It takes faults."""

    def open_port(name, baud):
        return SimPort(SimBoard(), baud, Faults.from_url(name.replace("COM7", "sim://")))

    monkeypatch.setattr("cuberig.robot.controllers.base.open_port", open_port)
    return "COM7"


@pytest.fixture
def typing(monkeypatch):
    """Give the lines that a person at a terminal will type."""

    def type_in(*lines):
        keyboard = io.StringIO("".join(f"{line}\n" for line in lines))
        keyboard.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", keyboard)

    return type_in


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def json(self):
        [only] = self.lines
        return only


@pytest.fixture
def cuberig(capsys):
    """Run a command line in this process."""

    def run(*arguments):
        status = execute([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run
