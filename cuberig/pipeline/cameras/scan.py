"""Scan the cube that is in a rig, with the rig's own cameras or with pictures saved from them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, starmap
from pathlib import Path
from typing import NamedTuple

from cuberig.common.errors import CuberigError, ScanError
from cuberig.pipeline.cameras.mounts import MountReader
from cuberig.pipeline.listener import JobListener, Phase, chosen
from cuberig.pipeline.session import Session
from cuberig.robot.planning.planner import MotionPlan, Planner
from cuberig.robot.planning.scan import ScanPlan, Shot, plan_scan
from cuberig.solver.model.colours import Scheme
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import Moves
from cuberig.vision.estimate.result import AmbiguousScanError
from cuberig.vision.estimate.state import estimate_known_layout, estimate_state, verify_state
from cuberig.vision.frame import Frame
from cuberig.vision.observation import FaceObservation
from cuberig.vision.sources.images import downscaled, image_paths, load_image

# A frame from each camera.
Frames = Sequence[Frame]


class RigScan(NamedTuple):
    """`cube` is as it was before the scan, and named as it was loaded.

    `turning` is any turns of the scan that were not undone, and `seconds` is the time they took.
    """

    cube: Cube
    turning: MotionPlan | None = None
    seconds: float = 0.0

    @property
    def as_left(self) -> Cube:
        return self.cube.apply(self.turning.moves) if self.turning else self.cube


def scan_in_rig(
    session: Session,
    scheme: Scheme,
    phase: Phase,
    goes_on: Callable[[Cube, Moves], bool] = lambda cube, turns: False,
) -> RigScan:
    """`scheme` is used only if some centres cannot be seen.

    Given the cube and the scan's turns, `goes_on` says whether a solve starts from there.
    Otherwise, and after a refusal, the cube is restored.
    """
    plan, seconds = _begin(session, phase), 0.0
    observe, reading = _observer(plan), []
    # Each picture is read while the rig moves on to the next.
    with ThreadPoolExecutor(1) as pool:
        for number, shot in enumerate(plan.shots):
            seconds += session.perform(shot.actions) - shot.actions[-1].seconds
            reading.append(pool.submit(observe, number, session.capture()))
            session.listener.progress(phase.title(), number + 1, len(plan.shots))
    try:
        seen = [observation for picture in reading for observation in picture.result()]
        cube = _estimate(plan, seen, scheme)
    except CuberigError:
        session.carry_out(plan.restore)
        raise
    if goes_on(cube, plan.showing.moves):
        actions = [action for shot in plan.shots for action in shot.actions[:-1]]
        turning = replace(plan.showing, actions=tuple(actions))
        return RigScan(cube, turning, seconds) if turning.moves else RigScan(cube)
    session.carry_out(plan.restore)
    if plan.last_look:
        session.perform(plan.last_look.actions)
        again = observe(len(plan.shots), session.capture())
        try:
            _verify(plan, cube, seen, again)
        except ScanError:
            session.clear_state()
            raise
    return RigScan(cube)


def take_pictures(session: Session, phase: Phase) -> tuple[ScanPlan, list[Frames]]:
    """A scan whose frames are kept and not read. The cube is restored."""
    plan = _begin(session, phase)
    taken: list[Frames] = []
    for shot in plan.pictures:
        if shot is plan.last_look:
            session.carry_out(plan.restore)
        session.perform(shot.actions)
        taken.append(session.capture())
        session.listener.progress(phase.title(), len(taken), len(plan.pictures))
    if not plan.last_look:
        session.carry_out(plan.restore)
    return plan, taken


def read_pictures(plan: ScanPlan, taken: Sequence[Frames], scheme: Scheme) -> Cube:
    pictures = list(starmap(_observer(plan), enumerate(taken)))
    seen = list(chain(*pictures[: len(plan.shots)]))
    cube = _estimate(plan, seen, scheme)
    if plan.last_look:
        _verify(plan, cube, seen, pictures[-1])
    return cube


def _begin(session: Session, phase: Phase) -> ScanPlan:
    cameras = len(session.bench.cameras)
    plan = plan_scan(session.planner, session.rig_state, cameras, session.listener.cancel)
    session.enter(phase, len(plan.showing.actions))
    return plan


def _observer(plan: ScanPlan) -> Callable[[int, Frames], list[FaceObservation]]:
    """Reads the frames of each of the plan's pictures, given its index."""
    readers = [MountReader(mount) for mount in plan.cameras]

    def observe(index: int, frames: Frames) -> list[FaceObservation]:
        seen = []
        for camera, (reader, frame) in enumerate(zip(readers, frames, strict=True), 1):
            owner = f"camera {camera}'s" if len(readers) > 1 else "the rig's"
            name = f"{owner} picture {index + 1}"
            seen += reader.observe(frame, name, plan.pictures[index].covered)
        return seen

    return observe


def _verify(
    plan: ScanPlan, cube: Cube, seen: Sequence[FaceObservation], again: Sequence[FaceObservation]
) -> None:
    if not verify_state(cube, _unlinked(seen), _unlinked(again), _stickers(plan, plan.pictures)):
        cause = "A turn slipped as the cube was put back."
        raise ScanError("changed-cube", cause, hint="Scan it again.")


def scan_saved(
    planner: Planner,
    sources: Sequence[Path],
    scheme: Scheme,
    pick: int | None,
    listener: JobListener,
) -> Cube:
    """From a picture or a folder for each camera.

    Where the rig would have to move the cube between pictures, they may show it any way round.
    """
    plan = plan_scan(planner, planner.loaded, len(sources), listener.cancel)
    is_one_shot = len(plan.shots) == 1
    seen: list[FaceObservation] = []
    for source, mount in zip(sources, plan.cameras, strict=True):
        reader, paths = MountReader(mount), image_paths([source], listener.notice)
        if is_one_shot and len(paths) > 1:
            listener.notice(f"This rig takes one picture a camera, so only {paths[0]} is read.")
        for path in paths[:1] if is_one_shot else paths:
            listener.cancel.check()
            seen += reader.observe(saved_frame(path), str(path), plan.shots[0].covered)
    if is_one_shot:
        if not plan.sees_every_centre:
            top, front = scheme[Face.U.number], scheme[Face.F.number]
            listener.notice(
                f"Some centres are hidden, so the reading is right only if the cube in these "
                f"pictures has its {top} centre on top and its {front} centre in front."
            )
        found = (_estimate(plan, seen, scheme),)
        return chosen(found, pick, listener) or found[0]
    scan = estimate_state(seen, mirrored=False).require_scan()
    if (cube := chosen(scan.candidates, pick, listener)) is None:
        raise AmbiguousScanError(scan)
    return cube


def saved_frame(path: Path) -> Frame:
    return downscaled(load_image(path)[0])


def _estimate(plan: ScanPlan, seen: Sequence[FaceObservation], scheme: Scheme) -> Cube:
    known = None if plan.sees_every_centre else scheme
    return estimate_known_layout(_unlinked(seen), _stickers(plan, plan.shots), known).cube


def _unlinked(seen: Sequence[FaceObservation]) -> list[FaceObservation]:
    """The plan says how faces meet, and after a turn they are not the cube's own."""
    return [replace(observation, adjacencies=()) for observation in seen]


def _stickers(plan: ScanPlan, shots: Sequence[Shot]) -> list[Sequence[int]]:
    """Those of each face in each picture."""
    every, cells = [n for shot in shots for n in shot.stickers], plan.cameras[0].shape.cells
    return [every[first : first + cells] for first in range(0, len(every), cells)]
