"""Find the quickest actions that make a rig do a job. One search serves every mechanism."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from itertools import count, groupby
from typing import NamedTuple, TypeVar

from cuberig.common.errors import InputError, ReplayError
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import Action, Pose
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import Move, Moves, invert, simplify, turn
from cuberig.solver.model.orientation import ORIENTATIONS, UPRIGHT, Orientation, face_turns
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.problem import RigGraph, Transition

Node = TypeVar("Node", bound=Hashable)

# Once one route has finished a run of turns, slower ones may still try it: this many over the
# whole plan, but at least this many for each run. The least is about all there are on a flip rig.
# Four grippers have thousands of rig states, and a layered solution is too long to try them all.
_BEAM_BUDGET, _LEAST_BEAM_WIDTH = 60_000, 300
_EXCHANGE_TOP_AND_BOTTOM = parse_moves("R L F2 B2 R' L'")


class RigState(NamedTuple):
    """How the cube lies in the rig, and where the actuators are."""

    orientation: Orientation
    pose: Pose


class Edge(NamedTuple):
    """An action from some state. `turns` are those it makes of the cube's own faces."""

    action: Action
    turns: Moves
    to: RigState

    @classmethod
    def of(cls, action: Action, start: RigState) -> "Edge":
        turns, orientation = face_turns(action.moves, start.orientation)
        return cls(action, turns, RigState(orientation, action.pose))


class Route(NamedTuple):
    """A path, kept as its last step and the path before that."""

    seconds: float = 0.0
    last: Edge | None = None
    before: "Route | None" = None

    @property
    def edges(self) -> list[Edge]:
        edges, route = [], self
        while route.last and route.before:
            edges.append(route.last)
            route = route.before
        return edges[::-1]


def dijkstra(
    start: Node, onward: Callable[[Node], Iterable[tuple[Edge, Node]]]
) -> Iterator[tuple[Node, Route]]:
    """Every node that can be reached, with the quickest route to it (Dijkstra's algorithm)."""
    arrival = count()
    best = {start: 0.0}
    queue = [(0.0, next(arrival), start, Route())]
    while queue:
        seconds, _, node, route = heappop(queue)
        if seconds > best[node]:
            continue
        yield node, route
        for edge, after in onward(node):
            later = seconds + edge.action.seconds
            # The allowance keeps rounding errors from choosing between equal routes.
            if later < best.get(after, float("inf")) - 1e-9:
                best[after] = later
                heappush(queue, (later, next(arrival), after, Route(later, edge, route)))


@dataclass(frozen=True)
class MotionPlan:
    """Actions that make `moves`, from the state `start`. A plan may be empty."""

    moves: Moves
    actions: tuple[Action, ...]
    start: RigState
    end: RigState

    @property
    def seconds(self) -> float:
        return sum(action.seconds for action in self.actions)


# The rig's state, the number of the axial move in hand, and the turns that it still needs.
_Progress = tuple[RigState, int, Moves]


class Planner:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.loaded = RigState(UPRIGHT, rig.home)
        self._actions: dict[Pose, list[Action]] = {}
        self._edges: dict[RigState, list[Edge]] = {}

    def actions(self, pose: Pose) -> list[Action]:
        if pose not in self._actions:
            self._actions[pose] = list(self.rig.actions(pose))
        return self._actions[pose]

    def edges(self, rig_state: RigState) -> list[Edge]:
        if rig_state not in self._edges:
            self._edges[rig_state] = [
                Edge.of(action, rig_state) for action in self.actions(rig_state.pose)
            ]
        return self._edges[rig_state]

    def plan(self, cube: Cube, moves: Moves, start: RigState | None = None) -> MotionPlan:
        """The quickest way to make these face turns, replayed on `cube` before it is returned.

        Turns of opposite faces may change places, run together or be made in parts.
        """
        start = start or self.loaded
        plan = self._schedule(moves, start)
        replayed = cube.held(start.orientation).apply(m for a in plan.actions for m in a.moves)
        if replayed != cube.apply(moves).held(plan.end.orientation):
            raise ReplayError("plan", cube.facelets)
        return plan

    def rig_graph(self, start: RigState | None = None) -> RigGraph:
        """The rig's state machine, in a solver's terms."""
        start = start or self.loaded
        poses, steps = [start.pose], []
        numbers = {start.pose: 0}
        for pose in poses:
            for action in self.actions(pose):
                if action.pose not in numbers:
                    numbers[action.pose] = len(poses)
                    poses.append(action.pose)
                after = numbers[action.pose]
                steps.append(Transition(numbers[pose], after, action.moves, action.seconds))
        ends = tuple(numbers[pose] for pose in poses if self.rig.may_end(pose))
        graph = RigGraph(tuple(steps), ends, start.orientation)
        if self.rig.undriven_face:
            # The pruning tables assume six faces, so they guide a search on five poorly in long
            # solutions. Keeping it to short ones finds them as quick, and with fewer turns.
            return graph._replace(penalty_seconds=min(step.seconds for step in steps))
        return graph

    def _schedule(self, moves: Moves, start: RigState) -> MotionPlan:
        possible = simplify(_avoiding(self.rig.undriven_face, simplify(moves)))
        runs = [tuple(run) for _, run in groupby(possible, lambda move: move.face.axis)]
        runs.append(())
        furthest, expanded = 0, [0] * len(runs)
        beam_width = max(_BEAM_BUDGET // len(runs), _LEAST_BEAM_WIDTH)

        def onward(node: _Progress) -> Iterator[tuple[Edge, _Progress]]:
            rig_state, run, remaining = node
            expanded[run] += run < furthest
            if expanded[run] > beam_width:
                return
            for edge in self.edges(rig_state):
                if not edge.turns:
                    yield edge, (edge.to, run, remaining)
                elif (left := _remaining_after(remaining, edge.turns)) is not None:
                    yield (
                        edge,
                        ((edge.to, run, left) if left else (edge.to, run + 1, runs[run + 1])),
                    )

        for (rig_state, run, remaining), route in dijkstra((start, 0, runs[0]), onward):
            furthest = max(furthest, run)
            if not remaining and self.rig.may_end(rig_state.pose):
                return MotionPlan(
                    moves, tuple(edge.action for edge in route.edges), start, rig_state
                )
        raise InputError("cannot-plan", f"The {self.rig.name} rig cannot make these moves.")


def _avoiding(undriven: Face | None, moves: Moves) -> Iterator[Move]:
    """The same effect without turning that face, at thirteen turns for each that it would make."""
    for move in moves:
        if move.face == undriven:
            held = next(hold for hold in ORIENTATIONS if hold.up == undriven)
            exchange = face_turns(_EXCHANGE_TOP_AND_BOTTOM, held)[0]
            yield from (*exchange, turn(undriven.opposite, move.quarters), *exchange)
        else:
            yield move


@cache
def _remaining_after(remaining: Moves, turns: Moves) -> Moves | None:
    """What is left of an axial move after these turns, or None if they are no part of it."""
    if {move.layer for move in turns} <= {move.layer for move in remaining}:
        return simplify(remaining + invert(turns))
    return None
