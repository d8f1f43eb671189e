"""The colours of some of a cube's faces, for `detect` and for a scan that is not finished.

The prior labels each face alone. A model fitted to those labels then makes the faces agree, so that
one in shadow gains from the rest. No legal cube checks the result, which remains a guess.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cuberig.solver.model.colours import PALETTE, WESTERN_SCHEME, Colour, scheme_held
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.vision.colour.model import ColourModel, Measurements
from cuberig.vision.colour.prior import NAMINGS, TYPICAL, classify_single_face, naming_costs
from cuberig.vision.frame import Floats, Indices

# What is shown for a sticker that was not in view. Its label is UNKNOWN.
COVERED = Colour("covered", "?", (128, 128, 128))
UNKNOWN = -1
_ITERATIONS = 3
# Where no component fits a sample, as in a very different light, the prior's label is favoured.
_POOR_FIT_COST, _PRIOR_LOG_ODDS = -3.0, 2.0
# The centres round each corner of a usual cube. Pictures may be mirrored, so they only break a tie.
_USUAL_CORNERS = np.array(
    [list(map(PALETTE.index, scheme_held(WESTERN_SCHEME, hold)[:3])) for hold in ORIENTATIONS]
)
_USUAL_CORNER_LOG_ODDS = 1.0


class Provisional(NamedTuple):
    """A model, which of its components were `seen`, and the cost of each of `NAMINGS` for them."""

    model: ColourModel
    seen: NDArray[np.bool_]
    naming_costs: Floats

    @property
    def names(self) -> Indices:
        """Each component's likeliest label."""
        return np.asarray(NAMINGS[self.naming_costs.argmin()])


def colours_of(labels: Indices) -> tuple[Colour, ...]:
    return tuple(COVERED if label == UNKNOWN else PALETTE[label] for label in labels)


def classify_faces(
    samples: Sequence[Floats], weights: Sequence[Floats]
) -> list[tuple[Colour, ...]]:
    """The colours of one picture's faces. A sticker of weight 0 is `COVERED`.

    Three faces must be the top, right and front.
    """
    data = Measurements.of(np.array(samples), np.array(weights), np.zeros(len(samples), np.intp))
    fit = fit_provisional(data)
    components = fit.model.costs.argmin(axis=2)
    if len(samples) == 3 and data.weights[:, 4].all():
        is_usual = (NAMINGS[:, None, components[:, 4]] == _USUAL_CORNERS).all(axis=2).any(axis=1)
        fit = fit._replace(naming_costs=fit.naming_costs - _USUAL_CORNER_LOG_ODDS * is_usual)
    labels = fit.names[components]
    return list(map(colours_of, np.where(data.weights > 0, labels, UNKNOWN)))


def fit_provisional(data: Measurements) -> Provisional:
    in_view = data.weights > 0
    labels = np.zeros(in_view.shape, np.intp)
    for samples, cells, face in zip(data.samples, in_view, labels, strict=True):
        if cells.any():
            face[cells] = list(map(PALETTE.index, classify_single_face(samples[cells])))
    # The six commonest labels start the components. Among equals, the usual colours come first.
    counts = np.bincount(labels[in_view], minlength=len(PALETTE))
    palette = np.argsort(-counts, kind="stable")[:6]
    means = TYPICAL[palette] / TYPICAL[0] * data.scale
    model = ColourModel.initial(data, means)
    is_started = labels[..., None] == palette
    components = np.where(is_started.any(axis=2), is_started.argmax(2), model.costs.argmin(2))
    for _ in range(_ITERATIONS):
        model = model.refit(components)
        components = model.costs.argmin(axis=2)
    fits_none = model.costs.min(axis=2, keepdims=True) > _POOR_FIT_COST
    model = replace(model, prior_costs=_PRIOR_LOG_ODDS * (fits_none & ~is_started))
    seen = np.isin(range(6), model.costs.argmin(axis=2)[in_view])
    return Provisional(model, seen, naming_costs(model.means, seen))
