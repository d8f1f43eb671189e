"""Teach a rig's fixed cameras where the cube is in their pictures, from any front end."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from cuberig.common.errors import InputError, Remedy, RigError, ScanError
from cuberig.common.words import counted, listed
from cuberig.pipeline.bench import Bench, Chore, Prompt
from cuberig.pipeline.calibrate import RigEditor
from cuberig.pipeline.cameras.mounts import settings_of, unmirrored, view_of
from cuberig.pipeline.cameras.scan import Frames, read_pictures, saved_frame, take_pictures
from cuberig.pipeline.cameras.sources import bench_for, own_cameras, saved_pictures
from cuberig.pipeline.listener import JobListener, Phase
from cuberig.pipeline.record import RunJournal
from cuberig.pipeline.session import connect, stoppable
from cuberig.robot.config.camera_mount import CameraMount, place_name
from cuberig.robot.config.rig_file import load_rig
from cuberig.robot.planning.planner import Planner
from cuberig.robot.planning.scan import ScanPlan, cameras_of, plan_scan
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import THREE, TWO
from cuberig.solver.parsing.notation import parse_moves
from cuberig.vision.fixed.cover import ENOUGH_PICTURES
from cuberig.vision.fixed.proposal import Proposal, propose
from cuberig.vision.frame import Frame
from cuberig.vision.sources.images import image_paths

_MOST_PICTURES = 24
# Made between scans that take too few pictures. Five repeats on a 3x3 bring no sticker back.
_STIRS = {THREE: parse_moves("B' F L R D' U' B' F"), TWO: parse_moves("R U F'")}
_LOAD = "Put a well scrambled {name} in the rig, {way}. It may be scrambled further."
_CHECK_LABELS = "Check the order of the cameras, and that each label was on that side of the rig."

_Scan = tuple[ScanPlan, list[Frames]]


class CameraGuide(JobListener, ABC):
    """Asks the camera's owner. To give up, raise from `review`."""

    # Whether the rig should first hold the cube still in view, for `is_aimed`.
    aims = False

    def is_aimed(self, frames: Frames) -> bool:
        """Shown a new picture from each camera for as long as it says no."""
        return True

    @abstractmethod
    def review(self, camera: str, proposal: Proposal) -> Proposal | None:
        """A corrected proposal, which is reviewed in its turn, or None to keep this one."""


class Teaching(RigEditor):
    """The file is saved after each camera."""

    def run(
        self,
        port: str | None,
        cameras: Sequence[str],
        guide: CameraGuide,
        bench: Bench | None = None,
    ) -> None:
        """With no `cameras` it takes the rig file's. A `bench` takes their place and the port's."""
        if bench is None and not (cameras := cameras or own_cameras(self.rig, port or "")):
            cause = f"The {self.rig.name} rig's file gives no camera a device."
            raise InputError("no-camera", cause, hint=Remedy.NAME_CAMERA)
        mounts = cameras_of(self.rig, len(bench.cameras if bench else cameras))
        scans: list[_Scan] = []
        if sources := saved_pictures(cameras):
            pictures = [_load(source, guide) for source in sources]
        else:
            scans = self._take(port, cameras, guide, bench)
            pictures = list(zip(*(shot for _, taken in scans for shot in taken), strict=True))
        for number, (mount, frames) in enumerate(zip(mounts, pictures, strict=True)):
            table = ("camera",) if mount is self.rig.camera else ("cameras", number)
            name = "camera" if len(table) == 1 else f"camera {number + 1}"
            proposal = _agreed(name, [unmirrored(frame, mount) for frame in frames], mount, guide)
            settings = settings_of(proposal.outline)
            if set(hidden := [place_name(n, mount.shape) for n in proposal.hidden]) != set(
                mount.hidden
            ):
                settings["hidden"] = hidden
            self.save(name, table, settings)
        try:
            if scans:
                _check(scans[:2], cameras_of(load_rig(self.path), len(mounts)), guide)
        except RigError:
            # These labels give legal but wrong cubes, so no scan may use them.
            self.revert()
            raise

    def _take(
        self, port: str | None, cameras: Sequence[str], guide: CameraGuide, bench: Bench | None
    ) -> list[_Scan]:
        """The rig takes them, so that its grippers are where they will be in a scan."""
        if bench is None and port is None:
            cause = "The rig has to show its cameras the cube, and no port was given."
            raise InputError("usage", cause, hint=Remedy.NAME_PORT).add_hints(
                "Or give the path of a picture or folder, which must exist."
            )
        planner, way = Planner(self.rig), "any way round"
        if self.rig.shape.centres:
            way = f"with the white centre on top and the green centre facing {self.rig.front}"
        with (
            nullcontext(bench)
            if bench
            else bench_for(self.rig, port or "", cameras, guide) as opened
        ):
            with stoppable(Phase.PLANNING):
                plan = plan_scan(planner, planner.loaded, len(opened.cameras), guide.cancel)
            with connect(planner, opened, guide) as session:
                session.load(Prompt(Chore.LOAD, _LOAD.format(name=self.rig.shape.name, way=way)))
                # An unfinished run's cube may be this one, so its record no longer holds.
                RunJournal(self.rig, opened.port, None, guide, None)
                if guide.aims:
                    session.enter(Phase.SCANNING)
                    session.perform(plan.shots[0].actions)
                    while not guide.is_aimed(session.capture()):
                        guide.cancel.check()
                scans = [take_pictures(session, Phase.SCANNING)]
                while sum(len(taken) for _, taken in scans) < ENOUGH_PICTURES:
                    session.enter(Phase.TURNING)
                    session.carry_out(
                        planner.plan(Cube(), _STIRS[self.rig.shape], session.rig_state)
                    )
                    scans.append(take_pictures(session, Phase.SCANNING))
        return scans


def findings(proposal: Proposal) -> list[str]:
    """What an owner should know before keeping a proposal."""
    count, cover = len(proposal.frames), proposal.cover
    if cover is None:
        return ["No cube was found at this outline, so it cannot be kept."]
    found = [f"The outline fits {count - proposal.unclear} of {counted(count, 'picture')}."]
    hidden, name = proposal.hidden, partial(place_name, shape=proposal.outline.view.shape)
    if partly := [sticker for sticker in cover.partly if sticker not in hidden]:
        found.append(f"Partly covered: {listed(map(name, partly))}.")
    if hidden:
        found.append(f"Hidden: {listed(map(name, hidden))}.")
    if cover.pictures < ENOUGH_PICTURES:
        found.append(
            f"Finding all that is covered takes {ENOUGH_PICTURES} pictures with different "
            f"stickers, not {cover.pictures}. Hide any other sticker that cannot be seen."
        )
    return found


def _check(scans: Sequence[_Scan], mounts: tuple[CameraMount, ...], listener: JobListener) -> None:
    """With the centres hidden, wrong labels can give a legal cube. Only a known turn shows that."""
    try:
        first, *stirred = (
            read_pictures(replace(plan, cameras=mounts), taken, WESTERN_SCHEME)
            for plan, taken in scans
        )
    except ScanError as error:
        listener.notice(f"As taught, the cameras could not read this cube. {error.cause}")
        listener.notice(f"{_CHECK_LABELS} If they are right, try a scan.")
        return
    if any(cube != first.apply(_STIRS[first.shape]) for cube in stirred):
        cause = "The cube that the cameras read did not change as the rig turned it."
        raise RigError("rig-scan-failed", cause, hint=_CHECK_LABELS).add_hints(Remedy.CALIBRATE)
    listener.notice("As taught, the cameras read this cube.")


def _load(source: Path, listener: JobListener) -> Sequence[Frame]:
    paths = image_paths([source], listener.notice)
    if len(paths) > _MOST_PICTURES:
        listener.notice(f"Only the first {_MOST_PICTURES} pictures in {source} are used.")
    return [saved_frame(path) for path in paths[:_MOST_PICTURES]]


def _agreed(name: str, frames: Sequence[Frame], mount: CameraMount, guide: CameraGuide) -> Proposal:
    proposal = propose(frames, view_of(mount)).with_hidden(mount.hidden_places)
    while corrected := guide.review(name, proposal):
        guide.cancel.check()
        proposal = corrected
    if not proposal.fits:
        cause = f"No cube was found in the pictures from {name}."
        hint = "Check the light, and that its table in the rig file names the sides that it sees."
        raise InputError("no-face", cause, hint=hint)
    return proposal
