"""The acceptance test: one cube beyond doubt, a choice of cubes, or a refusal with its reason."""

import numpy as np

from cuberig.common.errors import Remedy
from cuberig.common.words import listed
from cuberig.solver.model.colours import (
    BLUE,
    GREEN,
    WESTERN_SCHEME,
    WHITE,
    Scheme,
    in_usual_colours,
    is_arranged_as,
    mirror_image,
    scheme_held,
)
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import permute
from cuberig.solver.model.orientation import ORIENTATIONS, Orientation
from cuberig.vision.estimate.association import Association
from cuberig.vision.estimate.diagnostics import Diagnostics
from cuberig.vision.estimate.hypotheses import (
    MIN_LOG_ODDS,
    ODD_SCHEME_NLL,
    Fit,
    Hypothesis,
    arrangement_nll,
    fit_models,
    nearest_hypothesis,
    rivals_if_repeated,
)
from cuberig.vision.estimate.piece_assignment import BudgetExceededError
from cuberig.vision.estimate.result import ScanResult, ScanStatus

_MIRRORED_WESTERN: Scheme = mirror_image(WESTERN_SCHEME)
_USUAL = (WESTERN_SCHEME, _MIRRORED_WESTERN)
# How many stickers match their centres after one turn.
_NEARLY_SOLVED = 42
# More mismatches than this are not isolated misreadings, so none is singled out.
_MAX_SUSPECTS = 6
# One adjacency from optical flow can be wrong, so it takes two to reject a cube.
_ROLLS_TO_REJECT = 2
_SHOW_CORNERS = "Show two opposite corners, with three whole faces in each picture."


def accept_or_reject(data: Association, mirrored: bool | None) -> ScanStatus:
    """Fit and test a scan. `mirrored` is the user's word, and is already applied to `data`."""
    fits = fit_models(data)
    likely = [f for f in fits if f.hypotheses and f.cost <= fits[0].cost + MIN_LOG_ODDS]
    if not likely:
        return _diagnose(data, fits[0])
    fit = likely[0]
    hypotheses = [_as_reported(h, data) for each in likely for h in each.hypotheses]
    best = hypotheses[0]

    disputed = (np.array([h.labels for h in hypotheses]) != best.labels).any(axis=0)
    # The pieces fit 12 placements of the centres. The search lists them all, so they are a choice.
    hidden_centres = (disputed & ~data.visible).any() and not (disputed & ~data.is_centre).any()
    if disputed.any() and (data.known_layout or not hidden_centres):
        return _doubt_refusal(Diagnostics(data, best.labels, disputed, best.landmark_of), fit)
    if _rests_on_an_odd_scheme(hypotheses, data):
        return Diagnostics(data, best.labels, ~data.visible, None).refusal(
            "doubtful-colours",
            "Stickers are covered, and the rest fit only an unusual arrangement of colours.",
            hint="Show the marked faces again with nothing in front of them.",
        )
    relabelled = (best.labels != fit.ml_labels) & data.visible
    report = Diagnostics(data, best.labels, relabelled, best.landmark_of, infers_hidden=True)
    if _may_fit_by_chance(hypotheses, data):
        return report._replace(landmark_of=None).refusal(
            "no-legal-cube",
            "The faces fit only an unusual arrangement of colours, as those of a 2x2 often do by "
            "chance if a sticker is misread or a layer was turned.",
            hint=_SHOW_CORNERS,
        )
    if conflict := _conflict(data, fit, best):
        return report.refusal(
            "changed-cube",
            f"{conflict}, but with other stickers.",
            hint="Was a layer turned in between, or is it another cube? "
            "Keep only pictures of the cube as it is now, without glare.",
        )

    # The mirror image of a legal cube is legal too. Only its colour scheme gives it away.
    western = [h for h in hypotheses if is_arranged_as(h.cube.scheme, WESTERN_SCHEME)]
    unmirrored = [h for h in hypotheses if not is_arranged_as(h.cube.scheme, _MIRRORED_WESTERN)]
    if western:
        hypotheses = western + unmirrored
    elif len(unmirrored) < len(hypotheses) and mirrored is not False:
        return _mirror_refusal(report, mirrored)

    try:
        rivals = [_as_reported(h, data) for each in likely for h in rivals_if_repeated(data, each)]
    except BudgetExceededError:
        cause = "Some faces look so alike that they may be one face, shown twice."
        return report.refusal("doubtful-colours", cause, hint=_SHOW_CORNERS)
    hypotheses += [h for h in rivals if not is_arranged_as(h.cube.scheme, _MIRRORED_WESTERN)]
    hypotheses = _filter_by_motion(hypotheses, data)
    best = hypotheses[0]
    cubes = {h.cube.facelets: h.cube for h in reversed(hypotheses)}
    candidates = tuple(sorted(cubes.values(), key=_candidate_order))
    scan = ScanResult(candidates, hidden_centres=bool(hidden_centres))
    report = report._replace(labels=best.labels, landmark_of=best.landmark_of)
    if len(cubes) == 1:
        confidence = (fit.probabilities(best.labels) * data.visible)[best.landmark_of]
        scan = ScanResult(scan.candidates, report.stickers, tuple(confidence.tolist()))
    return report.status(scan)


def _rests_on_an_odd_scheme(hypotheses: list[Hypothesis], data: Association) -> bool:
    """Near to solved, a finger that passes for a sticker often fits some other arrangement."""
    if not data.shape.centres:
        return False
    facelets = hypotheses[0].cube.facelets
    solved = sum(letter == facelets[n // 9 * 9 + 4] for n, letter in enumerate(facelets))
    return (
        solved >= _NEARLY_SOLVED
        and not (data.known_layout or data.visible[~data.is_centre].all())
        and not any(is_arranged_as(h.cube.scheme, usual) for h in hypotheses for usual in _USUAL)
    )


def _may_fit_by_chance(hypotheses: list[Hypothesis], data: Association) -> bool:
    """Six loose faces with four stickers of each colour often make a 2x2 in some arrangement."""
    if data.shape.centres or data.known_layout:
        return False
    is_joined = len({data.faces[border.number] for border in data.borders}) == 6
    is_odd = all(arrangement_nll(h.cube.scheme) == ODD_SCHEME_NLL for h in hypotheses)
    return is_odd and not (is_joined and data.visible.all())


def _doubt_refusal(report: Diagnostics, fit: Fit) -> ScanStatus:
    """For cubes that differ in the marked stickers. It blames the unsure, or else the hidden."""
    visible = report.data.visible
    is_unsure = np.sort(fit.costs)[:, 1] < MIN_LOG_ODDS + fit.hypotheses[0].excess_nll
    if (suspects := report.marked & visible & (is_unsure | visible[report.marked].all())).any():
        report = report._replace(marked=suspects)
        cause = f"Some stickers could be more than one colour, in {report.where()}."
        cause += report.faults(fit.model, fit.components(report.data, report.labels))
        hint = "Show those faces again in even light, without glare."
    else:
        # The search stops at the first rival, so it does not know all that are undetermined.
        report = report._replace(marked=~visible)
        cause = f"More than one cube fits, since stickers are covered in {report.where()}."
        hint = "Show those faces again with nothing in front of them."
    return report.refusal("doubtful-colours", cause, hint=hint)


def _candidate_order(cube: Cube) -> tuple[bool, str]:
    """A sort key: the Western scheme first, and independent of the order of the observations."""
    return not is_arranged_as(cube.scheme, WESTERN_SCHEME), cube.facelets


def _as_reported(hypothesis: Hypothesis, data: Association) -> Hypothesis:
    """The hypothesis as held if that is known, and otherwise with white up and green in front."""
    if data.known_layout:
        return hypothesis

    cube = hypothesis.cube

    def preference(hold: Orientation) -> tuple[bool, ...]:
        # A 2x2's scheme follows whichever corner comes to the bottom back left.
        held = scheme_held(cube.scheme, hold) if cube.shape.centres else cube.held(hold).scheme
        scheme = in_usual_colours(held)
        front = scheme[Face.F.number]
        return scheme[Face.U.number] == WHITE, front == GREEN, front == BLUE

    hold = max(ORIENTATIONS, key=preference)
    landmark_of = np.array(permute(hypothesis.landmark_of.tolist(), hold.rotations))
    return hypothesis._replace(cube=cube.held(hold), landmark_of=landmark_of)


def _conflict(data: Association, fit: Fit, hypothesis: Hypothesis) -> str:
    """A description of observations of one face that cannot all be right, or "" if none."""
    for face in data.faces[fit.residuals(data, hypothesis) > MIN_LOG_ODDS]:
        names = [data.observations[n].name for n in np.flatnonzero(data.faces == face).tolist()]
        if len(names) > 1 and not data.known_layout:
            alike = "have the same centre" if data.shape.centres else "must be of one face"
            return f"{listed(names)} {alike}"
    return ""


def _mirror_refusal(report: Diagnostics, mirrored: bool | None) -> ScanStatus:
    reason = "colours are the mirror image of a usual cube's, so the camera probably"
    if mirrored:
        cause = f"Taken as mirrored, the {reason} does not mirror its pictures."
        return report.refusal("mirrored", cause, hint=Remedy.SAY_NOT_MIRRORED)
    cause = f"The {reason} mirrors its pictures."
    return report.refusal("mirrored", cause, hint=Remedy.SAY_IF_MIRRORED)


def _filter_by_motion(hypotheses: list[Hypothesis], data: Association) -> list[Hypothesis]:
    violated = [hypothesis.violations(data, certain=False) for hypothesis in hypotheses]
    # An adjacency that every hypothesis violates is an outlier.
    counts = [len(each - set.intersection(*violated)) for each in violated]
    if min(counts) > 0:
        return hypotheses
    return [h for h, count in zip(hypotheses, counts, strict=True) if count < _ROLLS_TO_REJECT]


def _diagnose(data: Association, fit: Fit) -> ScanStatus:
    ml_labels = fit.ml_labels
    unsure = (fit.probabilities(ml_labels) < 0.9) & data.visible
    unassembled = Diagnostics(data, ml_labels, unsure, None)
    faults = unassembled._replace(marked=np.zeros_like(unsure)).faults(
        fit.model, fit.components(data, ml_labels)
    )
    centres = ml_labels[data.is_centre]
    repeated = data.visible[data.is_centre].all() and len(set(centres)) < len(centres)
    if not fit.model.has_distinct_means or (repeated and not data.known_layout):
        parts = "centres" if data.shape.centres else "stickers"
        return unassembled.refusal(
            "missing-faces",
            f"The {parts} are not six different colours.{faults}",
            hint=f"Show any face that was left out, and show the {parts} in even light, "
            "without glare.",
        )
    corrected = np.isin(np.arange(data.shape.count), list(data.overrides))
    unassembled = unassembled._replace(marked=unassembled.marked | corrected)
    subject = "The colours seen"
    if corrected.any():
        subject += f", with your corrections in {unassembled._replace(marked=corrected).where()},"
    cause = f"{subject} do not make a cube that can be solved."
    if nearest := nearest_hypothesis(data, fit.model):
        suspects = (nearest.labels != ml_labels) & data.visible
        if 0 < suspects.sum() <= _MAX_SUSPECTS:
            report = Diagnostics(data, ml_labels, suspects, _as_reported(nearest, data).landmark_of)
            faults = report.faults(fit.model, fit.components(data, nearest.labels))
            return report.refusal(
                "no-legal-cube",
                f"{cause} The nearest that can differs in {report.where()}.{faults}",
                hint="Show that again in even light. If it was read right, a piece is twisted or "
                "swapped, or a layer was turned during the scan.",
            )
    hint = "Show the faces again in even light, of one cube, without turning a layer in between."
    return unassembled.refusal("no-legal-cube", cause + faults, hint=hint)
