"""Find the quickest actions that make a rig do a job. One search serves every mechanism."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, TypeVar

from cuberig.common.errors import InputError, ReplayError
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import Action, Pose
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import Move, Moves, simplify, turn
from cuberig.solver.model.orientation import ORIENTATIONS, UPRIGHT, Orientation, face_turns
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.problem import RigGraph, Start, Transition

Node = TypeVar("Node", bound=Hashable)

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

    @classmethod
    def of(cls, actions: Sequence[Action], start: RigState) -> "MotionPlan":
        turns, held = face_turns((m for action in actions for m in action.moves), start.orientation)
        end = RigState(held, actions[-1].pose if actions else start.pose)
        return cls(simplify(turns), tuple(actions), start, end)

    def then(self, later: "MotionPlan") -> "MotionPlan":
        return MotionPlan(
            self.moves + later.moves, self.actions + later.actions, self.start, later.end
        )

    @property
    def seconds(self) -> float:
        return sum(action.seconds for action in self.actions)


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

    def plan(
        self,
        cube: Cube,
        moves: Moves,
        start: RigState | None = None,
        steps: Sequence[int] | None = None,
    ) -> MotionPlan:
        """The quickest way to make these face turns, replayed on `cube` before it is returned.

        Turns of opposite faces may change places, run together or be made in parts. A solver
        may have chosen the `steps` of the `graph` already.
        """
        start = start or self.loaded
        steps = self._schedule(moves, start) if steps is None else steps
        every = [action for pose in self._pose_numbers for action in self.actions(pose)]
        plan = replace(MotionPlan.of([every[step] for step in steps], start), moves=moves)
        replayed = cube.held(start.orientation).apply(m for a in plan.actions for m in a.moves)
        if replayed != cube.apply(moves).held(plan.end.orientation):
            raise ReplayError("plan", cube.facelets)
        return plan

    @cached_property
    def graph(self) -> RigGraph:
        """The rig's state machine, in a solver's terms."""
        steps = tuple(
            Transition(number, self._pose_numbers[action.pose], action.moves, action.seconds)
            for pose, number in self._pose_numbers.items()
            for action in self.actions(pose)
        )
        ends = tuple(n for pose, n in self._pose_numbers.items() if self.rig.may_end(pose))
        if self.rig.undriven_face:
            # The pruning tables assume six faces, so they guide a search on five poorly in long
            # solutions. Keeping it to short ones finds them as quick, and with fewer turns.
            return RigGraph(steps, ends, penalty_seconds=min(step.seconds for step in steps))
        return RigGraph(steps, ends)

    def start_in_graph(self, start: RigState | None = None) -> Start:
        orientation, pose = start or self.loaded
        return Start(self._pose_numbers[pose], orientation)

    @cached_property
    def _pose_numbers(self) -> dict[Pose, int]:
        """Every pose that an action or a picture can leave the rig in."""
        poses, numbers = [self.loaded.pose], {self.loaded.pose: 0}
        for pose in poses:
            for action in (*self.actions(pose), self.rig.camera_pose(pose)):
                if numbers.setdefault(action.pose, len(poses)) == len(poses):
                    poses.append(action.pose)
        return numbers

    def _schedule(self, moves: Moves, start: RigState) -> Sequence[int]:
        # Imported here so that commands that plan nothing do not wait for NumPy.
        from cuberig.solver.costs.schedule import cheapest_steps

        possible = simplify(_avoiding(self.rig.undriven_face, simplify(moves)))
        steps = cheapest_steps(self.graph, self.start_in_graph(start), possible)
        if steps is None:
            raise InputError("cannot-plan", f"The {self.rig.name} rig cannot make these moves.")
        return steps


def _avoiding(undriven: Face | None, moves: Moves) -> Iterator[Move]:
    """The same effect without turning that face, at thirteen turns for each that it would make."""
    for move in moves:
        if move.face == undriven:
            held = next(hold for hold in ORIENTATIONS if hold.up == undriven)
            exchange = face_turns(_EXCHANGE_TOP_AND_BOTTOM, held)[0]
            yield from (*exchange, turn(undriven.opposite, move.quarters), *exchange)
        else:
            yield move
