"""Turn views into one cube, a choice of cubes, or a refusal."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.solver.model.colours import Scheme
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, Face
from cuberig.vision.colour.model import ColourModel
from cuberig.vision.estimate.acceptance import accept_or_reject
from cuberig.vision.estimate.association import Grouping, group_views
from cuberig.vision.estimate.diagnostics import missing_faces
from cuberig.vision.estimate.hypotheses import MIN_LOG_ODDS, Observations
from cuberig.vision.estimate.result import ScanResult, ScanStatus
from cuberig.vision.observation import FaceObservation

# On a solved cube in poor light, red can pass for orange and yellow for white.
_FEWEST_PATTERNS = 4


def estimate_state(
    views: Sequence[FaceObservation],
    order: Sequence[Face] | None = None,
    mirrored: bool | None = None,
) -> ScanStatus:
    """What can be made of these views, which may repeat a face or lack one.

    With `order` the faces must first appear in that order and be upright, and the cube is reported
    as held. Without, it is reported with white up and green in front. `mirrored` says whether the
    camera mirrors; if it is None and the views look mirrored, the scan is refused.
    """
    if mirrored:
        views = [view.mirrored() for view in views]
    if not views:
        return missing_faces(views, None)
    patterns = group_views(views)
    if len(views) < 6 or len(patterns.latest) < _FEWEST_PATTERNS:
        return missing_faces(views, patterns)
    grouping = group_views(views, fewest=6)
    findings = _judged(views, grouping, order, mirrored)
    if findings.scan is None and (newest := _without_replaced(views, grouping)):
        findings = _judged(newest, grouping, order, mirrored)
    if findings.code == "missing-faces" and len(patterns.latest) < 6:
        return missing_faces(views, patterns)
    return findings


def scan_faces(
    views: Sequence[FaceObservation],
    order: Sequence[Face] | None = None,
    mirrored: bool | None = None,
) -> ScanResult:
    """As `estimate_state`, but a refusal is raised."""
    return estimate_state(views, order, mirrored).require_scan()


def scan_known_stickers(
    views: Sequence[FaceObservation],
    stickers: Sequence[Sequence[int]],
    scheme: Scheme | None = None,
) -> ScanResult:
    """Read a cube from any number of views, when it is known which stickers each one shows.

    Hidden stickers are inferred where the pieces allow. `scheme` is needed if centres are hidden.
    """
    sightings = Observations(views, np.array(stickers), in_place=True, scheme=scheme)
    return accept_or_reject(sightings, mirrored=False).require_scan()


def _judged(
    views: Sequence[FaceObservation],
    grouping: Grouping,
    order: Sequence[Face] | None,
    mirrored: bool | None,
) -> ScanStatus:
    views = [
        view if current else replace(view, fixes={})
        for view, current in zip(views, grouping.current, strict=True)
    ]
    anyhow = Observations(views, grouping.places)
    if order is None:
        return accept_or_reject(anyhow, mirrored)
    stickers = np.array([face.stickers for face in order]).ravel()[grouping.places]
    findings = accept_or_reject(Observations(views, stickers, in_place=True), mirrored)
    if findings.code == "no-legal-cube" and accept_or_reject(anyhow, mirrored=False).scan:
        message = (
            f"The faces make a cube, but not upright in the order {''.join(order)}. "
            "Leave out --order, and the order and rotation will be worked out."
        )
        return replace(findings, outcome=ScanError("wrong-order", message))
    return findings


def _without_replaced(
    views: Sequence[FaceObservation], grouping: Grouping
) -> list[FaceObservation] | None:
    """The views, with all but each face's last batch hidden; None if that hides nothing."""
    replaced = [
        view.batch < views[grouping.latest[face]].batch
        for view, face in zip(views, grouping.faces, strict=True)
    ]
    if not any(replaced):
        return None
    return [
        view.hiding(range(9)) if hidden else view
        for view, hidden in zip(views, replaced, strict=True)
    ]


def verify_state(
    cube: Cube,
    before: Sequence[FaceObservation],
    after: Sequence[FaceObservation],
    stickers: Sequence[Sequence[int]],
) -> bool:
    """The colours are learnt from `before`. `stickers` are those of each view, before and after."""
    views = [*before, *after]
    samples = np.array([view.samples for view in views])
    clarity = np.array([view.clarity for view in views])
    labels = np.array([FACES.index(letter) for letter in cube.facelets])[np.array(stickers)]
    colours = [np.median(samples[(labels == n) & (clarity > 0)], axis=0) for n in range(6)]
    costs = (
        ColourModel.guess(samples, clarity, np.array(colours))
        .refitted(labels)
        .refitted(labels)
        .costs()
    )
    doubt = np.take_along_axis(costs, labels[..., None], axis=2)[..., 0] - costs.min(axis=2)
    return bool((doubt * clarity)[len(before) :].sum() < MIN_LOG_ODDS / 2)
