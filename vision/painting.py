"""A scan's net with the user's paint on it. The net holds still while it is being painted.

Paint on a cube that has been read, or on an empty net, need only make a real cube. Paint on a
refused scan is offered to the estimator, and becomes part of the scan once that makes a cube.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cuberig.common.errors import CuberigError, InputError, ScanError
from cuberig.common.words import counted
from cuberig.solver.model.colours import WESTERN_SCHEME, Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.validation import IllegalCubeError, find_faults, validate
from cuberig.vision.colour.provisional import COVERED
from cuberig.vision.observation import FaceObservation, mirrored_cells
from cuberig.vision.scanner import Scanner

# A face's name, and a cell of it as it was seen. The net may be laid out anew, but this stays.
Place = tuple[str, int]
Paint = Mapping[Place, Colour]

_COMPARE = "Compare the net with your cube, or undo."


class PaintedNet(NamedTuple):
    """There are `candidates`, or else a `problem`. `marked` are in doubt."""

    colours: tuple[Colour | None, ...]
    painted: tuple[int, ...]
    marked: tuple[int, ...]
    candidates: tuple[Cube, ...] = ()
    problem: CuberigError | None = None


def places(scanner: Scanner) -> list[Place]:
    """For each sticker of the net. A face that has not been seen is named for its side."""
    status, shape = scanner.status, scanner.shape
    cells = mirrored_cells(shape) if scanner.mirrored else range(shape.cells)
    return [
        (status.faces[at.face].name, cells[at.cell])
        if at
        else (_painted_name(shape.stickers[n].face), n % shape.cells)
        for n, at in enumerate(status.origins)
    ]


def _painted_name(face: Face) -> str:
    return f"the painted {face.word} face"


def kept_paint(scanner: Scanner, paint: Paint) -> Paint:
    """The paint that still has a place on the net.

    A 2x2's picture takes the next side whichever face it shows, so paint there moves to a bare one.
    """
    shown, painted = {name for name, _ in places(scanner)}, {name for name, _ in paint}
    sides = [] if scanner.shape.centres else [_painted_name(face) for face in FACES]
    displaced = [side for side in sides if side in painted - shown]
    moves = dict(zip(displaced, (side for side in sides if side in shown - painted), strict=False))
    moved = {(moves.get(name, name), cell): colour for (name, cell), colour in paint.items()}
    return {place: colour for place, colour in moved.items() if place[0] in shown}


def painted_net(scanner: Scanner, paint: Paint) -> PaintedNet:
    status = scanner.status
    seen = [None if colour == COVERED else colour for colour in status.net]
    for centre, usual in zip(status.shape.centres, WESTERN_SCHEME, strict=False):
        if status.origins[centre] is None:
            seen[centre] = usual
    painted = {n: paint[place] for n, place in enumerate(places(scanner)) if place in paint}
    colours = tuple(painted.get(n, colour) for n, colour in enumerate(seen))
    net = PaintedNet(colours, tuple(painted), tuple(n for n in status.marked if n not in painted))
    changed = tuple(n for n in painted if painted[n] != seen[n])
    if status.scan and not changed:
        return net._replace(candidates=status.scan.candidates)
    if isinstance(status.outcome, ScanError) and not painted:
        return net._replace(problem=status.outcome)
    if blank := colours.count(None):
        cause = f"That leaves {counted(blank, 'sticker')}."
        return net._replace(problem=ScanError("missing-faces", cause, hint="Paint or show them."))
    whole = [colour for colour in colours if colour]
    if status.faces and not status.scan:
        cause = "With your paint, the faces still do not make one real cube."
        counts = [fault.message for fault in find_faults(whole) if fault.code == "colour-count"]
        return net._replace(problem=ScanError("no-legal-cube", cause).add_hints(*counts, _COMPARE))
    try:
        return net._replace(candidates=(validate(whole),))
    except IllegalCubeError as error:
        # The rest was a real cube until it was painted.
        return net._replace(
            marked=changed if status.scan else error.stickers, problem=_plain(error)
        )


def _plain(error: IllegalCubeError) -> ScanError:
    """Without the faults that name pieces by letters, which the marks show instead."""
    plain = (f for f in error.faults if f.code == "colour-count" or (not f.stickers and f.hint))
    words = [words for fault in plain for words in (fault.message, fault.hint)]
    return ScanError("no-legal-cube", "No real cube has these colours.").add_hints(*words, _COMPARE)


def mended(scanner: Scanner, paint: Paint) -> Scanner | None:
    """A refused scan with the paint taken in, if that leaves no need for more pictures."""
    status = scanner.status
    if status.scan or not status.faces:
        return None
    net, trial, origins = painted_net(scanner, paint), copy(scanner), status.origins
    unseen = [face for face in FACES if origins[status.shape.on(face)[0]] is None]
    faces = []
    for face in unseen:
        colours = [colour for n in status.shape.on(face) if (colour := net.colours[n])]
        if len(colours) < status.shape.cells:
            return None
        samples = np.array([colour.rgb for colour in colours], float)
        whole = FaceObservation(_painted_name(face), samples, overrides=dict(enumerate(colours)))
        faces.append(whole.mirrored() if scanner.mirrored else whole)
    try:
        trial.override_colour(
            {at: c for n in net.painted if (at := origins[n]) and (c := net.colours[n])}
        )
        trial.add(faces)
    except InputError:
        return None
    if len({colour for obs in trial.observations for colour in obs.overrides.values()}) > 6:
        return None
    return trial if trial.status.needs_no_more_pictures else None


def forget_replaced_paint(scanner: Scanner) -> None:
    """A face that is shown again is read afresh."""
    latest = {face.name for face in scanner.status.faces}
    scanner.observations = tuple(
        replace(obs, overrides={}) if obs.overrides and obs.name not in latest else obs
        for obs in scanner.observations
    )
