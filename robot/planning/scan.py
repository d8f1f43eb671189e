"""Plan how a rig shows every sticker to its cameras."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import InputError
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import Action
from cuberig.robot.planning.planner import MotionPlan, Planner, RigState
from cuberig.robot.planning.views import View, ViewPlanner
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import invert, permute
from cuberig.solver.model.pieces import ORBITS_OF

_UNCOVER = "Check `hidden` in the rig file, or move the camera so that less is covered."


class Shot(NamedTuple):
    """Actions, then a picture from each camera.

    `stickers` are those of each face in view, hidden or not, numbered as before the scan.
    `covered` are the places that the mechanism lies over.
    """

    actions: tuple[Action, ...]
    stickers: tuple[int, ...]
    covered: frozenset[int]


@dataclass(frozen=True)
class ScanPlan:
    """`showing` is every action of the `shots`. `restore` undoes any turns that they make.

    A turn of `restore` can slip too, so if it has any, the `last_look` comes after it.
    """

    cameras: tuple[CameraMount, ...]
    shots: tuple[Shot, ...]
    showing: MotionPlan
    restore: MotionPlan
    last_look: Shot | None
    sees_every_centre: bool

    @property
    def pictures(self) -> tuple[Shot, ...]:
        return (*self.shots, self.last_look) if self.last_look else self.shots


def cameras_of(rig: Rig, count: int) -> tuple[CameraMount, ...]:
    """Where the cameras are, if the user has this many."""
    if count == 1 and rig.camera:
        return (rig.camera,)
    if not rig.camera and not rig.cameras:
        cause = f"The {rig.name} rig has no camera."
        raise InputError("no-camera", cause, hint="Add a [camera] table to its file.")
    if count > len(rig.cameras):
        cause = f"The {rig.name} rig's file has no places for {count} cameras."
        raise InputError(
            "no-camera", cause, hint="Give fewer, or add a [[cameras]] table for each."
        )
    return tuple(rig.cameras[:count])


def camera_of(rig: Rig) -> CameraMount:
    return cameras_of(rig, 1)[0]


def plan_scan(
    planner: Planner, start: RigState, camera_count: int = 1, cancel: CancelToken | None = None
) -> ScanPlan:
    cameras, cancel = cameras_of(planner.rig, camera_count), cancel or CancelToken()
    search = _view_planner(planner, camera_count)
    # No move takes a corner's sticker to an edge's place, or an edge's to a corner's.
    for orbit in ORBITS_OF[planner.rig.shape]:
        if set(chain(*search.clear.values())).isdisjoint(chain(*orbit.slots)):
            cause = (
                f"The {planner.rig.name} rig's cameras can never see a sticker of any {orbit.word}."
            )
            raise InputError("cannot-plan", cause, hint=_UNCOVER)
    if (views := search.quickest(start.pose, cancel)) is None:
        cause = f"No way was found for the {planner.rig.name} rig to show every sticker."
        raise InputError("cannot-plan", cause, hint=_UNCOVER)
    shots = tuple(_shots(planner.rig, search.in_frame, views, start))
    showing = MotionPlan.of([action for view in views for action in view.actions], start)
    restore, last_look = _undoing(planner, showing), None
    if restore.moves:
        view = search.nearest(restore.end.pose, cancel)
        [last_look] = _shots(planner.rig, search.in_frame, [view], restore.end)
    seen = {
        sticker
        for shot in shots
        for place, sticker in zip(search.in_frame, shot.stickers, strict=True)
        if place in search.visible and place not in shot.covered
    }
    return ScanPlan(
        cameras, shots, showing, restore, last_look, seen.issuperset(planner.rig.shape.centres)
    )


# A run plans its scan before anything moves, and then again for each look.
@lru_cache(maxsize=8)
def _view_planner(planner: Planner, camera_count: int) -> ViewPlanner:
    return ViewPlanner(planner, cameras_of(planner.rig, camera_count))


@lru_cache(maxsize=8)
def _undoing(planner: Planner, showing: MotionPlan) -> MotionPlan:
    shown = Cube.solved(planner.rig.shape).apply(showing.moves)
    return planner.plan(shown, invert(showing.moves), showing.end)


def _shots(
    rig: Rig, in_frame: Sequence[int], views: Sequence[View], start: RigState
) -> Iterator[Shot]:
    """What each shows is found by replaying its actions, and not taken from the search."""
    stickers = permute(range(rig.shape.count), start.orientation.rotations)
    for view in views:
        stickers = permute(stickers, (move for action in view.actions for move in action.moves))
        shown = tuple(stickers[place] for place in in_frame)
        yield Shot(view.actions, shown, rig.covered(view.actions[-1].pose))
