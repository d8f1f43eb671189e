"""The saved-scan file: observations, the user's overrides, and the cube if it is known."""

import json
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError, model_validator

from cuberig.common.errors import ScanError
from cuberig.solver.model.colours import PALETTE, letters_of
from cuberig.solver.model.face_order import parse_face_order
from cuberig.solver.model.geometry import THREE, TWO, Shape
from cuberig.solver.parsing.state import read_state
from cuberig.vision.observation import Adjacency, FaceObservation
from cuberig.vision.scanner import MAX_OBSERVATIONS, Scanner

# A 2x2 has a later format, so that a release which cannot read it says why.
_FORMATS = {THREE: 1, TWO: 2}
FORMAT = max(_FORMATS.values())
_KIND = "cuberig scan"

_Level = Annotated[float, Field(ge=0, le=255)]
_Side = Annotated[int, Field(ge=0, le=3)]
_ColourName = Literal[
    "white", "red", "green", "yellow", "orange", "blue", "black", "purple or pink"
]
_BY_NAME = {colour.name: colour for colour in PALETTE}


class _SavedObservation(BaseModel, extra="forbid"):
    name: str
    batch: Annotated[int, Field(ge=0, lt=2**31)]
    samples: list[tuple[_Level, _Level, _Level]]
    clarity: list[Annotated[float, Field(ge=0, le=1)]]
    borders: list[tuple[_Side, str, _Side, bool]]
    fixes: dict[Annotated[int, Field(ge=0)], _ColourName]


class _SavedScan(BaseModel, extra="forbid"):
    kind: str
    format: Literal[1, 2]
    colors: str | None
    order: str | None
    mirrored: bool | None
    views: Annotated[list[_SavedObservation], Field(max_length=MAX_OBSERVATIONS)]

    @property
    def shape(self) -> Shape:
        return next(shape for shape, number in _FORMATS.items() if number == self.format)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        cells = self.shape.cells
        for view in self.views:
            counts = len(view.samples), len(view.clarity)
            if counts != (cells, cells) or max(view.fixes, default=0) >= cells:
                raise ValueError(f"{view.name} must have {cells} stickers")
        if self.colors and len(self.colors) != self.shape.count:
            raise ValueError(f"the cube must have {self.shape.count} stickers")
        return self


def is_saved_scan(data: object) -> bool:
    return isinstance(data, dict) and data.get("kind") == _KIND


def dump_scan(scanner: Scanner) -> str:
    cube = scanner.cube
    head = {
        "kind": _KIND,
        "format": _FORMATS[scanner.shape],
        "colors": cube and letters_of(cube.colours),
        "order": "".join(scanner.order) if scanner.order else None,
        "mirrored": scanner.mirrored,
    }
    observations = [
        {
            "name": obs.name,
            "batch": obs.batch,
            "samples": obs.samples.round(2).tolist(),
            "clarity": obs.weights.round(3).tolist(),
            "borders": obs.adjacencies,
            "fixes": {cell: colour.name for cell, colour in obs.overrides.items()},
        }
        for obs in scanner.observations
    ]
    # One observation to a line, so that a person can read the file.
    lines = ",\n".join(f"  {json.dumps(obs)}" for obs in observations)
    return f'{json.dumps(head)[:-1]}, "views": [\n{lines}\n]}}\n'


def load_scan(data: object, source: str) -> Scanner:
    """A scanner from the file's parsed JSON. A saved cube holds until the scan is changed."""
    if isinstance(data, dict) and type(data.get("format")) is int and data["format"] > FORMAT:
        cause = f"{source} was saved by a newer cuberig (format {data['format']})."
        raise ScanError("newer-format", cause, hint="Update cuberig.")
    try:
        saved = _SavedScan.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        location = ".".join(map(str, fault["loc"])) or "size"
        cause = f"{source} is not a whole saved scan ({location}: {fault['msg']})."
        raise ScanError("bad-saved-scan", cause, hint="Scan again.") from error
    observations = [
        FaceObservation(
            obs.name,
            np.array(obs.samples),
            np.array(obs.clarity),
            tuple(Adjacency(*adjacency) for adjacency in obs.borders),
            {cell: _BY_NAME[name] for cell, name in obs.fixes.items()},
            obs.batch,
        )
        for obs in saved.views
    ]
    order = parse_face_order(saved.order) if saved.order else None
    scanner = Scanner(order, saved.mirrored, observations, saved.shape)
    if saved.colors:
        scanner.choose_candidate(read_state(saved.colors))
    return scanner
