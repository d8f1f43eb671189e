import importlib.util
import io
import json
import os
import time
from typing import NamedTuple

import pytest
from hypothesis import settings

from cuberig.cli.app import execute
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.tables import FOLDER_VARIABLE, fast_solver_fault, ready_tables
from tests.support import ROOT, SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Get the fast solver ready once, before any worker starts, and away from the user's cache."""
    if hasattr(config, "workerinput") or fast_solver_fault():
        return
    folder = ROOT / ".pytest_cache" / "tables"
    os.environ[FOLDER_VARIABLE] = str(folder)
    if not (config.option.help or config.option.collectonly):
        ready_tables(JobListener())


@pytest.fixture(autouse=True)
def no_thinking(monkeypatch):
    """Unless a test gives a time, the fast solver returns its first answer, the same each run."""
    monkeypatch.setattr("cuberig.robot.planning.planner._BEAM_BUDGET", 0)
    if not fast_solver_fault():
        monkeypatch.setattr("cuberig.solver.twophase.search.DEFAULT_SECONDS", 0)
        monkeypatch.setattr("cuberig.solver.twophase.search.SEARCH_TIME_RATIO", 0)
        monkeypatch.setattr("cuberig.solver.twophase.search.DEFAULT_THREADS", 1)


@pytest.fixture
def cpu_clock(monkeypatch):
    """A search then gets as far in its time on a busy machine as on an idle one."""
    monkeypatch.setattr("cuberig.solver.twophase.search.clock", time.process_time)


@pytest.fixture(scope="session")
def tables():
    if fault := fast_solver_fault():
        pytest.skip(fault)
    return ready_tables(JobListener())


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
    """Keeps run records out of the user's own folder."""
    folder = tmp_path / "state"
    monkeypatch.setattr("cuberig.pipeline.record.user_state_path", lambda *_, **__: folder)
    return folder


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
