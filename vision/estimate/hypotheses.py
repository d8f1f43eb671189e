"""Fit the colour model to a scan, and search for the legal cubes that explain its samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from cuberig.solver.model.colours import WESTERN_SCHEME, WHITE, Colour, Scheme
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES
from cuberig.vision.colour.model import ColourModel, Labels
from cuberig.vision.colour.prior import name_means, prior_means
from cuberig.vision.estimate.assembly import Assembly, Indices, assemblies
from cuberig.vision.estimate.piece_assignment import (
    BudgetExceededError,
    SearchBudget,
    best_legal_cubes,
)
from cuberig.vision.frame import Floats
from cuberig.vision.observation import Adjacency, FaceObservation, contradictions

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


@dataclass(frozen=True)
class ScanData:
    """Associated observations: cell c of observation n shows `landmarks[n, c]`.

    With `known_layout`, landmarks are facelets. Otherwise each run of nine is a face, in any order
    and rotation. `scheme` gives the colours of centres that cannot be seen.
    """

    observations: Sequence[FaceObservation]
    landmarks: Indices
    known_layout: bool = False
    scheme: Scheme | None = None

    @cached_property
    def samples(self) -> Floats:
        return np.array([obs.samples for obs in self.observations])

    @cached_property
    def fixes(self) -> dict[int, Colour]:
        return {
            int(landmarks[cell]): colour
            for obs, landmarks in zip(self.observations, self.landmarks, strict=True)
            for cell, colour in obs.fixes.items()
        }

    @cached_property
    def weights(self) -> Floats:
        """Each sample's weight, or 0 where the user has overridden its colour."""
        weights = np.array([obs.weights for obs in self.observations])
        return np.where(np.isin(self.landmarks, list(self.fixes)), 0, weights)

    @cached_property
    def visible(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(54), [*self.landmarks[self.weights > 0], *self.fixes])

    def contradictions(self, hypothesis: "Hypothesis", certain: bool) -> set[tuple[str, Adjacency]]:
        """The certain, or else the uncertain, adjacencies that the hypothesis violates."""
        shown = [number for number, obs in enumerate(self.observations) if obs.weights.any()]
        patterns = [
            [WESTERN_SCHEME[n] for n in hypothesis.labels[self.landmarks[number]]]
            for number in shown
        ]
        return contradictions(
            hypothesis.cube, [self.observations[n] for n in shown], patterns, certain
        )


class Hypothesis(NamedTuple):
    """A legal cube that may explain the scan. Its facelet n is `landmark_of[n]`.

    Each landmark's colour is in `components` as the model numbers it, and in `labels` as
    `WESTERN_SCHEME` does.
    """

    cube: Cube
    excess_nll: float
    landmark_of: Indices
    components: Labels
    labels: Indices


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

    def residuals(self, data: ScanData, hypothesis: Hypothesis) -> Floats:
        """Each observation's weighted excess NLL under the hypothesis."""
        costs = self.model.costs()[..., _component_order(self.model)]
        given = np.take_along_axis(costs, hypothesis.labels[data.landmarks][..., None], axis=2)
        # Glare makes any sticker white, and a finger makes it none of the six.
        reliable = (
            costs.argmin(axis=2) != WESTERN_SCHEME.index(WHITE)
        ) * self.model.inlier_probability()
        return np.asarray(((given[..., 0] - costs.min(axis=2)) * data.weights * reliable).sum(1))


def fit_models(data: ScanData) -> list[Fit]:
    """One fit for each distinct clustering that the initial models converge to, best first."""
    fits: dict[bytes, tuple[ColourModel, Labels]] = {}
    for start in _initial_models(data):
        model, components = _cluster(start, data)
        fits.setdefault((components[:, None] == components).tobytes(), (model, components))
    results = [_fit(data, model, components) for model, components in fits.values()]
    return sorted(results, key=lambda each: (not each.model.has_distinct_means, each.cost))


def nearest_hypothesis(data: ScanData, model: ColourModel) -> Hypothesis | None:
    """The best legal cube under looser limits. It serves only to locate suspect stickers."""
    for max_nll in _DIAGNOSTIC_LIMITS:
        if hypotheses := _search(data, model, max_nll, margin=0):
            return hypotheses[0]
    return None


def _initial_models(data: ScanData) -> Iterator[ColourModel]:
    """Two starts: the prior is robust to a logo, and the centres suit unusual colours."""
    samples, weights = data.samples, data.weights
    starts = [prior_means(samples[weights > 0] if weights.any() else samples)]
    in_view = weights[:, 4] > 0
    centres = dict(zip(data.landmarks[in_view, 4], samples[in_view, 4], strict=True))
    if len(centres) == 6:
        starts.append(np.array(list(centres.values())))
    for means in starts:
        yield ColourModel.initial(samples, weights, means)


def _cluster(model: ColourModel, data: ScanData) -> tuple[ColourModel, Labels]:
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


def _landmark_costs(model: ColourModel, data: ScanData) -> Floats:
    """Costs by (landmark, component): 0 for the likeliest, and throughout for a hidden landmark."""
    landmarks, weights = data.landmarks, data.weights * model.inlier_probability()
    totals = np.zeros((54, 6))
    np.add.at(totals, landmarks, model.costs() * weights[..., None])
    # The mean, not the sum: repeated samples of a sticker share its dirt and glare.
    costs = totals / np.maximum(np.bincount(landmarks.ravel(), weights.ravel(), 54), 1)[:, None]
    for landmark, colour in data.fixes.items():
        costs[landmark] = [_OVERRIDE_COST * (name != colour) for name in name_means(model.means)]
    return np.asarray(costs - costs.min(axis=1, keepdims=True))


def _component_order(model: ColourModel) -> list[int]:
    names = name_means(model.means)
    return [names.index(colour) for colour in WESTERN_SCHEME]


def _fit(data: ScanData, model: ColourModel, components: Labels) -> Fit:
    landmarks = data.landmarks
    hypotheses = _search(data, model)
    if hypotheses and not np.array_equal(hypotheses[0].components, components):
        # The search has corrected some labels, so the model can be improved.
        components = hypotheses[0].components
        model = model.refit(components[landmarks]).refit(components[landmarks])
        hypotheses = _search(data, model)
    costs = _landmark_costs(model, data)[:, _component_order(model)]
    if hypotheses:
        # Centres are left out, since they may carry logos.
        nll = costs[np.arange(54), hypotheses[0].labels][~_IS_CENTRE]
        if np.sort(nll)[-2:].sum() > _MAX_PAIR_NLL or not model.has_distinct_means:
            hypotheses = []
    return Fit(hypotheses, model, costs, model.total_cost(components[landmarks]))


def _search(
    data: ScanData,
    model: ColourModel,
    max_nll: float = _MAX_EXCESS_NLL,
    margin: float = MIN_LOG_ODDS,
) -> list[Hypothesis]:
    costs, names = _landmark_costs(model, data), name_means(model.means)
    budget, limit = SearchBudget(_SEARCH_STEPS), max_nll + margin
    hypotheses = []
    try:
        for centre_nll, centres in _centre_colours(data, costs, names):
            for assembly in _assemblies(data, costs, centres, limit - centre_nll):
                if centre_nll + assembly.lower_bound > limit:
                    break
                for cost, facelets in best_legal_cubes(assembly.costs, limit - centre_nll, budget):
                    hypothesis = _hypothesis(facelets, centre_nll + cost, assembly, names)
                    if not data.contradictions(hypothesis, certain=True):
                        hypotheses.append(hypothesis)
                        limit = min(limit, hypothesis.excess_nll + margin)
    except BudgetExceededError:
        return []
    hypotheses.sort(key=lambda hypothesis: hypothesis.excess_nll)
    if not hypotheses or hypotheses[0].excess_nll > max_nll:
        return []
    return [hypothesis for hypothesis in hypotheses if hypothesis.excess_nll <= limit]


def _centre_colours(data: ScanData, costs: Floats, names: Scheme) -> list[tuple[float, Indices]]:
    """The likeliest assignments of a different component to each centre, with their costs."""
    orders = _CENTRE_ORDERS
    if data.scheme:
        by_name = {colour.name: number for number, colour in enumerate(names)}
        orders = np.array([[by_name[colour.name] for colour in data.scheme]])
    # Halved, because a logo can make a centre look like any colour.
    nll = costs[_IS_CENTRE][np.arange(6), orders].sum(axis=1) / 2
    likely = [n for n in np.argsort(nll)[:4] if nll[n] <= nll.min() + MIN_LOG_ODDS]
    return [(float(nll[n]), orders[n]) for n in likely]


def _assemblies(
    data: ScanData, costs: Floats, centres: Indices, limit: float
) -> Iterator[Assembly]:
    if not data.known_layout:
        yield from assemblies(costs.reshape(6, 9, 6), centres, limit)
    else:
        yield Assembly(0.0, np.arange(54), centres, costs[:, centres])


def _hypothesis(facelets: str, excess_nll: float, assembly: Assembly, names: Scheme) -> Hypothesis:
    components = np.zeros(54, np.intp)
    components[assembly.landmark_of] = assembly.colours[
        [FACES.index(letter) for letter in facelets]
    ]
    scheme = tuple(names[colour] for colour in assembly.colours)
    labels = np.array([WESTERN_SCHEME.index(name) for name in names])[components]
    return Hypothesis(Cube(facelets, scheme), excess_nll, assembly.landmark_of, components, labels)
