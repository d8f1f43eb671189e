import numpy as np
import pytest

from benchmarks.taught import sets_by_camera, trials
from cuberig.pipeline.bench import RealBench
from cuberig.pipeline.cameras.scan import scan_in_rig
from cuberig.pipeline.cameras.teach import CameraGuide, Teaching
from cuberig.pipeline.cameras.virtual import VirtualCamera
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.run import run
from cuberig.pipeline.run_request import RunRequest
from cuberig.pipeline.simulation import SimBench
from cuberig.robot.config.rig_file import load_rig, rig_text
from cuberig.solver.model.colours import WESTERN_SCHEME
from tests.support import (
    edited_rig,
    edited_rig_text,
    loaded,
    refused,
    run_on,
    scrambled,
    seeded_cube,
)

pytestmark = pytest.mark.usefixtures("first_answer")


class Owner(CameraGuide):
    """Turns each camera's labels as often as told, and keeps the outline."""

    def __init__(self, *turns):
        super().__init__()
        self.turns = {f"camera {n}": count for n, count in enumerate(turns, 1)}
        self.notices = []
        self.notice = self.notices.append

    def review(self, camera, proposal):
        self.turns[camera] = self.turns.get(camera, 0) - 1
        return proposal.turned() if self.turns[camera] >= 0 else None


def teach(path, text, cameras, owner):
    """Returns the bench, whose cameras stay where they were, with the taught rig."""
    path.write_text(text, encoding="utf-8")
    bench = SimBench(load_rig(path), cameras=cameras, seed=1)
    Teaching(str(path)).run(None, (), owner, bench)
    bench.rig = load_rig(path)
    return bench


def scan(bench):
    with loaded(bench) as session:
        return scan_in_rig(session, WESTERN_SCHEME, Phase.SCANNING).cube


@pytest.fixture(scope="module")
def corners(tmp_path_factory):
    """The file of a rig whose two corner cameras have been taught."""
    path = tmp_path_factory.mktemp("taught") / "mine.toml"
    teach(path, rig_text("six-stepper"), 2, Owner())
    return path


@pytest.mark.parametrize(
    ("name", "aim"), [("four-gripper", ""), ("cubotino", 'edge = "below"\nmirrored = true')]
)
def test_a_taught_camera_reads_the_cube(tmp_path, name, aim):
    text, owner = edited_rig_text(name, ("[camera]", f"[camera]\n{aim}")), Owner()
    bench = teach(tmp_path / "mine.toml", text, 1, owner)
    assert bench.rig.camera.outline
    assert owner.notices[-1] == "As taught, the cameras read this cube."
    assert scan(SimBench(bench.rig, cameras=1, seed=2)) == seeded_cube(2)


def test_teaching_adds_to_the_file_and_finds_the_shafts(corners):
    lines = iter(corners.read_text(encoding="utf-8").splitlines())
    assert all(line in lines for line in rig_text("six-stepper").splitlines())
    rig = load_rig(corners)
    assert rig.camera.outline is None
    assert [len(mount.covered) for mount in rig.cameras] == [3, 3]


def test_teaching_again_replaces_what_was_taught(corners, tmp_path):
    before = load_rig(corners).cameras
    after = teach(tmp_path / "mine.toml", corners.read_text("utf-8"), 2, Owner()).rig.cameras
    for old, new in zip(before, after, strict=True):
        assert old.outline != new.outline
        assert np.array(new.outline) == pytest.approx(np.array(old.outline), abs=0.02)


def test_a_knock_stops_a_run_before_any_turn_and_says_which_camera(corners):
    cube = scrambled("R U")
    bench = SimBench(load_rig(corners), cube=cube, cameras=2, seed=1)
    second = VirtualCamera(bench.mechanism, bench.rig.cameras[1], 1, 1)
    bench.cameras[1], second.knock = second.capture, (0.5, 0)
    with refused("rig-scan-failed", "knocked.*camera 2's.*teach it again"):
        run_on(bench)
    assert bench.mechanism.cube == cube
    second.knock = (0.08, 0)
    assert run_on(bench).solved


def test_labels_on_the_wrong_sides_are_caught_though_they_give_a_legal_cube(tmp_path):
    with refused("rig-scan-failed", "did not change as the rig turned it"):
        teach(tmp_path / "mine.toml", rig_text("six-stepper"), 2, Owner(1, 2))
    assert (tmp_path / "mine.toml").read_text("utf-8") == rig_text("six-stepper")


def test_the_owner_is_told_if_the_taught_cameras_read_no_cube(tmp_path):
    teach(tmp_path / "mine.toml", rig_text("six-stepper"), 2, owner := Owner(1))
    assert "could not read" in owner.notices[-2]


def test_a_real_rig_does_not_move_until_the_owner_has_loaded_it(tmp_path, real_port):
    bench = SimBench(load_rig("six-stepper"), cameras=2)
    owner = Owner()
    with refused("not-confirmed"):
        Teaching("six-stepper", tmp_path / "mine.toml").run(
            None, (), owner, RealBench(bench.rig, real_port, bench.cameras)
        )
    assert not (tmp_path / "mine.toml").exists()


def test_an_outline_that_no_cube_has_is_refused_before_the_port_is_opened():
    taught = "picture_size = [64, 48]\noutline = [[0, 0], [1, 1], [1, 0], [0, 1]]"
    rig = edited_rig("cubotino", ("[camera]", f"[camera]\n{taught}"))
    with refused("bad-rig-file", "Teach the camera"):
        run(RunRequest(rig, "no-such-port", cameras=("0",)), JobListener())


@pytest.mark.slow
def test_real_cameras_taught_on_one_cube_read_another(shared):
    photos = shared / "data/photos"
    pairs = [cases[:2] for cases in sets_by_camera(photos).values()][:4]
    outcomes = [outcome for pair in pairs for _, outcome, _ in trials(pair, photos)]
    assert "WRONG" not in outcomes
    assert outcomes.count("right") > len(outcomes) / 2
