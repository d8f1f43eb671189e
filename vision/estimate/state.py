"""The estimator's entry points: from observations to a cube, a choice of cubes, or a refusal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cuberig.common.errors import Remedy, ScanError
from cuberig.solver.model.colours import (
    JAPANESE_SCHEME,
    Scheme,
    is_arranged_as,
    mirror_image,
)
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, THREE, TWO, Face, Shape
from cuberig.vision.colour.model import ColourModel
from cuberig.vision.colour.provisional import Provisional, fit_provisional
from cuberig.vision.estimate.acceptance import accept_or_reject
from cuberig.vision.estimate.association import Association, associate, other_associations
from cuberig.vision.estimate.clustering import clusterings
from cuberig.vision.estimate.hypotheses import MIN_LOG_ODDS
from cuberig.vision.estimate.result import ScanResult, ScanStatus
from cuberig.vision.estimate.shafts import has_covered_centres, without_shafts
from cuberig.vision.estimate.unfinished import lacks_a_face, missing_faces, unevenness
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import FaceObservation, mixed_sizes

# On a solved cube in poor light, red can pass for orange and yellow for white. A few half turns
# can make all of a 2x2's opposite faces alike.
_MIN_PATTERNS = {THREE: 4, TWO: 3}
_MOST_REGROUPINGS = 3


def estimate_state(
    observations: Sequence[FaceObservation],
    order: Sequence[Face] | None = None,
    mirrored: bool | None = None,
    shape: Shape = THREE,
) -> ScanStatus:
    """The status of a scan, from observations that may repeat a face or lack one.

    With `order` the faces must first appear in that order and be upright, and the cube is reported
    as held. Without, it is reported with white up and green in front. `mirrored` says whether the
    camera mirrors; if it is None and the colours look mirrored, the scan is refused. `shape` is
    only for a scan with no face yet.
    """
    if not observations:
        hint = "Show any face of the cube."
        error = ScanError("missing-faces", "No face has been seen.", hint=hint)
        return ScanStatus((), (None,) * shape.count, error)
    if mixed := mixed_sizes(observations):
        return ScanStatus((), (None,) * shape.count, mixed)
    images = [obs.mirrored() for obs in observations]
    status = _estimate_as_seen(images if mirrored else observations, order, mirrored)
    if mirrored is not None or status.code not in (None, "mirrored", "wrong-order"):
        return status
    # The mirror image of a legal cube is legal, and near to solved both may have usual colours.
    other = _estimate_as_seen(images, order, True).scan
    known = {cube.facelets for cube in status.scan.candidates} if status.scan else set()
    cubes = tuple(
        cube
        for cube in (other.candidates if other else ())
        if cube.facelets not in known
        and not is_arranged_as(cube.scheme, mirror_image(JAPANESE_SCHEME))
    )
    if cubes and status.code == "wrong-order":
        cause = "The faces fit in that order only if the camera mirrors its pictures."
        status = replace(status, outcome=ScanError("mirrored", cause, hint=Remedy.SAY_IF_MIRRORED))
    return replace(status, if_mirrored=cubes)


def _estimate_as_seen(
    observations: Sequence[FaceObservation], order: Sequence[Face] | None, mirrored: bool | None
) -> ScanStatus:
    patterns, data = associate(observations), associate(observations, min_faces=6)
    fit = fit_provisional(patterns.measurements) if len(patterns.latest) < 6 else None
    # Two faces can look like one pattern, so six are tried unless a cheap test rules them out.
    may_be_whole = len(observations) >= 6 and len(patterns.latest) >= _MIN_PATTERNS[data.shape]
    status = None
    if may_be_whole and not (fit and lacks_a_face(data, fit)):
        status = _estimate_six_faces(data, order, mirrored)
        if status.needs_no_more_pictures:
            return status

    fit = fit or fit_provisional(patterns.measurements)
    if has_covered_centres(patterns, fit.model):
        return _estimate_as_seen(without_shafts(observations), order, mirrored)
    if may_be_whole and len(observations) > 6:
        for other in _regroupings(data, fit, is_thorough=status is not None):
            retried = _estimate_six_faces(other, order, mirrored)
            if retried.needs_no_more_pictures or retried.code == "doubtful-colours":
                return retried
    return _refusal(status, patterns, fit)


def _regroupings(data: Association, fit: Provisional, is_thorough: bool) -> Iterator[Association]:
    """Other associations, since a repeat in another light may have joined the wrong face."""
    models = [fit.model, clusterings(data)[0][0]] if is_thorough else [fit.model]
    tried = {data.landmarks.tobytes()}

    def newest(each: Association) -> Association:
        return each if data.shape.centres else _without_superseded(each) or each

    for model in models:
        others = [associate(data.observations, 6, model)]
        if not data.shape.centres:
            others += other_associations(data.observations, model)
            others.sort(key=lambda other: unevenness(newest(other), fit) // MIN_LOG_ODDS)
        for other in others[:_MOST_REGROUPINGS]:
            if other.landmarks.tobytes() not in tried and not lacks_a_face(newest(other), fit):
                tried.add(other.landmarks.tobytes())
                yield other


def _refusal(status: ScanStatus | None, patterns: Association, fit: Provisional) -> ScanStatus:
    """The `status` of six faces, unless there turn out to be fewer."""
    codes = ("missing-faces", "no-legal-cube") if len(patterns.latest) < 6 else ("missing-faces",)
    if status and status.code not in codes:
        return status
    by_model = associate(patterns.observations, model=fit.model)
    fewer = missing_faces(max(by_model, patterns, key=lambda each: len(each.latest)), fit)
    return status if status and len(fewer.faces) == 6 else fewer


def _estimate_six_faces(
    data: Association, order: Sequence[Face] | None, mirrored: bool | None
) -> ScanStatus:
    status = _estimate(data, order, mirrored)
    if status.scan is None and (newest := _without_superseded(data)):
        status = _estimate(newest, order, mirrored)
        if status.needs_no_more_pictures:
            status = replace(status, contradicted=_contradicted(data, newest, status))
    return status


def estimate_known_layout(
    observations: Sequence[FaceObservation],
    facelets: Sequence[Sequence[int]],
    scheme: Scheme | None = None,
) -> ScanResult:
    """Estimate the cube when the facelets of each observation are known, as on a rig.

    Hidden stickers are inferred where the pieces allow. `scheme` is needed if centres are hidden.
    A 2x2's comes from its pieces.
    """
    data = Association(observations, np.array(facelets), known_layout=True, scheme=scheme)
    return accept_or_reject(data, mirrored=False).require_scan()


def _estimate(data: Association, order: Sequence[Face] | None, mirrored: bool | None) -> ScanStatus:
    if order is None:
        return accept_or_reject(data, mirrored)
    facelets = np.array([data.shape.on(face) for face in order]).ravel()[data.landmarks]
    status = accept_or_reject(replace(data, landmarks=facelets, known_layout=True), mirrored)
    if status.code == "no-legal-cube" and accept_or_reject(data, mirrored=False).scan:
        cause = f"The faces make a cube, but not upright in the order {''.join(order)}."
        return replace(status, outcome=ScanError("wrong-order", cause, hint=Remedy.DROP_ORDER))
    return status


def _without_superseded(data: Association) -> Association | None:
    """The data with all but each face's last batch hidden, or None if that hides nothing."""
    cells = range(data.shape.cells)
    kept = [
        obs.hiding(cells) if obs.batch < data.observations[data.latest[face]].batch else obs
        for obs, face in zip(data.observations, data.faces, strict=True)
    ]
    return None if kept == list(data.observations) else replace(data, observations=kept)


def _contradicted(data: Association, newest: Association, status: ScanStatus) -> tuple[str, ...]:
    colours = [colour for face in status.faces for colour in face.colours]
    misfits = _misfits(data, np.array(list(map(list(dict.fromkeys(colours)).index, colours))))
    return tuple(
        obs.name
        for obs, kept, misfit in zip(data.observations, newest.observations, misfits, strict=True)
        if kept is not obs and misfit > MIN_LOG_ODDS
    )


def _misfits(data: Association, colours: Indices) -> Floats:
    """Each observation's excess NLL, given each landmark's colour as a number from 0 to 5."""
    labels = colours[data.landmarks]
    seen = [(labels == n) & (data.weights > 0) for n in range(6)]
    # The user may have painted every sticker of a colour.
    means = [
        np.median(data.samples[s if s.any() else labels == n], axis=0) for n, s in enumerate(seen)
    ]
    model = ColourModel.initial(data.measurements, np.array(means))
    return np.asarray(
        (model.refit(labels).refit(labels).excess_costs(labels) * data.weights).sum(1)
    )


def verify_state(
    cube: Cube,
    before: Sequence[FaceObservation],
    after: Sequence[FaceObservation],
    facelets: Sequence[Sequence[int]],
) -> bool:
    """Whether `after` still shows `cube`. `facelets` covers `before`, then `after`."""
    data = Association([*before, *after], np.array(facelets), known_layout=True)
    misfits = _misfits(data, np.array([FACES.index(letter) for letter in cube.facelets]))
    return bool(misfits[len(before) :].sum() < MIN_LOG_ODDS / 2)
