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
from cuberig.vision.estimate.clustering import IS_CENTRE, landmark_costs
from cuberig.vision.estimate.diagnostics import Diagnostics
from cuberig.vision.estimate.hypotheses import MIN_LOG_ODDS
from cuberig.vision.estimate.result import ScanStatus
from cuberig.vision.frame import Floats

# Advice names every colour that is missing with odds of better than about 1 to 30.
_ADVICE_LOG_ODDS = 3.5
_WARM = [PALETTE.index(RED), PALETTE.index(ORANGE)]


def missing_faces(patterns: Association, fit: Provisional) -> ScanStatus:
    """The refusal of an unfinished scan. Patterns with one centre count as one face."""
    data = patterns
    while repeats_a_centre(data, fit):
        data = associate(patterns.observations, min_faces=len(data.latest) - 1)
    count, costs = len(data.latest), _costs(data, fit)
    components, centres = costs.argmin(axis=1), costs[IS_CENTRE][:count]
    components[4 : 9 * count : 9] = linear_sum_assignment(centres)[1]
    labels = fit.names[components]
    for landmark, colour in data.overrides.items():
        labels[landmark] = PALETTE.index(colour)
    return Diagnostics(data, labels, np.zeros(54, bool), None).refusal(
        "missing-faces",
        f"{count} of the 6 faces {'has' if count == 1 else 'have'} been seen{_repeats(data)}.",
        hint=f"Show {_wanted(_missing_centres(fit, centres), 6 - count)}.",
    )


def _costs(data: Association, fit: Provisional) -> Floats:
    return landmark_costs(fit.model, data, [PALETTE[name] for name in fit.names])


def repeats_a_centre(data: Association, fit: Provisional) -> bool:
    """Whether two of these faces surely have one centre, and so are one face."""
    centres = _costs(data, fit)[IS_CENTRE][: len(data.latest)]
    is_warm = np.isin(fit.names, _WARM)
    if (is_warm & fit.seen).sum() == 1:
        # The one warm component may hold both red and orange.
        centres = np.where(is_warm, centres[:, is_warm].min(axis=1, keepdims=True), centres)
    return bool(centres[linear_sum_assignment(centres)].sum() > MIN_LOG_ODDS)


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
    if (rest := count - len(names)) == 1:
        wanted.append(f"the {listed(maybe, 'or')} {'one' if names else 'centre'}")
    elif rest:
        wanted.append(f"{rest} other faces")
    return ", and ".join(wanted)


def _repeats(data: Association) -> str:
    """A clause that names the observations of one face, if they came in the same batch."""
    clauses = []
    for face, last in enumerate(data.latest):
        members = (data.observations[n] for n in np.flatnonzero(data.faces == face).tolist())
        names = [obs.name for obs in members if obs.batch == data.observations[last].batch]
        if len(names) > 1:
            clauses.append(f"{listed(names)} seem to show the same face")
    return f": {'; '.join(clauses)}" if clauses else ""
