"""The front end for programs. It deals in plain values, so that what lies behind it can change.

Libraries that are slow to load are imported by the functions that need them.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from random import Random, SystemRandom
from threading import Event
from types import UnionType
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

from cuberig.common.cancel import CancelToken
from cuberig.common.errors import AmbiguityError, CuberigError, InputError, Remedy, Wording
from cuberig.common.words import listed
from cuberig.pipeline import scan as scanning
from cuberig.pipeline import solve as solving
from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.solve import SolveRequest, SolverOptions
from cuberig.pipeline.stack import job as stacking
from cuberig.pipeline.stack.job import StackRequest
from cuberig.solver.model import cube as model
from cuberig.solver.model.colours import letters_of
from cuberig.solver.model.cubies import random_cube
from cuberig.solver.model.geometry import SHAPES, Shape
from cuberig.solver.model.legend import in_english
from cuberig.solver.model.moves import Moves
from cuberig.solver.parsing.state import read_goal, read_state, scrambled
from cuberig.solver.stack.parsing import classic_puzzle, read_puzzle
from cuberig.solver.stack.placement import placements
from cuberig.solver.stack.puzzle import Puzzle

if TYPE_CHECKING:
    from cuberig.vision.frame import Frame

Progress = Callable[[str, int, int], object]
Confirm = Callable[[str], bool]

_log = logging.getLogger("cuberig")

KEYWORDS: Wording = {
    Remedy.GIVE_SOURCE: "Give photos, a video or a `camera`.",
    Remedy.GIVE_AS_MOVES: "These look like moves: give them to `Cube().apply`.",
    Remedy.GIVE_ORDER: 'If you meant that, give `Cube` the keyword `order="{order}"`.',
    Remedy.DROP_ORDER: "Leave out `order`, and the order and rotation will be worked out.",
    Remedy.SAY_IF_MIRRORED: "If it does, give `mirrored=True`. If not, give `mirrored=False`.",
    Remedy.SAY_NOT_MIRRORED: "Give `mirrored=False`.",
    Remedy.NAME_PORT: "Give the device's name as `port`.",
    Remedy.CONFIRM: "Give `confirm`, a function that returns True once a request is done.",
    Remedy.CONFIRM_OR_WAIVE: "Give `confirm`, a function that returns True once the cube is in.",
    Remedy.RESUME_RUN: "Then scan it afresh, or resume it with the command `cuberig run`.",
    Remedy.DROP_CAMERA: "Type the cube in W, Y, R, O, G and B, or leave out `cameras`.",
}


@contextmanager
def _with_keywords() -> Iterator[None]:
    try:
        yield
    except CuberigError as error:
        error.reword(KEYWORDS)
        raise


class _Callbacks(JobListener):
    def __init__(
        self, progress: Progress | None, confirm: Confirm | None = None, stop: Event | None = None
    ) -> None:
        super().__init__(CancelToken(stop.is_set) if stop else None)
        self.on_progress, self.on_confirm = progress, confirm

    def progress(self, task: str, done: int, total: int) -> None:
        if self.on_progress:
            self.on_progress(task, done, total)

    def notice(self, text: str) -> None:
        _log.info("%s", text)

    def confirm(self, request: str, needs_hands: bool) -> bool:
        # Not any true value: the text from `confirm=input` would make "no" a yes.
        return self.on_confirm is not None and self.on_confirm(request) is True


class Cube:
    """A 3x3 or 2x2 that can be solved, as it is held. It never changes, and can be a dict's key.

    `state` is 54 or 24 stickers, typed in any way that `cuberig solve` takes, with the faces in
    `order` (URFDLB unless given). Without it the cube is solved, with white up and green in
    front, and is a 3x3 unless `size` is 2.
    Raises `InputError`, which lists every fault, if no real cube looks like that.
    """

    __slots__ = ("_may_be_mirrored", "_model")

    @_with_keywords()
    def __init__(
        self, state: str | None = None, order: str | None = None, *, size: int | None = None
    ) -> None:
        _require_type(state, str | None, "A state is text")
        shape = _shape(size)
        self._model = model.Cube.solved(shape) if state is None else read_state(state, order)
        self._may_be_mirrored = False
        if size not in (None, self.size):
            cause = f"This is a {self._model.shape.name}, and `size` is {size}."
            raise InputError("wrong-size", cause, hint="Leave out `size`: the stickers give it.")

    @staticmethod
    def random(seed: int | None = None, *, size: int = 3) -> "Cube":
        """Every state is as likely as any other."""
        return _wrapped(random_cube(SystemRandom() if seed is None else Random(seed), _shape(size)))

    @property
    def size(self) -> int:
        return self._model.shape.size

    @property
    def facelets(self) -> str:
        """A letter for each sticker in URFDLB order: the face whose centre it matches.

        On a 2x2 the corner at the bottom back left says which face has which colour.
        """
        return self._model.facelets

    @property
    def colors(self) -> tuple[str, ...]:
        """The name of each sticker's colour, in the same order."""
        return tuple(colour.name for colour in self._model.colours)

    @property
    def is_solved(self) -> bool:
        return self._model.is_solved

    def apply(self, moves: str | Iterable[str]) -> "Cube":
        """The cube after moves such as "R U2 F' M x"."""
        _require_type(moves, Iterable, "Moves are text, or a solution's `moves`")
        text = moves if isinstance(moves, str) else " ".join(moves)
        return _wrapped(scrambled(text, self._model), self)

    def __eq__(self, other: object) -> bool:
        return self._identity() == other._identity() if isinstance(other, Cube) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, ...]:
        return self.facelets, *(colour.name for colour in in_english(self._model.scheme))

    def __str__(self) -> str:
        """The colours' letters, which `Cube` and the command line read back."""
        return letters_of(self._model.colours)

    def __repr__(self) -> str:
        return f"Cube({str(self)!r})"


def _shape(size: int | None) -> Shape:
    if size not in (None, *SHAPES):
        raise InputError(
            "usage", f"There is no size {size!r}.", hint=f"Use {listed(SHAPES, 'or')}."
        )
    return SHAPES[size or 3]


def _wrapped(inner: model.Cube, origin: Cube | str | None = None) -> Cube:
    """A cube that comes from one that may be mirrored is in the same doubt."""
    cube = Cube()
    cube._model, cube._may_be_mirrored = inner, getattr(origin, "_may_be_mirrored", False)
    return cube


def _unwrapped(cube: Cube | str) -> model.Cube:
    _require_type(cube, Cube | str, "Give a Cube or a state's text")
    return (Cube(cube) if isinstance(cube, str) else cube)._model


def _require_type(value: object, kind: type | UnionType, rule: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{rule}, not {type(value).__name__}.")


def _names(moves: Moves) -> tuple[str, ...]:
    return tuple(map(str, moves))


class SolveOptions(TypedDict, total=False):
    """Keywords for `solve`, `plan` and `run`. Each is the command line's option of that name."""

    method: Literal["fast", "layered"] | None
    goal: Cube | str | None
    max_moves: int | None
    time_ms: int | None
    threads: int | None
    first: str | None


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One of the layered method's seven stages, or of a 2x2's three."""

    name: str
    moves: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Solution:
    """`moves` are face turns that take `cube` to the goal. Only the layered method has `stages`."""

    cube: Cube
    moves: tuple[str, ...]
    method: str
    stages: tuple[Stage, ...]

    def __str__(self) -> str:
        return " ".join(self.moves)


@_with_keywords()
def solve(
    cube: Cube | str, *, progress: Progress | None = None, **options: Unpack[SolveOptions]
) -> Solution:
    """Find moves for a cube, and replay them on the model.

    Raises `CuberigError` with the code "limit-not-met" if none were found within `max_moves`.
    The fast method's first use builds its tables, which `progress(task, done, total)` follows.
    """
    found = solving.solve(
        SolveRequest(_unwrapped(cube), _solver_options(options)), _Callbacks(progress)
    ).complete()
    stages = found.layered.stages if found.layered else ()
    return Solution(
        cube=_wrapped(found.cube, cube),
        moves=_names(found.moves),
        method=found.method,
        stages=tuple(Stage(name=stage.name, moves=_names(stage.moves)) for stage in stages),
    )


def _solver_options(options: SolveOptions) -> SolverOptions:
    if unknown := sorted(options.keys() - SolveOptions.__optional_keys__):
        known = listed(SolveOptions.__annotations__)
        raise TypeError(f"Unknown keyword {unknown[0]!r}. Those for solving are {known}.")
    for name in ("max_moves", "time_ms", "threads"):
        _require_type(options.get(name), int | None, f"`{name}` is a whole number")
    method, goal = options.get("method"), options.get("goal")
    return SolverOptions(
        method=method,
        first_colour=options.get("first"),
        time_ms=options.get("time_ms"),
        max_moves=options.get("max_moves"),
        threads=options.get("threads"),
        goal=read_goal(goal) if isinstance(goal, str) else _unwrapped(goal) if goal else None,
    )


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The rig's `actions` make the face turns `moves`, and should take `seconds`."""

    cube: Cube
    moves: tuple[str, ...]
    actions: tuple[str, ...]
    seconds: float


@_with_keywords()
def plan(
    cube: Cube | str,
    rig: str | Path,
    *,
    progress: Progress | None = None,
    **options: Unpack[SolveOptions],
) -> Plan:
    """Find the quickest actions for a shipped rig's name or a rig file. No port is opened."""
    from cuberig.robot.config.rig_file import load_rig
    from cuberig.robot.planning.planner import Planner

    state, planner = _unwrapped(cube), Planner(load_rig(rig))
    request = SolveRequest(state, _solver_options(options), planner)
    planned = solving.plan_solution(request, _Callbacks(progress))
    return Plan(
        cube=_wrapped(state, cube),
        moves=_names(planned.moves),
        actions=tuple(action.name for action in planned.actions),
        seconds=round(planned.seconds, 3),
    )


@dataclass(frozen=True, kw_only=True)
class Run:
    """What a rig did to `cube`, over all its `attempts`.

    `checked_by` is "camera", "simulator" or None. With None, `solved` means only that the board
    finished every action or, if the run was `timed`, that each was sent and given its time.
    `timing` has the seconds spent to "connect", "home", "scan", "think", "turn" and "check".
    """

    cube: Cube
    solved: bool
    checked_by: str | None
    moves: tuple[str, ...]
    actions: tuple[str, ...]
    seconds: float
    attempts: int
    timed: bool = False
    timing: Mapping[str, float] = field(default_factory=dict, compare=False)


@_with_keywords()
def run(
    cube: Cube | str | None,
    rig: str | Path,
    port: str,
    *,
    cameras: Sequence[int | str] = (),
    confirm: Confirm | None = None,
    stop: Event | None = None,
    progress: Progress | None = None,
    **options: Unpack[SolveOptions],
) -> Run:
    """Solve a cube on a rig. `port` is a device, "auto" or "sim://".

    The rig's `cameras` check the result and, if `cube` is None, scan it first. They default to
    the devices in its file, unless they are "none". A real rig moves a cube only once
    `confirm(request)` has returned True to say that a person has done as asked.
    Setting `stop`, or Ctrl-C, halts the motors. That, like any fault, raises a `RigError` which
    says how far the run got.
    """
    from cuberig.pipeline import run as running
    from cuberig.pipeline.run_request import RunRequest
    from cuberig.robot.config.rig_file import load_rig

    _require_type(port, str, 'A port is text such as "COM3", "auto" or "sim://"')
    if getattr(cube, "_may_be_mirrored", False):
        cause = "This cube was read from pictures that show another if the camera mirrors them."
        hint = "Scan it with `mirrored=True` or `mirrored=False`."
        raise AmbiguityError("maybe-mirrored", cause, hint=hint)
    request = RunRequest(
        load_rig(rig),
        port,
        cube=None if cube is None else _unwrapped(cube),
        cameras=tuple(map(str, [cameras] if isinstance(cameras, int | str) else cameras or ()))
        or None,
        options=_solver_options(options),
    )
    result = running.run(request, _Callbacks(progress, confirm, stop))
    return Run(
        cube=_wrapped(result.cube),
        solved=result.solved,
        checked_by=result.checked_by,
        moves=tuple(move for plan in result.plans for move in _names(plan.moves)),
        actions=tuple(action.name for plan in result.plans for action in plan.actions),
        seconds=result.seconds,
        attempts=len(result.plans),
        timed=result.is_timed,
        timing=result.timing,
    )


@dataclass(frozen=True, kw_only=True)
class Scan:
    """Every cube that could have been seen; nearly always just one.

    `doubtful` are the stickers, from 0, that looked unclear and were settled by their pieces.
    `if_mirrored` are the other cubes that fit if the pictures are mirrored. While there are any,
    `run` refuses `cube`: scan again, and give `mirrored`.
    """

    candidates: tuple[Cube, ...]
    doubtful: tuple[int, ...]
    if_mirrored: tuple[Cube, ...] = ()

    @property
    def cube(self) -> Cube:
        """The one candidate. Raises `AmbiguityError` if there are more."""
        if len(self.candidates) > 1:
            cause = f"These faces fit together in {len(self.candidates)} ways."
            hint = "Choose one of `candidates`, or scan upright faces in a known `order`."
            raise AmbiguityError("ambiguous-scan", cause, hint=hint)
        return self.candidates[0]


@_with_keywords()
def scan(
    *sources: "str | PathLike[str] | Frame",
    channels: Literal["RGB", "BGR"] | None = None,
    camera: int | str | None = None,
    order: str | None = None,
    mirrored: bool | None = None,
    timeout: float | None = 60,
    progress: Progress | None = None,
) -> Scan:
    """Read a cube, or raise `ScanError` to say what is missing or in doubt.

    A source is a photo, a folder of them, a video, sensor readings, a saved scan, or an array.
    Arrays need `channels`: "BGR" from OpenCV, and "RGB" from most other libraries. A `camera`, by
    number or URL, is watched until the cube is read or no new face has come for `timeout` seconds.
    """
    from cuberig.vision.estimate.result import IF_MIRRORED, AmbiguousScanError
    from cuberig.vision.sources.images import from_array

    paths, pictures = [], {}
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | PathLike):
            paths.append(Path(source))
        else:
            pictures[f"picture {number}"] = from_array(source, f"Source {number}", channels)
    live = None if camera is None else str(camera)
    request = scanning.ScanRequest(paths, pictures, live, order, mirrored, timeout=timeout or 0)
    try:
        found = scanning.scan(request, _Callbacks(progress))
    except AmbiguousScanError as ambiguity:
        found = ambiguity.scan
    cubes, others = (tuple(map(_wrapped, each)) for each in (found.candidates, found.if_mirrored))
    if others:
        _log.info("%s", IF_MIRRORED)
        cubes[0]._may_be_mirrored = len(cubes) == 1
    return Scan(candidates=cubes, doubtful=found.doubtful, if_mirrored=others)


@dataclass(frozen=True, kw_only=True)
class PlacedCube:
    """Its six colours as it sits in the stack, and in words the hand `turns` that put it so."""

    faces: tuple[str, ...]
    turns: tuple[str, ...]


@_with_keywords()
def stack(
    cubes: str | Iterable[Sequence[str]] | None = None,
    *,
    every: bool = False,
    time_ms: int | None = None,
) -> list[tuple[PlacedCube, ...]]:
    """A list of one stack, or of `every` one whose sides differ. It is empty if there is none.

    Each cube is six colours: front, back, left, right, top, bottom. `cubes` may also be the text
    of a table, and without it the classic puzzle is solved. A search that runs out of time raises
    `CuberigError` with the code "time-limit".
    """
    puzzle = _puzzle_from(cubes)
    found = stacking.stack(StackRequest(puzzle, time_ms=time_ms, list_all=every), JobListener())
    if found.error:
        raise found.error
    return [
        tuple(PlacedCube(faces=cube.faces, turns=cube.turns) for cube in placements(puzzle, sides))
        for sides in found.stacks
    ]


def _puzzle_from(cubes: str | Iterable[Sequence[str]] | None) -> Puzzle:
    if cubes is None:
        return classic_puzzle()
    given = [cubes] if isinstance(cubes, str) else list(cubes)
    lines = [cube for cube in given if isinstance(cube, str)]
    if len(lines) == len(given):
        return read_puzzle("\n".join(lines))
    return Puzzle(tuple(tuple(map(str, cube)) for cube in given))
