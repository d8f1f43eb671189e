"""The status of a scan that lacks faces: how many were seen, and which to show next."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment

from cuberig.common.words import listed
from cuberig.solver.model.colours import ORANGE, PALETTE, RED
from cuberig.vision.colour.prior import NAMINGS
from cuberig.vision.colour.provisional import Provisional
from cuberig.vision.estimate.association import Association, associate
from cuberig.vision.estimate.clustering import landmark_costs, shared_evenly
from cuberig.vision.estimate.diagnostics import Diagnostics
from cuberig.vision.estimate.hypotheses import MIN_LOG_ODDS
from cuberig.vision.estimate.result import ScanStatus
from cuberig.vision.frame import Floats, Indices

# Advice names every colour that is missing with odds of better than about 1 to 30.
_ADVICE_LOG_ODDS = 3.5
_MOST_GUESSES = 3
# As for two stickers that are plainly of a colour which has too many.
_UNEVEN_NLL = 25
_WARM = [PALETTE.index(RED), PALETTE.index(ORANGE)]


def missing_faces(patterns: Association, fit: Provisional) -> ScanStatus:
    """The refusal of an unfinished scan. Patterns with one centre count as one face."""
    data = patterns
    for count in range(len(patterns.latest) - 1, 0, -1):
        if not _repeats_a_centre(data, fit):
            break
        data = associate(patterns.observations, count, fit.model)
    count, costs = len(data.latest), _costs(data, fit)
    components, centres = costs.argmin(axis=1), costs[data.is_centre][:count]
    components[data.shape.centres[:count]] = linear_sum_assignment(centres)[1]
    labels = fit.names[components]
    for landmark, colour in data.overrides.items():
        labels[landmark] = PALETTE.index(colour)
    seen = f"{count} of the 6 faces {'has' if count == 1 else 'have'} been seen"
    if data.shape.centres:
        hint = f"Show {_wanted(_missing_centres(fit, centres), 6 - count)}."
    else:
        hint = _advice_without_centres(data, labels, fit)
    return Diagnostics(data, labels, np.zeros(len(labels), bool), None).refusal(
        "missing-faces", f"{seen}{_repeats(data, patterns)}.", hint=hint
    )


def _advice_without_centres(data: Association, labels: Indices, fit: Provisional) -> str:
    """The last face is known by the stickers that the others leave over."""
    if (count := 6 - len(data.latest)) != 1:
        return f"Show {count} other faces."
    left = {
        PALETTE[n].name: data.shape.cells - (labels[data.visible] == n).sum() for n in fit.names
    }
    if sum(map(abs, left.values())) != data.shape.cells:
        return "Show the face that is left."
    stickers = listed([f"{number} {name}" for name, number in sorted(left.items()) if number])
    return f"Show the face that is left, which should have {stickers}."


def _costs(data: Association, fit: Provisional) -> Floats:
    return landmark_costs(fit.model, data, [PALETTE[name] for name in fit.names])


def lacks_a_face(data: Association, fit: Provisional) -> bool:
    return unevenness(data, fit) > _UNEVEN_NLL


def unevenness(data: Association, fit: Provisional) -> float:
    """What it costs six supposed faces to have as many stickers of each colour as a cube has."""
    costs = _lenient_costs(data, fit)
    return float(costs[np.arange(len(costs)), shared_evenly(costs, data)].sum())


def _repeats_a_centre(data: Association, fit: Provisional) -> bool:
    """Whether two of these faces surely have one centre, and so are one face."""
    centres = _lenient_costs(data, fit)[data.is_centre][: len(data.latest)]
    return bool(centres[linear_sum_assignment(centres)].sum() > MIN_LOG_ODDS)


def _lenient_costs(data: Association, fit: Provisional) -> Floats:
    costs, is_warm = _costs(data, fit), np.isin(fit.names, _WARM)
    if (is_warm & fit.seen).sum() == 1:
        # The one warm component may hold both red and orange.
        costs[:, is_warm] = costs[:, is_warm].min(axis=1, keepdims=True)
    return costs


def _missing_centres(fit: Provisional, centres: Floats) -> list[set[int]]:
    """Each likely set of labels for the centres that have not been seen."""
    namings = np.flatnonzero(fit.naming_costs < _ADVICE_LOG_ODDS)
    options = []
    for missing in map(list, combinations(range(6), 6 - len(centres))):
        rest = np.delete(centres, missing, axis=1)
        # Halved, because a logo can make a centre look like any colour.
        cost = rest[linear_sum_assignment(rest)].sum() / 2
        options += [(cost + fit.naming_costs[n], set(NAMINGS[n, missing])) for n in namings]
    limit = min(cost for cost, _ in options) + _ADVICE_LOG_ODDS
    return [labels for cost, labels in options if cost < limit]


def _wanted(options: Sequence[set[int]], count: int) -> str:
    """Words for `count` faces, which are one of these sets."""
    sure = set.intersection(*options)
    names, maybe = (
        [PALETTE[label].name for label in sorted(labels)]
        for labels in (sure, set.union(*options) - sure)
    )
    wanted = [f"the {listed(names)} {'centre' if len(names) == 1 else 'centres'}"] if names else []
    if (rest := count - len(names)) == 1 and len(maybe) <= _MOST_GUESSES:
        wanted.append(f"the {listed(maybe, 'or')} {'one' if names else 'centre'}")
    elif rest:
        wanted.append(f"{rest} other faces" if rest > 1 else "the face that is left")
    return ", and ".join(wanted)


def _repeats(data: Association, patterns: Association) -> str:
    """A clause that names the observations of one face, if they came in the same batch."""
    clauses, batches = [], np.array([obs.batch for obs in data.observations])
    for face, last in enumerate(data.latest):
        members = np.flatnonzero((data.faces == face) & (batches == batches[last])).tolist()
        if len(members) > 1:
            shared = "face" if len(set(patterns.faces[members])) == 1 else "centre"
            names = listed([data.observations[n].name for n in members])
            clauses.append(f"{names} seem to show the same {shared}")
    return f": {'; '.join(clauses)}" if clauses else ""
