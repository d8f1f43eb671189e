"""From colour samples to the legal cubes that explain them."""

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
from cuberig.vision.colour.prior import name_six, typical_colours
from cuberig.vision.estimate.assembly import Assembly, Indices, assemblies
from cuberig.vision.estimate.piece_assignment import SearchBudget, TooUnclearError, legal_cubes
from cuberig.vision.frame import Floats
from cuberig.vision.observation import Adjacency, FaceObservation, contradictions

# Costs are natural logs of odds. A cube is trusted when every rival costs MARGIN more, and it
# costs at most _MOST_STRAIN more than giving each sticker the colour it looks most like.
MIN_LOG_ODDS = 7.0
_MOST_STRAIN = 13.0
# The limit for any two stickers, which is how many a flipped or swapped piece puts wrong.
_MOST_PAIR_STRAIN = 9.0
_SUSPECT_STRAINS = (20.0, 35.0)
_OVERRULED = 1000.0
_SEARCH_STEPS = 400_000
_IS_CENTRE = np.arange(54) % 9 == 4
_CENTRE_ORDERS = np.array(list(permutations(range(6))))


@dataclass(frozen=True)
class Observations:
    """Cell c of view v shows `places[v, c]`, one of 54.

    If they are `in_place`, places are the cube's stickers. If not, each run of nine is a face, in
    any order and rotation. `scheme` stands in for centres that cannot be seen.
    """

    views: Sequence[FaceObservation]
    places: Indices
    in_place: bool = False
    scheme: Scheme | None = None

    @cached_property
    def samples(self) -> Floats:
        return np.array([view.samples for view in self.views])

    @cached_property
    def fixes(self) -> dict[int, Colour]:
        return {
            int(places[cell]): colour
            for view, places in zip(self.views, self.places, strict=True)
            for cell, colour in view.fixes.items()
        }

    @cached_property
    def weights(self) -> Floats:
        """Each sample's clarity, or 0 where the user has overruled it."""
        clarity = np.array([view.clarity for view in self.views])
        return np.where(np.isin(self.places, list(self.fixes)), 0, clarity)

    @cached_property
    def seen(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(54), [*self.places[self.weights > 0], *self.fixes])

    def contradictions(self, reading: "Hypothesis", certain: bool) -> set[tuple[str, Adjacency]]:
        """The borders that were seen but are not so on this cube."""
        shown = [number for number, view in enumerate(self.views) if view.clarity.any()]
        patterns = [
            [WESTERN_SCHEME[n] for n in reading.painted[self.places[number]]] for number in shown
        ]
        return contradictions(reading.cube, [self.views[n] for n in shown], patterns, certain)


class Hypothesis(NamedTuple):
    """A legal cube. Its sticker n is the place `sources[n]`.

    `labels` gives each place's colour as the model numbers it, `painted` as `WESTERN_SCHEME` does.
    """

    cube: Cube
    strain: float
    sources: Indices
    labels: Labels
    painted: Indices


class Fit(NamedTuple):
    """What one palette makes of a scan.

    `readings` are those within MARGIN of the best, best first. `costs` is by place and by colour of
    `WESTERN_SCHEME`, and `cost` is how badly the palette fits.
    """

    readings: list[Hypothesis]
    palette: ColourModel
    costs: Floats
    cost: float

    @property
    def looks(self) -> Indices:
        """The colour that each place looks most like."""
        return np.asarray(self.costs.argmin(axis=1))

    def chances(self, painted: Indices) -> Floats:
        odds = np.exp(-self.costs)
        return np.asarray(odds[np.arange(54), painted] / odds.sum(axis=1))

    def objections(self, sightings: Observations, reading: Hypothesis) -> Floats:
        """How strongly each view's clear stickers say that they are not as in this reading."""
        costs = self.palette.costs()[..., _usual_order(self.palette)]
        given = np.take_along_axis(costs, reading.painted[sightings.places][..., None], axis=2)
        # Glare makes any sticker white, and a finger makes it none of the six.
        plain = (costs.argmin(axis=2) != WESTERN_SCHEME.index(WHITE)) * self.palette.credence()
        return np.asarray(((given[..., 0] - costs.min(axis=2)) * sightings.weights * plain).sum(1))


def resolve(sightings: Observations) -> list[Fit]:
    """One resolution for each different palette that could be fitted, likeliest first."""
    fits: dict[bytes, tuple[ColourModel, Labels]] = {}
    for start in _starting_palettes(sightings):
        palette, labels = _clustered(start, sightings)
        fits.setdefault((labels[:, None] == labels).tobytes(), (palette, labels))
    resolutions = [_resolution(sightings, palette, labels) for palette, labels in fits.values()]
    return sorted(resolutions, key=lambda each: (not each.palette.has_six_colours, each.cost))


def nearest_reading(sightings: Observations, palette: ColourModel) -> Hypothesis | None:
    """A cube too far from the samples to be trusted. It only shows which stickers to suspect."""
    for most_strain in _SUSPECT_STRAINS:
        if readings := _readings(sightings, palette, most_strain, margin=0):
            return readings[0]
    return None


def _starting_palettes(sightings: Observations) -> Iterator[ColourModel]:
    """Typical colours survive a logo on a centre; the centres themselves suit an unusual cube."""
    samples, weights = sightings.samples, sightings.weights
    starts = [typical_colours(samples[weights > 0] if weights.any() else samples)]
    in_view = weights[:, 4] > 0
    centres = dict(zip(sightings.places[in_view, 4], samples[in_view, 4], strict=True))
    if len(centres) == 6:
        starts.append(np.array(list(centres.values())))
    for colours in starts:
        yield ColourModel.guess(samples, weights, colours)


def _clustered(palette: ColourModel, sightings: Observations) -> tuple[ColourModel, Labels]:
    """Fit and label by turns, with one centre and eight other stickers to each colour."""
    labels = np.zeros(54, np.intp)
    for round_number in range(12):
        costs, previous = _costs_by_place(palette, sightings), labels.copy()
        labels[_IS_CENTRE] = linear_sum_assignment(costs[_IS_CENTRE])[1]
        labels[~_IS_CENTRE] = linear_sum_assignment(np.tile(costs[~_IS_CENTRE], 8))[1] % 6
        palette = palette.refitted(labels[sightings.places])
        if round_number >= 2 and np.array_equal(labels, previous):
            break
    return palette, labels


def _costs_by_place(palette: ColourModel, sightings: Observations) -> Floats:
    """54 by six, with 0 for each place's likeliest colour and throughout for a hidden one."""
    places, weights = sightings.places, sightings.weights * palette.credence()
    totals = np.zeros((54, 6))
    np.add.at(totals, places, palette.costs() * weights[..., None])
    # The mean, not the sum: a sticker seen twice has the same dirt and shine both times.
    means = totals / np.maximum(np.bincount(places.ravel(), weights.ravel(), 54), 1)[:, None]
    for place, colour in sightings.fixes.items():
        means[place] = [_OVERRULED * (name != colour) for name in name_six(palette.colours)]
    return np.asarray(means - means.min(axis=1, keepdims=True))


def _usual_order(palette: ColourModel) -> list[int]:
    names = name_six(palette.colours)
    return [names.index(colour) for colour in WESTERN_SCHEME]


def _resolution(sightings: Observations, palette: ColourModel, labels: Labels) -> Fit:
    places = sightings.places
    readings = _readings(sightings, palette)
    if readings and not np.array_equal(readings[0].labels, labels):
        # The pieces have corrected some labels, so the palette can be bettered.
        labels = readings[0].labels
        palette = palette.refitted(labels[places]).refitted(labels[places])
        readings = _readings(sightings, palette)
    costs = _costs_by_place(palette, sightings)[:, _usual_order(palette)]
    if readings:
        # Centres are left out, for their logos.
        strains = costs[np.arange(54), readings[0].painted][~_IS_CENTRE]
        if np.sort(strains)[-2:].sum() > _MOST_PAIR_STRAIN or not palette.has_six_colours:
            readings = []
    return Fit(readings, palette, costs, palette.total_cost(labels[places]))


def _readings(
    sightings: Observations,
    palette: ColourModel,
    most_strain: float = _MOST_STRAIN,
    margin: float = MIN_LOG_ODDS,
) -> list[Hypothesis]:
    costs, names = _costs_by_place(palette, sightings), name_six(palette.colours)
    allowance, limit = SearchBudget(_SEARCH_STEPS), most_strain + margin
    readings = []
    try:
        for centre_strain, centres in _centre_colours(sightings, costs, names):
            for assembly in _assemblies(sightings, costs, centres, limit - centre_strain):
                if centre_strain + assembly.floor > limit:
                    break
                for cost, facelets in legal_cubes(assembly.costs, limit - centre_strain, allowance):
                    reading = _reading(facelets, centre_strain + cost, assembly, names)
                    if not sightings.contradictions(reading, certain=True):
                        readings.append(reading)
                        limit = min(limit, reading.strain + margin)
    except TooUnclearError:
        return []
    readings.sort(key=lambda reading: reading.strain)
    if not readings or readings[0].strain > most_strain:
        return []
    return [reading for reading in readings if reading.strain <= limit]


def _centre_colours(
    sightings: Observations, costs: Floats, names: Scheme
) -> list[tuple[float, Indices]]:
    """The likely ways to give each centre a different colour."""
    orders = _CENTRE_ORDERS
    if sightings.scheme:
        by_name = {colour.name: number for number, colour in enumerate(names)}
        orders = np.array([[by_name[colour.name] for colour in sightings.scheme]])
    # At half price, because a logo can make a centre look like anything.
    strains = costs[_IS_CENTRE][np.arange(6), orders].sum(axis=1) / 2
    likely = [n for n in np.argsort(strains)[:4] if strains[n] <= strains.min() + MIN_LOG_ODDS]
    return [(float(strains[n]), orders[n]) for n in likely]


def _assemblies(
    sightings: Observations, costs: Floats, centres: Indices, limit: float
) -> Iterator[Assembly]:
    if not sightings.in_place:
        yield from assemblies(costs.reshape(6, 9, 6), centres, limit)
    else:
        yield Assembly(0.0, np.arange(54), centres, costs[:, centres])


def _reading(facelets: str, strain: float, assembly: Assembly, names: Scheme) -> Hypothesis:
    labels = np.zeros(54, np.intp)
    labels[assembly.sources] = assembly.colours[[FACES.index(letter) for letter in facelets]]
    scheme = tuple(names[colour] for colour in assembly.colours)
    painted = np.array([WESTERN_SCHEME.index(name) for name in names])[labels]
    return Hypothesis(Cube(facelets, scheme), strain, assembly.sources, labels, painted)
