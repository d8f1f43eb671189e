"""Decide whether what was seen is one cube beyond doubt, and if not, say what is in doubt."""

import numpy as np

from cuberig.common.words import listed
from cuberig.solver.model.colours import (
    BLUE,
    GREEN,
    WESTERN_SCHEME,
    WHITE,
    Scheme,
    is_same_scheme,
    scheme_held,
)
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import CENTRES, Face
from cuberig.solver.model.moves import permute
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.vision.estimate.diagnostics import Report
from cuberig.vision.estimate.hypotheses import (
    MIN_LOG_ODDS,
    Fit,
    Hypothesis,
    Observations,
    nearest_reading,
    resolve,
)
from cuberig.vision.estimate.result import ScanResult, ScanStatus

_MIRRORED_USUAL: Scheme = tuple(WESTERN_SCHEME[Face(letter).number] for letter in "ULFDRB")
# More odd stickers than this are not a few misreadings.
_MOST_SUSPECTS = 6
# One judgement of the cube's motion can be wrong, so it takes two to rule a cube out.
_MOTIONS_TO_RULE_OUT = 2


def accept_or_reject(sightings: Observations, mirrored: bool | None) -> ScanStatus:
    """`mirrored` is what the user said of the camera; the views are already put right for it."""
    resolutions = resolve(sightings)
    likely = [r for r in resolutions if r.readings and r.cost <= resolutions[0].cost + MIN_LOG_ODDS]
    if not likely:
        return _no_cube(sightings, resolutions[0])
    resolution = likely[0]
    readings = [_as_reported(reading, sightings) for each in likely for reading in each.readings]
    best = readings[0]

    disputed = np.array([r.painted for r in readings]) != best.painted
    if disputed.any():
        report = Report(sightings, best.painted, disputed.any(axis=0), best.sources)
        return report.refusal(
            "doubtful-colours",
            f"Some stickers could be more than one colour, in {report.where()}. "
            "Show those faces again in even light, without glare.",
        )
    looks = resolution.looks
    report = Report(sightings, best.painted, (best.painted != looks) & sightings.seen, best.sources)
    if clash := _clash(sightings, resolution, best):
        return report.refusal(
            "changed-cube",
            f"{clash}, but with other stickers. Was a layer turned in between, or is it another "
            "cube? Keep only pictures of the cube as it is now.",
        )

    # A mirrored picture of any cube makes a legal cube too. Only the colours give it away.
    usual = [r for r in readings if is_same_scheme(r.cube.scheme, WESTERN_SCHEME)]
    unmirrored = [r for r in readings if not is_same_scheme(r.cube.scheme, _MIRRORED_USUAL)]
    if usual:
        readings = usual + unmirrored
    elif len(unmirrored) < len(readings) and mirrored is not False:
        return report.refusal("mirrored", _mirror_question(mirrored))

    readings = _true_to_the_motion(readings, sightings)
    best = readings[0]
    cubes = {r.cube.facelets: r.cube for r in reversed(readings)}
    scan = ScanResult(tuple(sorted(cubes.values(), key=_place_in_list)))
    report = report._replace(sources=best.sources)
    if len(cubes) == 1:
        confidence = resolution.chances(best.painted) * sightings.seen
        scan = ScanResult(
            scan.candidates, report.stickers, tuple(confidence[best.sources].tolist())
        )
    return report.findings(scan)


def _place_in_list(cube: Cube) -> tuple[bool, str]:
    """The usual colours first, and --pick means the same whatever order the pictures come in."""
    return not is_same_scheme(cube.scheme, WESTERN_SCHEME), cube.facelets


def _as_reported(reading: Hypothesis, sightings: Observations) -> Hypothesis:
    """As held if that is known, and otherwise with white up and green in front."""
    if sightings.in_place:
        return reading

    def fitness(scheme: Scheme) -> tuple[bool, ...]:
        front = scheme[Face.F.number]
        return scheme[Face.U.number] == WHITE, front == GREEN, front == BLUE

    hold = max(ORIENTATIONS, key=lambda hold: fitness(scheme_held(reading.cube.scheme, hold)))
    sources = np.array(permute(reading.sources.tolist(), hold.rotations))
    return reading._replace(cube=reading.cube.held(hold), sources=sources)


def _clash(sightings: Observations, resolution: Fit, reading: Hypothesis) -> str:
    """Words for two views of a face that cannot both be right, if there are any."""
    views, faces = sightings.views, sightings.places[:, 4].tolist()
    for number in np.flatnonzero(resolution.objections(sightings, reading) > MIN_LOG_ODDS):
        names = [
            view.name for view, face in zip(views, faces, strict=True) if face == faces[number]
        ]
        if len(names) > 1 and not sightings.in_place:
            return f"{listed(names)} have the same centre"
    return ""


def _mirror_question(mirrored: bool | None) -> str:
    if mirrored:
        return (
            "Taken as mirrored, the colours are the mirror image of a usual cube's, so the camera "
            "probably does not mirror its pictures. Use --not-mirrored."
        )
    return (
        "The colours are the mirror image of a usual cube's, so the camera probably mirrors "
        "its pictures. If it does, use --mirrored. If not, use --not-mirrored."
    )


def _true_to_the_motion(readings: list[Hypothesis], sightings: Observations) -> list[Hypothesis]:
    faults = [sightings.contradictions(reading, certain=False) for reading in readings]
    # A judgement that fits no candidate was simply wrong.
    counts = [len(each - set.intersection(*faults)) for each in faults]
    if min(counts) > 0:
        return readings
    return [r for r, count in zip(readings, counts, strict=True) if count < _MOTIONS_TO_RULE_OUT]


def _no_cube(sightings: Observations, resolution: Fit) -> ScanStatus:
    looks = resolution.looks
    unassembled = Report(sightings, looks, resolution.chances(looks) < 0.9, None)
    repeated = sightings.seen[CENTRES].all() and len(set(looks[CENTRES])) < 6
    if not resolution.palette.has_six_colours or (repeated and not sightings.in_place):
        return unassembled.refusal(
            "missing-faces",
            "The centres are not six different colours. Show any face that was left out, and show "
            "the centres in even light, without glare.",
        )
    corrected = np.zeros(54, bool)
    for view, places in zip(sightings.views, sightings.places, strict=True):
        corrected[places[list(view.fixes)]] = True
    unassembled = unassembled._replace(marked=unassembled.marked | corrected)
    seen = "The colours seen"
    if corrected.any():
        seen += f", with your corrections in {unassembled._replace(marked=corrected).where()},"
    if nearest := nearest_reading(sightings, resolution.palette):
        odd = (nearest.painted != looks) & sightings.seen
        if 0 < odd.sum() <= _MOST_SUSPECTS:
            report = Report(sightings, looks, odd, _as_reported(nearest, sightings).sources)
            return report.refusal(
                "no-legal-cube",
                f"{seen} do not make a cube that can be solved. The nearest that can "
                f"differs in {report.where()}. Show that again in even light. If it was read "
                "right, a piece is twisted or swapped, or a layer was turned during the scan.",
            )
    return unassembled.refusal(
        "no-legal-cube",
        f"{seen} do not make a cube that can be solved. Show the faces again in even "
        "light, of one cube, without turning a layer in between.",
    )
