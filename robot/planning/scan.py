"""Plan how a rig shows every sticker to its cameras."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import InputError, ReplayError
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import Action, Pose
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
_UNTURNED = permutation(())


class Shot(NamedTuple):
    """Actions, then a picture from each camera.

    `stickers` are nine for each face in view, hidden or not, numbered as before the scan.
    `covered` are the places that the mechanism lies over.
    """

    actions: tuple[Action, ...]
    stickers: tuple[int, ...]
    covered: frozenset[int]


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
    def pictures(self) -> tuple[Shot, ...]:
        return (*self.shots, self.last_look) if self.last_look else self.shots

    @property
    def action_count(self) -> int:
        return sum(len(s.actions) for s in self.pictures) + len(self.restore.actions)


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


@lru_cache(maxsize=8)
def clear_views(planner: Planner, places: tuple[int, ...]) -> Mapping[Pose, tuple[int, ...]]:
    """The poses to take pictures in, and which of these places show in each.

    They are the poses that cover the fewest, which is none unless a camera faces a motor.
    """
    poses, views = [planner.loaded.pose], {}
    for pose in poses:
        if pose not in views:
            covered = planner.rig.covered(pose)
            views[pose] = tuple(place for place in places if place not in covered)
            poses += [action.pose for action in planner.actions(pose)]
    most = max(map(len, views.values()))
    return {pose: view for pose, view in views.items() if len(view) == most}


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
    views = clear_views(planner, tuple(n for camera in cameras for n in camera.visible_places))
    # No move takes a corner's sticker to an edge's place, or an edge's to a corner's.
    for orbit in ORBITS:
        if set(chain(*views.values())).isdisjoint(chain(*orbit.slots)):
            cause = (
                f"The {planner.rig.name} rig's cameras can never see a sticker of any {orbit.word}."
            )
            raise InputError("cannot-plan", cause, hint=_UNCOVER)
    node = (start, _UNTURNED)
    shots: list[Shot] = []
    turns: list[Move] = []
    unseen = set(range(54))
    framed: set[int] = set()
    while wanted := _still_wanted(unseen, framed):
        node, route = _next_view(planner, views, node, wanted, cancel)
        unseen -= set(_stickers_at(views[node[0].pose], node))
        shot, node = _shot(planner, in_frame, node, route)
        shots.append(shot)
        turns += [turn for edge in route.edges for turn in edge.turns]
        framed |= set(shot.stickers)
    _replay(shots, in_frame, start)
    restore = planner.plan(Cube().apply(turns), invert(simplify(turns)), node[0])
    last_look = None
    if restore.moves:
        node, route = _next_view(planner, views, (restore.end, _UNTURNED), set(range(54)), cancel)
        last_look, _ = _shot(planner, in_frame, node, route)
    return ScanPlan(cameras, tuple(shots), restore, last_look, unseen.isdisjoint(CENTRES))


def _shot(
    planner: Planner, in_frame: Sequence[int], node: _Node, route: Route
) -> tuple[Shot, _Node]:
    """The picture at the end of a route, and where taking it leaves the rig."""
    aim = Edge.of(planner.rig.camera_pose(node[0].pose), node[0])
    actions = tuple(edge.action for edge in (*route.edges, aim))
    shot = Shot(actions, _stickers_at(in_frame, node), planner.rig.covered(aim.to.pose))
    return shot, (aim.to, node[1])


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
    planner: Planner,
    views: Mapping[Pose, tuple[int, ...]],
    start: _Node,
    wanted: set[int],
    cancel: CancelToken,
) -> tuple[_Node, Route]:
    def rotations(node: _Node) -> Iterator[tuple[Edge, _Node]]:
        return ((edge, (edge.to, node[1])) for edge in planner.edges(node[0]) if not edge.turns)

    def any_actions(node: _Node) -> Iterator[tuple[Edge, _Node]]:
        for edge in planner.edges(node[0]):
            yield edge, (edge.to, node[1].translate(permutation(edge.turns)))

    most = min(len(wanted), max(map(len, views.values())))
    pause = planner.rig.camera_seconds + 0.01
    # Layers are turned only on a rig that has no other way to show a sticker.
    for onward in (rotations, any_actions):
        best, best_rate, compared = None, 0.0, 0
        for node, route in islice(dijkstra(start, onward), _MOST_VIEWS):
            cancel.check()
            if compared == _VIEWS_COMPARED or most / (route.seconds + pause) <= best_rate:
                break
            if gain := len(wanted.intersection(_stickers_at(views.get(node[0].pose, ()), node))):
                compared += 1
                if (rate := gain / (route.seconds + pause)) > best_rate:
                    best, best_rate = (node, route), rate
        if best:
            return best
    cause = f"No way was found for the {planner.rig.name} rig to show every sticker."
    raise InputError("cannot-plan", cause, hint=_UNCOVER)


def _replay(shots: list[Shot], in_frame: Sequence[int], start: RigState) -> None:
    stickers = permute(range(54), start.orientation.rotations)
    for shot in shots:
        stickers = permute(stickers, (move for action in shot.actions for move in action.moves))
        if tuple(stickers[n] for n in in_frame) != shot.stickers:
            raise ReplayError("scan plan", Cube().facelets)
