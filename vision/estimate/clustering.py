"""Fit the colour model to a scan's samples, by hard EM, and name its components."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from cuberig.solver.model.colours import BLACK, PALETTE, WESTERN_SCHEME, Colour, Scheme
from cuberig.vision.colour.model import ColourModel
from cuberig.vision.colour.prior import prior_means
from cuberig.vision.estimate.association import Association
from cuberig.vision.frame import Floats, Indices

_OVERRIDE_COST = 1000.0
# A sample of weight w may be of a gripper, so no colour costs more than this over 1 - w.
_COVER_COST = 3.0


def clusterings(data: Association) -> list[tuple[ColourModel, Indices]]:
    """A model and each landmark's component, for each distinct result of the initial models."""
    found: dict[bytes, tuple[ColourModel, Indices]] = {}
    for start in _initial_models(data):
        model, components = _cluster(start, data)
        seen = components[data.visible]
        found.setdefault((seen[:, None] == seen).tobytes(), (model, components))
    return list(found.values())


def _initial_models(data: Association) -> Iterator[ColourModel]:
    """The prior is robust to a logo, and the centres suit unusual colours."""
    in_view = data.weights > 0
    seen = data.samples[in_view] if in_view.any() else np.zeros((1, 3))
    usual = ColourModel.initial(data.measurements, prior_means(seen, WESTERN_SCHEME))
    yield usual
    yield usual.re_exposed()
    seen_centres = in_view & data.is_centre[data.landmarks]
    centres = dict(zip(data.landmarks[seen_centres], data.samples[seen_centres], strict=True))
    if len(centres) == 6:
        yield ColourModel.initial(data.measurements, np.array(list(centres.values())))
    else:
        yield ColourModel.initial(
            data.measurements, prior_means(seen, (BLACK, *WESTERN_SCHEME[1:]))
        )


def _cluster(model: ColourModel, data: Association) -> tuple[ColourModel, Indices]:
    """Hard EM, with as many stickers of each colour as a cube has."""
    components = np.zeros(data.shape.count, np.intp)
    for iteration in range(12):
        previous, components = components, shared_evenly(landmark_costs(model, data), data)
        model = model.refit(components[data.landmarks])
        if iteration >= 2 and np.array_equal(components[data.visible], previous[data.visible]):
            break
    return model, components


def shared_evenly(costs: Floats, data: Association) -> Indices:
    """By linear assignment, components that each have a sixth of the centres and of the rest."""
    components = np.zeros(len(costs), np.intp)
    for kind in (data.is_centre, ~data.is_centre):
        components[kind] = linear_sum_assignment(np.tile(costs[kind], kind.sum() // 6))[1] % 6
    return components


def landmark_costs(model: ColourModel, data: Association, names: Sequence[Colour] = ()) -> Floats:
    """Costs by (landmark, component): 0 for the likeliest, and throughout for a hidden landmark.

    The user's overrides need the components' `names`, which by default are found from the model.
    """
    landmarks, weights = data.landmarks, data.weights * model.inlier_probability()
    totals = np.zeros((data.shape.count, 6))
    np.add.at(totals, landmarks, model.costs * weights[..., None])
    # The mean, not the sum: repeated samples of a sticker share its dirt and glare.
    counts = np.bincount(landmarks.ravel(), weights.ravel(), len(totals))
    costs = totals / np.maximum(counts, 1)[:, None]
    costs -= costs.min(axis=1, keepdims=True)
    costs = np.minimum(costs, _COVER_COST / (1 - data.clearness[:, None]).clip(1e-6))
    if data.overrides and not names:
        names = names_of(model, data)
    for landmark, colour in data.overrides.items():
        costs[landmark] = [_OVERRIDE_COST * (name != colour) for name in names]
    return np.asarray(costs - costs.min(axis=1, keepdims=True))


def names_of(model: ColourModel, data: Association) -> Scheme:
    """Each component's colour. To give a sticker one that the cube lacked renames its component."""
    names, given = list(model.names), set(data.overrides.values())
    for landmark, colour in data.overrides.items():
        if colour not in names:
            costs = model.costs[data.landmarks == landmark].sum(axis=0)
            names[next(n for n in np.argsort(costs) if names[n] not in given)] = colour
    return tuple(names)


def component_of_label(model: ColourModel, data: Association) -> Indices:
    """-1 for a colour that this cube lacks."""
    names = names_of(model, data)
    return np.array([names.index(colour) if colour in names else -1 for colour in PALETTE])
