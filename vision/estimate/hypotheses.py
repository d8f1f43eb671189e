"""Search for the legal cubes that explain a scan's samples, under each fitted colour model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from cuberig.solver.model.colours import (
    JAPANESE_SCHEME,
    PALETTE,
    WESTERN_SCHEME,
    WHITE,
    Colour,
    Scheme,
    in_usual_colours,
    is_arranged_as,
    mirror_image,
)
from cuberig.solver.model.cube import ARRANGEMENTS, Cube
from cuberig.solver.model.geometry import FACES, rotated_face, view
from cuberig.vision.colour.model import ColourModel
from cuberig.vision.estimate.assembly import Assembler, Assembly
from cuberig.vision.estimate.association import Association
from cuberig.vision.estimate.clustering import (
    clusterings,
    component_of_label,
    landmark_costs,
    names_of,
)
from cuberig.vision.estimate.lookalikes import can_be_placed, possible_repeats
from cuberig.vision.estimate.piece_assignment import BudgetExceededError, SearchBudget, legal_cubes
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import lines

# A cube is accepted if every other costs MIN_LOG_ODDS more, and it costs at most _MAX_EXCESS_NLL
# more than the unconstrained maximum-likelihood labelling.
MIN_LOG_ODDS = 7.0
_MAX_EXCESS_NLL = 13.0
# The limit for any two stickers, which is how many a flipped or swapped piece gets wrong.
_MAX_PAIR_NLL = 9.0
_MAX_STRAYS = 2
_DIAGNOSTIC_LIMITS = (20.0, 35.0)
_SEARCH_STEPS = 400_000
_CENTRE_ORDERS = np.array(list(permutations(range(6))))
# The priors on a 2x2's arrangement of colours, and on a repeat in place of a missing face. Each is
# less than MIN_LOG_ODDS, so that no cube is ruled out by one of them alone.
_JAPANESE_NLL, ODD_SCHEME_NLL, _REPEAT_NLL = 1.0, 4.0, 3.5
# Enough for two unseen faces of a cube whose opposite faces are all alike.
_RIVAL_STEPS = 1_000_000


class Hypothesis(NamedTuple):
    """A legal cube that may explain the scan. Its facelet n is `landmark_of[n]`.

    `labels` is each landmark's colour, as an index into `PALETTE`.
    """

    cube: Cube
    excess_nll: float
    landmark_of: Indices
    labels: Indices

    def violations(self, data: Association, certain: bool) -> set[frozenset[int]]:
        """The pairs of observations whose certain, or else uncertain, adjacency fails here."""
        shown = [[PALETTE[n] for n in nine] for nine in self.labels[data.landmarks].tolist()]
        return {
            frozenset((border.number, border.other))
            for border in data.borders
            if border.certain == certain
            and not self._adjoins(shown[border.number], border.side, shown[border.other])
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
        return np.asarray(odds[np.arange(len(labels)), labels] / odds.sum(axis=1))

    def components(self, data: Association, labels: Indices) -> Indices:
        return component_of_label(self.model, data)[labels]

    def residuals(self, data: Association, hypothesis: Hypothesis) -> Floats:
        """Each observation's weighted excess NLL under the hypothesis."""
        model, components = self.model, component_of_label(self.model, data)
        excess = model.excess_costs(components[hypothesis.labels[data.landmarks]])
        # A finger makes a sticker none of the six, and glare makes it white. So may a turn, though,
        # and then the white stickers lie in one row.
        excess *= data.weights * model.inlier_probability()
        if not data.shape.centres:
            # A turn of a 2x2 often changes just one sticker of a face.
            return np.asarray(excess.sum(axis=1))
        is_white = model.costs.argmin(axis=2) == components[PALETTE.index(WHITE)]
        whitened = is_white & (excess > 1)
        is_a_row = (whitened @ lines(data.shape).T.astype(int)).max(axis=1) >= whitened.sum(
            axis=1
        ).clip(2)
        return np.where(is_a_row, np.inf, (excess * ~is_white).sum(axis=1))


def fit_models(data: Association) -> list[Fit]:
    """One fit for each distinct clustering, best first. Those far from the best are left out."""
    found = clusterings(data)
    ranks = [(not m.has_distinct_means, m.total_cost(c[data.landmarks])) for m, c in found]
    limit = min(ranks)[0], min(ranks)[1] + _MAX_EXCESS_NLL + MIN_LOG_ODDS
    fits = [_fit(data, *each) for each, rank in zip(found, ranks, strict=True) if rank <= limit]
    return sorted(fits, key=lambda each: (not each.model.has_distinct_means, each.cost))


def nearest_hypothesis(data: Association, model: ColourModel) -> Hypothesis | None:
    """The best legal cube under looser limits. It serves only to locate suspect stickers."""
    # Within the looser, some 2x2 fits almost anything.
    for max_nll in _DIAGNOSTIC_LIMITS[: data.shape.size - 1]:
        if hypotheses := _search(data, model, max_nll, margin=0):
            return hypotheses[0]
    return None


def rivals_if_repeated(data: Association, fit: Fit) -> list[Hypothesis]:
    """The 2x2s that fit if faces which look alike are one face, so that another was never seen.

    Raises `BudgetExceededError` if there are too many to list.
    """
    if data.shape.centres or data.known_layout:
        return []
    names, limit = names_of(fit.model, data), fit.hypotheses[0].excess_nll + MIN_LOG_ODDS
    costs, budget = landmark_costs(fit.model, data, names), SearchBudget(_RIVAL_STEPS)
    repeats, rivals = possible_repeats(data, costs, limit), []
    # Among six loose faces each repeat is a slip, and two are beyond the margin.
    most = 2 if len(data.observations) > 6 or data.borders else 1
    for unseen in combinations(repeats, min(len(repeats), most)) if repeats else ():
        kept = [
            replace(obs.hiding(range(data.shape.cells)), overrides={}) if face in unseen else obs
            for obs, face in zip(data.observations, data.faces, strict=True)
        ]
        rest = replace(data, observations=kept)
        assembler = Assembler(rest, rest_costs := costs * rest.visible[:, None])
        for scheme_nll, scheme in _schemes(data, costs, names):
            if (left := limit - _REPEAT_NLL - scheme_nll) < 0:
                break
            rivals += [
                _hypothesis(facelets, scheme_nll + _REPEAT_NLL + cost, assembly, rest_costs, names)
                for assembly in assembler.assemblies(scheme, left)
                for cost, facelets in legal_cubes(assembly.costs, left, budget)
            ]
    return [rival for rival in rivals if _keeps_adjacencies(rival, data, costs, names)]


@cache
def arrangement_nll(scheme: Scheme) -> float:
    """The prior on a 2x2's scheme. It is the same for the mirror image, which is tested apart."""
    for usual, nll in ((WESTERN_SCHEME, 0), (JAPANESE_SCHEME, _JAPANESE_NLL)):
        if is_arranged_as(scheme, usual) or is_arranged_as(scheme, mirror_image(usual)):
            return nll
    return ODD_SCHEME_NLL


def _fit(data: Association, model: ColourModel, components: Indices) -> Fit:
    hypotheses = _search(data, model)
    corrected = component_of_label(model, data)[hypotheses[0].labels] if hypotheses else components
    by_sample = corrected[data.landmarks]
    if (corrected != components)[data.visible].any():
        # The search has corrected some labels, so the model can be improved.
        model = model.refit(by_sample).refit(by_sample)
        hypotheses = _search(data, model)
    of_label = component_of_label(model, data)
    costs = np.where(of_label < 0, np.inf, landmark_costs(model, data)[:, of_label])
    if not model.has_distinct_means or (hypotheses and _mends_a_piece(data, costs, hypotheses)):
        hypotheses = []
    return Fit(hypotheses, model, costs, model.total_cost(by_sample))


def _mends_a_piece(data: Association, costs: Floats, hypotheses: Sequence[Hypothesis]) -> bool:
    """Whether the cube that would be accepted overrules two clear stickers, or one very clear."""
    if len({h.labels[~data.visible & ~data.is_centre].tobytes() for h in hypotheses}) > 1:
        return False
    # A centre may carry a logo, and an unclear sample may be of a gripper.
    nll = costs[np.arange(len(costs)), hypotheses[0].labels]
    nll = nll * (~data.is_centre & (data.clearness > 0.5))
    return bool(np.sort(nll)[-2:].sum() > _MAX_PAIR_NLL)


def _search(
    data: Association,
    model: ColourModel,
    max_nll: float = _MAX_EXCESS_NLL,
    margin: float = MIN_LOG_ODDS,
) -> list[Hypothesis]:
    """The best cube if it is within `max_nll`, then its rivals within `margin`.

    Every placement of the faces and centres that fits is there. Where one placement allows many
    cubes only some are, which is enough to refuse the scan.
    """
    names = names_of(model, data)
    costs, hidden = landmark_costs(model, data, names), ~data.visible & ~data.is_centre
    if hidden.any() and data.shape.centres:
        costs = _doubting_strays(data, costs)
    assembler, budget = Assembler(data, costs), SearchBudget(_SEARCH_STEPS)
    found: list[Hypothesis] = []
    best = max_nll

    def cubes() -> Iterator[Hypothesis]:
        for scheme_nll, scheme in _schemes(data, costs, names):
            if scheme_nll > (best + margin if found else min(best, _MAX_EXCESS_NLL)):
                return
            for assembly in assembler.assemblies(scheme, best + margin - scheme_nll):
                if assembly.lower_bound > (limit := best + margin - scheme_nll):
                    break
                for cost, facelets in legal_cubes(assembly.costs, limit, budget):
                    yield _hypothesis(facelets, scheme_nll + cost, assembly, costs, names)

    with suppress(BudgetExceededError):
        fillings = set()
        for hypothesis in cubes():
            if not _keeps_adjacencies(hypothesis, data, costs, names):
                continue
            found.append(hypothesis)
            best = min(best, hypothesis.excess_nll)
            if hypothesis.excess_nll <= margin:
                fillings.add(hypothesis.labels[hidden].tobytes())
            # Both are within the margin of whatever is best, so the scan cannot be accepted.
            if len(fillings) > 1:
                break
        if any(hypothesis.excess_nll <= max_nll for hypothesis in found):
            likely = (h for h in found if h.excess_nll <= best + margin)
            return sorted(likely, key=lambda hypothesis: hypothesis.excess_nll)
    return []


def _keeps_adjacencies(
    hypothesis: Hypothesis, data: Association, costs: Floats, names: Scheme
) -> bool:
    if data.shape.centres:
        # The assembler has kept them, unless it was given the layout.
        return not (data.known_layout and hypothesis.violations(data, certain=True))
    components = np.array([names.index(colour) for colour in hypothesis.cube.colours])
    return can_be_placed(data, costs, components, hypothesis.excess_nll + MIN_LOG_ODDS)


def _doubting_strays(data: Association, costs: Floats) -> Floats:
    """The costs, capped for the one or two stickers of a colour that is otherwise on one face.

    That face's light can pass for any tint, so the model can stretch its colour to fit a finger.
    """
    faces, components = np.arange(54) // 9, costs.argmin(axis=1)
    counts = np.zeros((6, 6), np.intp)
    np.add.at(counts, (components, faces), data.visible)
    is_confined = counts.sum(axis=1) - counts.max(axis=1) <= _MAX_STRAYS
    is_stray = is_confined[components] & (faces != counts.argmax(axis=1)[components])
    is_stray[list(data.overrides)] = False
    return np.where(is_stray[:, None], np.minimum(costs, MIN_LOG_ODDS / (_MAX_STRAYS + 1)), costs)


def _schemes(data: Association, costs: Floats, names: Scheme) -> Iterator[tuple[float, Indices]]:
    """Each assignment of a different component to every centre, with its cost, cheapest first.

    For a 2x2 they are the 30 arrangements of the colours.
    """
    if not data.shape.centres:
        usual = np.array([in_usual_colours(names).index(colour) for colour in WESTERN_SCHEME])
        priors = ((arrangement_nll(tuple(WESTERN_SCHEME[n] for n in o)), o) for o in ARRANGEMENTS)
        return ((prior, usual[list(order)]) for prior, order in sorted(priors))
    orders = _CENTRE_ORDERS
    if data.scheme:
        orders = np.array([list(map(in_usual_colours(names).index, in_usual_colours(data.scheme)))])
    each = costs[data.is_centre][np.arange(6), orders]
    # A logo can make any one centre look like any colour, so that one counts for half at most.
    nll = each.sum(axis=1) - (each * (1 - 0.5 / data.clearness[data.is_centre].clip(0.5))).max(
        axis=1
    )
    return ((float(nll[n]), orders[n]) for n in np.argsort(nll))


def _hypothesis(
    facelets: str, excess_nll: float, assembly: Assembly, costs: Floats, names: Scheme
) -> Hypothesis:
    cube = Cube.relettered(facelets, tuple(names[component] for component in assembly.colours))
    components = assembly.colours[[FACES.index(letter) for letter in facelets]].reshape(6, -1)
    landmark_of = np.concatenate(
        [
            rows[costs[rows, face].sum(axis=1).argmin()]
            for rows, face in zip(assembly.choices, components, strict=True)
        ]
    )
    labels = np.zeros(len(facelets), np.intp)
    labels[landmark_of] = [PALETTE.index(colour) for colour in cube.colours]
    return Hypothesis(cube, excess_nll, landmark_of, labels)
