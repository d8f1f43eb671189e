"""Find the quickest actions that make a rig do a job. One search serves every mechanism."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from itertools import count, groupby
from typing import NamedTuple, TypeVar

from cuberig.common.errors import InputError, ReplayError
from cuberig.robot.mechanisms.base import Action, Pose, Rig
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import Move, Moves, cancel, invert, turn
from cuberig.solver.model.orientation import ORIENTATIONS, UPRIGHT, Orientation, face_turns
from cuberig.solver.parsing.notation import parse_moves

Node = TypeVar("Node", bound=Hashable)

# Once one route has finished a run of turns, slower ones may still try it: this many over the
# whole plan, but at least this many for each run. The least is about all there are on a flip rig.
# Four grippers have thousands of stances, and a layered solution is too long to try them all.
_STRAGGLERS_IN_ALL, _LEAST_STRAGGLERS = 60_000, 300
_EXCHANGE_TOP_AND_BOTTOM = parse_moves("R L F2 B2 R' L'")


class Stance(NamedTuple):
    """How the cube lies in the rig, and where the actuators are."""

    orientation: Orientation
    pose: Pose


class Edge(NamedTuple):
    """An action from some stance. `turns` are those it makes of the cube's own faces."""

    action: Action
    turns: Moves
    to: Stance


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


def quickest_first(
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
class Plan:
    """Actions that make `moves`, from the stance `start`. A plan may be empty."""

    moves: Moves
    actions: tuple[Action, ...]
    start: Stance
    end: Stance

    @property
    def seconds(self) -> float:
        return sum(action.seconds for action in self.actions)


# The stance, which run of turns about one axis is in hand, and what that run still needs.
_Progress = tuple[Stance, int, Moves]


class Planner:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.loaded = Stance(UPRIGHT, rig.home)
        self._actions: dict[Pose, list[Action]] = {}
        self._edges: dict[Stance, list[Edge]] = {}

    def actions(self, pose: Pose) -> list[Action]:
        if pose not in self._actions:
            self._actions[pose] = list(self.rig.actions(pose))
        return self._actions[pose]

    def edges(self, stance: Stance) -> list[Edge]:
        if stance not in self._edges:
            self._edges[stance] = [edge_of(action, stance) for action in self.actions(stance.pose)]
        return self._edges[stance]

    def plan(self, cube: Cube, moves: Moves, start: Stance | None = None) -> Plan:
        """The quickest way to make these face turns, replayed on `cube` before it is returned.

        Turns of opposite faces may change places, run together or be made in parts.
        """
        start = start or self.loaded
        plan = self._schedule(moves, start)
        replayed = cube.held(start.orientation).apply(m for a in plan.actions for m in a.moves)
        if replayed != cube.apply(moves).held(plan.end.orientation):
            raise ReplayError("plan", cube.facelets)
        return plan

    def _schedule(self, moves: Moves, start: Stance) -> Plan:
        possible = cancel(_avoiding(self.rig.undriven_face, cancel(moves)))
        runs = [tuple(run) for _, run in groupby(possible, lambda move: move.face.axis)]
        runs.append(())
        furthest, stragglers = 0, [0] * len(runs)
        most_stragglers = max(_STRAGGLERS_IN_ALL // len(runs), _LEAST_STRAGGLERS)

        def onward(node: _Progress) -> Iterator[tuple[Edge, _Progress]]:
            stance, run, owed = node
            stragglers[run] += run < furthest
            if stragglers[run] > most_stragglers:
                return
            for edge in self.edges(stance):
                if not edge.turns:
                    yield edge, (edge.to, run, owed)
                elif (left := _still_owed(owed, edge.turns)) is not None:
                    yield (
                        edge,
                        ((edge.to, run, left) if left else (edge.to, run + 1, runs[run + 1])),
                    )

        for (stance, run, owed), route in quickest_first((start, 0, runs[0]), onward):
            furthest = max(furthest, run)
            if not owed and self.rig.may_end(stance.pose):
                return Plan(moves, tuple(edge.action for edge in route.edges), start, stance)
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


def edge_of(action: Action, stance: Stance) -> Edge:
    turns, orientation = face_turns(action.moves, stance.orientation)
    return Edge(action, turns, Stance(orientation, action.pose))


@cache
def _still_owed(owed: Moves, turns: Moves) -> Moves | None:
    """What is left of a run after these turns, or None if they are no part of it."""
    if {move.layer for move in turns} <= {move.layer for move in owed}:
        return cancel(owed + invert(turns))
    return None
