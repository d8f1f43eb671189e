"""Plan how a rig shows every sticker to its cameras."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import InputError, ReplayError
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import Action
from cuberig.robot.planning.planner import Edge, MotionPlan, Planner, RigState, Route, dijkstra
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.cubies import ORBITS
from cuberig.solver.model.geometry import CENTRES, STICKERS
from cuberig.solver.model.moves import Move, invert, permutation, permute, simplify
from cuberig.solver.model.orientation import Orientation

# How many of the nearest useful views are compared before one is chosen.
_VIEWS_COMPARED = 120
# The search for them stops after this many, since turns lead to more views than could be listed.
_MOST_VIEWS = 20_000
_UNCOVER = "Check `hidden` in the rig file, or move the camera so that less is covered."

# The rig's state, and where the turns so far have taken each sticker.
_Node = tuple[RigState, bytes]


class Shot(NamedTuple):
    """Actions, then a picture from each camera.

    `stickers` are nine for each face in view, hidden or not, numbered as before the scan.
    """

    actions: tuple[Action, ...]
    stickers: tuple[int, ...]


@dataclass(frozen=True)
class ScanPlan:
    """`restore` undoes any turns, so that the cube ends in the state that was scanned.

    A turn of `restore` can slip too, so if it has any, the `last_look` comes after it.
    """

    cameras: tuple[CameraMount, ...]
    shots: tuple[Shot, ...]
    restore: MotionPlan
    last_look: Shot | None
    sees_every_centre: bool

    @property
    def action_count(self) -> int:
        return sum(len(s.actions) for s in (*self.shots, self.restore, self.last_look) if s)


# A run scans from the same state more than once.
_PLANS: WeakKeyDictionary[Planner, dict[tuple[RigState, int], ScanPlan]] = WeakKeyDictionary()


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
    plans = _PLANS.setdefault(planner, {})
    if (start, camera_count) not in plans:
        cameras = cameras_of(planner.rig, camera_count)
        plans[start, camera_count] = _plan(planner, start, cameras, cancel or CancelToken())
    return plans[start, camera_count]


def _plan(
    planner: Planner, start: RigState, cameras: tuple[CameraMount, ...], cancel: CancelToken
) -> ScanPlan:
    """Greedy next-best-view: go each time to the view that shows the most new stickers a second."""
    in_frame = [place for camera in cameras for place in camera.places]
    in_view = [place for camera in cameras for place in camera.visible_places]
    # No move takes a corner's sticker to an edge's place, or an edge's to a corner's.
    for orbit in ORBITS:
        if set(in_view).isdisjoint(chain(*orbit.slots)):
            cause = (
                f"The {planner.rig.name} rig's cameras can never see a sticker of any {orbit.word}."
            )
            raise InputError("cannot-plan", cause, hint=_UNCOVER)
    node = (start, permutation(()))
    shots: list[Shot] = []
    turns: list[Move] = []
    unseen = set(range(54))
    framed: set[int] = set()
    while wanted := _still_wanted(unseen, framed):
        (rig_state, table), route = _next_view(planner, in_view, node, wanted, cancel)
        edges = [*route.edges, Edge.of(planner.rig.camera_pose(rig_state.pose), rig_state)]
        node = (edges[-1].to, table)
        shots.append(Shot(tuple(edge.action for edge in edges), _stickers_at(in_frame, node)))
        turns += [turn for edge in edges for turn in edge.turns]
        unseen -= set(_stickers_at(in_view, node))
        framed |= set(shots[-1].stickers)
    _replay(shots, in_frame, start)
    restore = planner.plan(Cube().apply(turns), invert(simplify(turns)), node[0])
    last_look = None
    if restore.moves:
        restored = _stickers_at(in_frame, (restore.end, permutation(())))
        last_look = Shot((planner.rig.camera_pose(restore.end.pose),), restored)
    return ScanPlan(cameras, tuple(shots), restore, last_look, unseen.isdisjoint(CENTRES))


def _still_wanted(unseen: set[int], framed: set[int]) -> set[int]:
    """Hidden stickers are not needed where the rest of their pieces determine them.

    Two of a corner's stickers determine the third, and eleven edges the twelfth.
    """
    wanted = unseen - set(CENTRES)
    pieces = [STICKERS[n].piece for n in wanted]
    inferable = len(set(pieces)) == len(pieces) and sum(0 in piece for piece in pieces) <= 1
    return set() if wanted <= framed and inferable else wanted


def _stickers_at(places: Sequence[int], node: _Node) -> tuple[int, ...]:
    (held, _), table = node
    own_places = _own_places(held)
    return tuple(table.index(own_places[place]) for place in places)


@cache
def _own_places(held: Orientation) -> tuple[int, ...]:
    return tuple(permute(range(54), held.rotations))


def _next_view(
    planner: Planner, in_view: Sequence[int], start: _Node, unseen: set[int], cancel: CancelToken
) -> tuple[_Node, Route]:
    def rotations(node: _Node) -> Iterator[tuple[Edge, _Node]]:
        return ((edge, (edge.to, node[1])) for edge in planner.edges(node[0]) if not edge.turns)

    def any_actions(node: _Node) -> Iterator[tuple[Edge, _Node]]:
        for edge in planner.edges(node[0]):
            yield edge, (edge.to, node[1].translate(permutation(edge.turns)))

    def gain(node: _Node) -> int:
        cancel.check()
        return len(unseen.intersection(_stickers_at(in_view, node)))

    # Layers are turned only on a rig that has no other way to show a sticker.
    for onward in (rotations, any_actions):
        searched = islice(dijkstra(start, onward), _MOST_VIEWS)
        useful = (found for found in searched if gain(found[0]))
        if nearest := list(islice(useful, _VIEWS_COMPARED)):
            pause = planner.rig.camera_seconds + 0.01
            return max(nearest, key=lambda found: gain(found[0]) / (found[1].seconds + pause))
    cause = f"No way was found for the {planner.rig.name} rig to show every sticker."
    raise InputError("cannot-plan", cause, hint=_UNCOVER)


def _replay(shots: list[Shot], in_frame: Sequence[int], start: RigState) -> None:
    stickers = permute(range(54), start.orientation.rotations)
    for shot in shots:
        stickers = permute(stickers, (move for action in shot.actions for move in action.moves))
        if tuple(stickers[n] for n in in_frame) != shot.stickers:
            raise ReplayError("scan plan", Cube().facelets)
