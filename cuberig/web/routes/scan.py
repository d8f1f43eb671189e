"""What the Scan view asks for."""

from typing import Annotated

from pydantic import Field
from starlette.routing import BaseRoute

from cuberig.common.errors import ScanError
from cuberig.solver.model.colours import USUAL, face_of_colour
from cuberig.vision.estimate.result import Origin
from cuberig.vision.frame import Picture
from cuberig.vision.scanner import Scanner
from cuberig.web.calls import Json
from cuberig.web.cubes import colours_json
from cuberig.web.hints import for_the_page
from cuberig.web.scanning import OfScan, PageScan, Scans, Sight


class OfFace(OfScan):
    face: int


class ToRepaint(OfFace):
    cell: Annotated[int, Field(ge=0, le=8)]
    colour: str


class Mirroring(OfScan):
    mirrored: bool


class CubeScan(PageScan):
    def __init__(self) -> None:
        self.scanner = Scanner()

    def repaint(self, given: ToRepaint) -> None:
        colour = USUAL[face_of_colour(given.colour, USUAL).number]
        self.scanner.fix({Origin(given.face, given.cell): colour})

    def forget(self, given: OfFace) -> None:
        self.scanner.forget(given.face)

    def set_mirroring(self, given: Mirroring) -> None:
        self.scanner.mirrored = given.mirrored

    def see(self, frame: Picture) -> Sight:
        glimpse = self.scanner.see(frame)
        finished = bool(glimpse.captured) and self.scanner.findings.needs_no_more_pictures
        advice = for_the_page(glimpse.trouble) if glimpse.trouble else self._advice()
        return Sight([face.corners for face in glimpse.faces], glimpse.steadiness, finished, advice)

    def add_photo(self, picture: Picture, name: str) -> Sight:
        return Sight([face.corners for face in self.scanner.add_photo(picture, name)])

    def json(self) -> Json:
        findings = self.scanner.findings
        cubes = findings.scan.candidates if findings.scan else ()
        return {
            "net": colours_json(findings.net),
            "origins": [origin._asdict() if origin else None for origin in findings.origins],
            "marked": findings.marked,
            "faces": [
                {"name": face.name, "centre": face.colours[4].name} for face in findings.faces
            ],
            "refusal": findings.code,
            "advice": self._advice(),
            "candidates": [colours_json(cube.colours) for cube in cubes],
        }

    def _advice(self) -> str:
        outcome = self.scanner.findings.outcome
        return for_the_page(outcome) if isinstance(outcome, ScanError) else self.scanner.advice()


def scan_calls() -> list[BaseRoute]:
    scans = Scans("scan", CubeScan)
    return [
        *scans.routes(),
        scans.change("repaint", ToRepaint, CubeScan.repaint),
        scans.change("forget", OfFace, CubeScan.forget),
        scans.change("mirroring", Mirroring, CubeScan.set_mirroring),
    ]
