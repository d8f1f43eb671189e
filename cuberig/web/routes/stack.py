"""What the Stack view asks for."""

from collections.abc import Sequence

from starlette.routing import BaseRoute

from cuberig.pipeline.listener import JobListener
from cuberig.pipeline.stack.job import StackRequest, stack
from cuberig.solver.model.colours import NAMED
from cuberig.solver.model.legend import legend
from cuberig.solver.stack.parsing import classic_puzzle, read_puzzle
from cuberig.solver.stack.placement import placements
from cuberig.solver.stack.puzzle import FACE_ORDER, Puzzle
from cuberig.vision.frame import Frame
from cuberig.vision.stack.scanner import StackScanner
from cuberig.vision.stack.tracker import StackTrackResult
from cuberig.web.calls import Arguments, Json, long_call, quick_call
from cuberig.web.cubes import colours_json
from cuberig.web.scanning import FrameResult, OfScan, PageScan, Scans

# Offered for painting, beside the puzzle's own colours.
_SPARE = ("red", "green", "blue", "yellow", "white", "orange", "purple", "pink")


class TypedPuzzle(Arguments):
    text: str


class Painted(Arguments):
    cubes: list[tuple[str, ...]]


def stack_routes() -> list[BaseRoute]:
    return [
        quick_call("stack/start", Arguments, _start),
        quick_call("stack/read", TypedPuzzle, lambda typed: _puzzle_json(read_puzzle(typed.text))),
        long_call("stack/solve", Painted, _solve),
    ]


def _start(_: Arguments) -> Json:
    return {
        "faces": FACE_ORDER,
        "spare": [NAMED[name]._asdict() for name in _SPARE],
        "classic": _puzzle_json(classic_puzzle()),
    }


def _puzzle_json(puzzle: Puzzle) -> Json:
    return {
        "cubes": puzzle.cubes,
        "labels": puzzle.labels,
        "colours": _colours_json(puzzle.colours),
    }


def _colours_json(names: Sequence[str]) -> list[Json]:
    return [
        {"name": name, "letter": name if len(name) < 3 else colour.letter, "rgb": colour.rgb}
        for name, colour in legend(names, len(names)).items()
    ]


def _solve(given: Painted, listener: JobListener) -> Json:
    found = stack(StackRequest(Puzzle(tuple(given.cubes)), count=None, obstacle=None), listener)
    if found.error:
        raise found.error
    if not found.stacks:
        return {"placed": None, "obstacle": found.obstacle}
    return {
        "placed": [
            {"faces": placement.faces, "turns": placement.turns}
            for placement in placements(found.puzzle, found.stacks[0])
        ],
        "counts": found.counts._asdict() if found.counts else None,
    }


class ToBegin(OfScan):
    cubes: int


class ToRepaint(OfScan):
    face: int
    colour: str


class StackScan(PageScan):
    scanner: StackScanner

    def __init__(self) -> None:
        self.scanner = StackScanner()

    def begin(self, given: ToBegin) -> None:
        self.scanner = StackScanner(given.cubes)

    def repaint(self, given: ToRepaint) -> None:
        self.scanner.override_colour(given.face, given.colour)

    def take_back(self, _: OfScan) -> None:
        self.scanner.undo()

    def describe(self, tracked: StackTrackResult) -> FrameResult:
        return FrameResult(
            [tracked.face.corners] if tracked.face else [],
            steadiness=1 if tracked.already_captured else tracked.steadiness,
            advice=self.scanner.advice(tracked),
        )

    def add_photo(self, picture: Frame, name: str, first: bool) -> FrameResult:
        face = self.scanner.add_photo(picture, name)
        return FrameResult([face.corners] if face else [])

    def json(self) -> Json:
        wanted, reading = self.scanner.wanted, self.scanner.reading
        colours = colours_json(NAMED[name] for name in reading.names)
        return {
            "puzzle": {"cubes": reading.cubes, "labels": [], "colours": colours},
            "wanted": wanted,
            "doubtful": reading.doubtful,
            "usable": wanted is None and not reading.refusal and not reading.doubtful,
            "advice": self.scanner.advice(),
        }


def stack_scan_routes() -> list[BaseRoute]:
    scans = Scans("stack-scan", StackScan)
    return [
        *scans.routes(),
        scans.change("begin", ToBegin, StackScan.begin),
        scans.change("repaint", ToRepaint, StackScan.repaint),
        scans.change("take-back", OfScan, StackScan.take_back),
    ]
