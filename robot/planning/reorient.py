"""Plan how a rig shows a stack's cube to its camera and poses it, turning no layer."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from cuberig.common.errors import InputError, ReplayError
from cuberig.robot.motion import Action
from cuberig.robot.planning.planner import Edge, Planner, RigState, dijkstra
from cuberig.robot.planning.scan import camera_of
from cuberig.robot.planning.views import clear_views
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation, face_turns
from cuberig.solver.stack.placement import turned
from cuberig.solver.stack.puzzle import Faces, Sides

# The rig's state, and the cube's own faces that the camera has seen.
_Node = tuple[RigState, frozenset[Face]]


class Look(NamedTuple):
    """Actions, after which the camera sees this face of the cube as it was loaded."""

    actions: tuple[Action, ...]
    face: Face


class Way(NamedTuple):
    """Actions, after which the rig can let the cube go. `seconds` includes doing that."""

    actions: tuple[Action, ...]
    seconds: float
    end: RigState


def require_rotation(planner: Planner) -> None:
    rig = planner.rig
    if rig.size != 3:
        cause = f"The {rig.name} rig takes a {rig.shape.name}, and not a stack's cubes."
        raise InputError("wrong-size", cause, hint="Choose another rig, or turn the cubes by hand.")
    if not rig.rotates_cube or len(ways_from(planner, planner.loaded)) < len(ORIENTATIONS):
        cause = f"The {rig.name} rig cannot rotate a whole cube every way, as a stack needs."
        hint = "Use a flip or gripper rig, or turn the cubes by hand."
        raise InputError("cannot-rotate", cause, hint=hint)


@lru_cache(maxsize=8)
def plan_looks(planner: Planner, start: RigState) -> tuple[Look, ...]:
    """The quickest way to show the camera all six faces."""
    if len(camera_of(planner.rig).sides) > 1:
        cause = "The rig's camera looks at an edge or a corner, and a stack is read square on."
        hint = "Aim it at one face and say so in the rig file, or type the cubes."
        raise InputError("no-camera", cause, hint=hint)

    def onward(node: _Node) -> Iterator[tuple[Edge, _Node]]:
        rig_state, seen = node
        face = face_in_view(planner, rig_state)
        if face not in seen and _is_clear(planner, rig_state):
            aim = Edge.of(planner.rig.camera_pose(rig_state.pose), rig_state)
            yield aim, (aim.to, seen | {face})
        else:
            yield from ((edge, (edge.to, seen)) for edge, _ in _rotations(planner, rig_state))

    nothing: frozenset[Face] = frozenset()
    found = dijkstra((start, nothing), onward)
    route = next(route for (_, seen), route in found if len(seen) == len(FACES))
    looks: list[Look] = []
    actions: list[Action] = []
    for edge in route.edges:
        actions.append(edge.action)
        if edge.action.name == planner.rig.camera_pose(edge.to.pose).name:
            looks.append(Look(tuple(actions), face_in_view(planner, edge.to)))
            actions.clear()
    _replay(tuple(action for look in looks for action in look.actions), start, route.edges[-1].to)
    return tuple(looks)


def face_in_view(planner: Planner, rig_state: RigState) -> Face:
    return rig_state.orientation.face_at(camera_of(planner.rig).face)


@lru_cache(maxsize=8)
def ways_from(
    planner: Planner, start: RigState, looking: bool = False
) -> Mapping[Orientation, Way]:
    """The quickest way to each orientation. With `looking`, it ends with the camera aimed."""
    rig = planner.rig
    ways: dict[Orientation, Way] = {}
    for rig_state, route in dijkstra(start, lambda rig_state: _rotations(planner, rig_state)):
        if rig.may_end(rig_state.pose) and (not looking or _is_clear(planner, rig_state)):
            aim = [rig.camera_pose(rig_state.pose)] if looking else []
            end = rig_state._replace(pose=aim[0].pose) if aim else rig_state
            seconds = route.seconds + sum(a.seconds for a in (*aim, rig.parking(end.pose)))
            if rig_state.orientation not in ways or seconds < ways[rig_state.orientation].seconds:
                actions = (*(edge.action for edge in route.edges), *aim)
                ways[rig_state.orientation] = Way(actions, seconds, end)
    for way in ways.values():
        _replay(way.actions, start, way.end)
    return ways


def ways_to_show(lying: Faces, ways: Mapping[Orientation, Way]) -> dict[Sides, Way]:
    """The quickest way to everything that a cube can show, given its faces as it was loaded."""
    slowest_first = sorted(ways.items(), key=lambda item: -item[1].seconds)
    return {turned(lying, held)[:4]: way for held, way in slowest_first}


def _is_clear(planner: Planner, rig_state: RigState) -> bool:
    return rig_state.pose in clear_views(planner, tuple(camera_of(planner.rig).face.stickers))


def _rotations(planner: Planner, rig_state: RigState) -> Iterator[tuple[Edge, RigState]]:
    return ((edge, edge.to) for edge in planner.edges(rig_state) if not edge.turns)


def _replay(actions: tuple[Action, ...], start: RigState, end: RigState) -> None:
    moves = (move for action in actions for move in action.moves)
    if face_turns(moves, start.orientation) != ((), end.orientation):
        raise ReplayError("plan", "of a stack's cube")
