"""Fit the colour model to a scan, and search for the legal cubes that explain its samples."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from cuberig.solver.model.colours import (
    BLACK,
    PALETTE,
    WESTERN_SCHEME,
    WHITE,
    Colour,
    Scheme,
    in_usual_colours,
)
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, rotated_face, view
from cuberig.vision.colour.model import ColourModel
from cuberig.vision.colour.prior import name_means, prior_means
from cuberig.vision.estimate.assembly import Assembly, assemblies
from cuberig.vision.estimate.association import Association
from cuberig.vision.estimate.piece_assignment import BudgetExceededError, SearchBudget, legal_cubes
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import Adjacency

# A cube is accepted if every other costs MIN_LOG_ODDS more, and it costs at most _MAX_EXCESS_NLL
# more than the unconstrained maximum-likelihood labelling.
MIN_LOG_ODDS = 7.0
_MAX_EXCESS_NLL = 13.0
# The limit for any two stickers, which is how many a flipped or swapped piece gets wrong.
_MAX_PAIR_NLL = 9.0
_DIAGNOSTIC_LIMITS = (20.0, 35.0)
_OVERRIDE_COST = 1000.0
_SEARCH_STEPS = 400_000
_IS_CENTRE = np.arange(54) % 9 == 4
_CENTRE_ORDERS = np.array(list(permutations(range(6))))


class Hypothesis(NamedTuple):
    """A legal cube that may explain the scan. Its facelet n is `landmark_of[n]`.

    `labels` is each landmark's colour, as an index into `PALETTE`.
    """

    cube: Cube
    excess_nll: float
    landmark_of: Indices
    labels: Indices

    def violations(self, data: Association, certain: bool) -> set[tuple[str, Adjacency]]:
        """The certain, or else the uncertain, adjacencies that do not hold on this cube."""
        shown = [
            (obs, [PALETTE[n] for n in self.labels[landmarks]])
            for obs, landmarks in zip(data.observations, data.landmarks, strict=True)
            if obs.weights.any()
        ]
        by_name = {obs.name: pattern for obs, pattern in shown}
        return {
            (obs.name, adjacency)
            for obs, pattern in shown
            for adjacency in obs.adjacencies
            if adjacency.certain == certain
            and (other := by_name.get(adjacency.other))
            and not (
                self._adjoins(pattern, adjacency.side, other)
                and self._adjoins(other, adjacency.other_side, pattern)
            )
        }

    def _adjoins(self, pattern: Sequence[Colour], side: int, neighbour: Sequence[Colour]) -> bool:
        face, other = (FACES[self.cube.scheme.index(nine[4])] for nine in (pattern, neighbour))
        if face.axis == other.axis:
            return False
        colours = self.cube.colours
        return [colours[n] for n in view(face, other)] == [pattern[n] for n in rotated_face(-side)]


class Fit(NamedTuple):
    """A fitted colour model, its total `cost`, and its hypotheses, best first.

    The hypotheses are within MIN_LOG_ODDS of the best. `costs` has axes (landmark, label).
    """

    hypotheses: list[Hypothesis]
    model: ColourModel
    costs: Floats
    cost: float

    @property
    def ml_labels(self) -> Indices:
        """Each landmark's maximum-likelihood label, ignoring which cubes are legal."""
        return np.asarray(self.costs.argmin(axis=1))

    def probabilities(self, labels: Indices) -> Floats:
        odds = np.exp(-self.costs)
        return np.asarray(odds[np.arange(54), labels] / odds.sum(axis=1))

    def residuals(self, data: Association, hypothesis: Hypothesis) -> Floats:
        """Each observation's weighted excess NLL under the hypothesis."""
        model, components = self.model, _component_of_label(self.model, data)
        excess = model.excess_costs(components[hypothesis.labels[data.landmarks]])
        # Glare makes any sticker white, and a finger makes it none of the six.
        is_coloured = model.costs().argmin(axis=2) != components[PALETTE.index(WHITE)]
        return np.asarray((excess * data.weights * is_coloured * model.inlier_probability()).sum(1))


def fit_models(data: Association) -> list[Fit]:
    """One fit for each distinct clustering that the initial models converge to, best first."""
    fits: dict[bytes, tuple[ColourModel, Indices]] = {}
    for start in _initial_models(data):
        model, components = _cluster(start, data)
        fits.setdefault((components[:, None] == components).tobytes(), (model, components))
    results = [_fit(data, model, components) for model, components in fits.values()]
    return sorted(results, key=lambda each: (not each.model.has_distinct_means, each.cost))


def nearest_hypothesis(data: Association, model: ColourModel) -> Hypothesis | None:
    """The best legal cube under looser limits. It serves only to locate suspect stickers."""
    for max_nll in _DIAGNOSTIC_LIMITS:
        if hypotheses := _search(data, model, max_nll, margin=0):
            return hypotheses[0]
    return None


def _initial_models(data: Association) -> Iterator[ColourModel]:
    """The prior is robust to a logo, and the centres suit unusual colours."""
    samples, weights = data.samples, data.weights
    seen = samples[weights > 0] if weights.any() else samples
    yield ColourModel.initial(samples, weights, prior_means(seen, WESTERN_SCHEME))
    in_view = weights[:, 4] > 0
    centres = dict(zip(data.landmarks[in_view, 4], samples[in_view, 4], strict=True))
    if len(centres) == 6:
        yield ColourModel.initial(samples, weights, np.array(list(centres.values())))
    else:
        yield ColourModel.initial(samples, weights, prior_means(seen, (BLACK, *WESTERN_SCHEME[1:])))


def _cluster(model: ColourModel, data: Association) -> tuple[ColourModel, Indices]:
    """Hard EM, with a linear assignment of one centre and eight other stickers to each colour."""
    components = np.zeros(54, np.intp)
    for iteration in range(12):
        costs, previous = _landmark_costs(model, data), components.copy()
        components[_IS_CENTRE] = linear_sum_assignment(costs[_IS_CENTRE])[1]
        components[~_IS_CENTRE] = linear_sum_assignment(np.tile(costs[~_IS_CENTRE], 8))[1] % 6
        model = model.refit(components[data.landmarks])
        if iteration >= 2 and np.array_equal(components, previous):
            break
    return model, components


def _landmark_costs(model: ColourModel, data: Association) -> Floats:
    """Costs by (landmark, component): 0 for the likeliest, and throughout for a hidden landmark."""
    landmarks, weights = data.landmarks, data.weights * model.inlier_probability()
    totals = np.zeros((54, 6))
    np.add.at(totals, landmarks, model.costs() * weights[..., None])
    # The mean, not the sum: repeated samples of a sticker share its dirt and glare.
    costs = totals / np.maximum(np.bincount(landmarks.ravel(), weights.ravel(), 54), 1)[:, None]
    names = _names(model, data) if data.overrides else ()
    for landmark, colour in data.overrides.items():
        costs[landmark] = [_OVERRIDE_COST * (name != colour) for name in names]
    return np.asarray(costs - costs.min(axis=1, keepdims=True))


def _names(model: ColourModel, data: Association) -> Scheme:
    """Each component's colour. To give a sticker one that the cube lacked renames its component."""
    names, given = list(name_means(model.means)), set(data.overrides.values())
    for landmark, colour in data.overrides.items():
        if colour not in names:
            costs = model.costs()[data.landmarks == landmark].sum(axis=0)
            names[next(n for n in np.argsort(costs) if names[n] not in given)] = colour
    return tuple(names)


def _component_of_label(model: ColourModel, data: Association) -> Indices:
    """-1 for a colour that this cube lacks."""
    names = _names(model, data)
    return np.array([names.index(colour) if colour in names else -1 for colour in PALETTE])


def _fit(data: Association, model: ColourModel, components: Indices) -> Fit:
    hypotheses = _search(data, model)
    corrected = _component_of_label(model, data)[hypotheses[0].labels] if hypotheses else components
    by_sample = corrected[data.landmarks]
    if not np.array_equal(corrected, components):
        # The search has corrected some labels, so the model can be improved.
        model = model.refit(by_sample).refit(by_sample)
        hypotheses = _search(data, model)
    of_label = _component_of_label(model, data)
    costs = np.where(of_label < 0, np.inf, _landmark_costs(model, data)[:, of_label])
    if hypotheses:
        # Centres are left out, since they may carry logos.
        nll = costs[np.arange(54), hypotheses[0].labels][~_IS_CENTRE]
        if np.sort(nll)[-2:].sum() > _MAX_PAIR_NLL or not model.has_distinct_means:
            hypotheses = []
    return Fit(hypotheses, model, costs, model.total_cost(by_sample))


def _search(
    data: Association,
    model: ColourModel,
    max_nll: float = _MAX_EXCESS_NLL,
    margin: float = MIN_LOG_ODDS,
) -> list[Hypothesis]:
    costs, names = _landmark_costs(model, data), _names(model, data)
    budget, limit = SearchBudget(_SEARCH_STEPS), max_nll + margin
    hypotheses = []
    try:
        for centre_nll, centres in _centre_colours(data, costs, names):
            for assembly in _assemblies(data, costs, centres, limit - centre_nll):
                if centre_nll + assembly.lower_bound > limit:
                    break
                for cost, facelets in legal_cubes(assembly.costs, limit - centre_nll, budget):
                    hypothesis = _hypothesis(facelets, centre_nll + cost, assembly, names)
                    if not hypothesis.violations(data, certain=True):
                        hypotheses.append(hypothesis)
                        limit = min(limit, hypothesis.excess_nll + margin)
    except BudgetExceededError:
        return []
    hypotheses.sort(key=lambda hypothesis: hypothesis.excess_nll)
    if not hypotheses or hypotheses[0].excess_nll > max_nll:
        return []
    return [hypothesis for hypothesis in hypotheses if hypothesis.excess_nll <= limit]


def _centre_colours(data: Association, costs: Floats, names: Scheme) -> list[tuple[float, Indices]]:
    """The likeliest assignments of a different component to each centre, with their costs."""
    orders = _CENTRE_ORDERS
    if data.scheme:
        orders = np.array([list(map(in_usual_colours(names).index, in_usual_colours(data.scheme)))])
    # Halved, because a logo can make a centre look like any colour.
    nll = costs[_IS_CENTRE][np.arange(6), orders].sum(axis=1) / 2
    likely = [n for n in np.argsort(nll)[:4] if nll[n] <= nll.min() + MIN_LOG_ODDS]
    return [(float(nll[n]), orders[n]) for n in likely]


def _assemblies(
    data: Association, costs: Floats, centres: Indices, limit: float
) -> Iterator[Assembly]:
    if data.known_layout:
        return iter([Assembly(0.0, np.arange(54), centres, costs[:, centres])])
    return assemblies(costs.reshape(6, 9, 6), centres, limit)


def _hypothesis(facelets: str, excess_nll: float, assembly: Assembly, names: Scheme) -> Hypothesis:
    cube = Cube(facelets, tuple(names[component] for component in assembly.colours))
    labels = np.zeros(54, np.intp)
    labels[assembly.landmark_of] = [PALETTE.index(colour) for colour in cube.colours]
    return Hypothesis(cube, excess_nll, assembly.landmark_of, labels)
