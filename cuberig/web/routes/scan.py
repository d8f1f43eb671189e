"""What the Scan view asks for."""

from typing import Annotated

from pydantic import Field
from starlette.routing import BaseRoute

from cuberig.common.errors import Remedy, ScanError
from cuberig.solver.model.colours import PALETTE
from cuberig.solver.model.legend import colour_among
from cuberig.vision.estimate.result import IF_MIRRORED, Origin
from cuberig.vision.frame import Frame
from cuberig.vision.scanner import Scanner
from cuberig.vision.track.tracker import TrackResult
from cuberig.web.calls import Json
from cuberig.web.cubes import colours_json
from cuberig.web.hints import BUTTONS
from cuberig.web.scanning import FrameResult, OfScan, PageScan, Scans


class OfFace(OfScan):
    face: int


class ToRepaintSticker(OfFace):
    cell: Annotated[int, Field(ge=0, le=8)]
    colour: str


class Mirroring(OfScan):
    mirrored: bool


class CubeScan(PageScan):
    scanner: Scanner

    def __init__(self) -> None:
        self.scanner = Scanner()

    def repaint(self, given: ToRepaintSticker) -> None:
        colour = colour_among(given.colour, PALETTE)
        self.scanner.override_colour({Origin(given.face, given.cell): colour})

    def forget(self, given: OfFace) -> None:
        self.scanner.forget(given.face)

    def set_mirroring(self, given: Mirroring) -> None:
        self.scanner.mirrored = given.mirrored

    def describe(self, tracked: TrackResult) -> FrameResult:
        advice = tracked.error.worded(BUTTONS) if tracked.error else self._advice()
        return FrameResult([face.corners for face in tracked.faces], tracked.steadiness, advice)

    def add_photo(self, picture: Frame, name: str, first: bool) -> FrameResult:
        if first:
            self.scanner.end_batch()
        return FrameResult([face.corners for face in self.scanner.add_photo(picture, name)])

    def json(self) -> Json:
        status = self.scanner.status
        cubes = status.scan.candidates if status.scan else ()
        return {
            "net": colours_json(status.net),
            "origins": [origin._asdict() if origin else None for origin in status.origins],
            "marked": status.marked,
            "faces": [{"name": face.name, "centre": face.colours[4].name} for face in status.faces],
            "refusal": status.code,
            "may_be_mirrored": status.code == "mirrored" or bool(status.if_mirrored),
            "advice": self._advice(),
            "candidates": [colours_json(cube.colours) for cube in cubes],
        }

    def _advice(self) -> str:
        status = self.scanner.status
        if isinstance(status.outcome, ScanError):
            return status.outcome.worded(BUTTONS)
        asking = f"{IF_MIRRORED} {BUTTONS[Remedy.SAY_IF_MIRRORED]}"
        return asking if status.if_mirrored else self.scanner.advice()


def scan_routes() -> list[BaseRoute]:
    scans = Scans("scan", CubeScan)
    return [
        *scans.routes(),
        scans.change("repaint", ToRepaintSticker, CubeScan.repaint),
        scans.change("forget", OfFace, CubeScan.forget),
        scans.change("mirroring", Mirroring, CubeScan.set_mirroring),
    ]
