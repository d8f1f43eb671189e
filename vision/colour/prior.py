"""A fixed prior on cube colours: it classifies one face, and starts and names a fitted model.

It is much less reliable than a model that is fitted to a whole scan, above all for red and orange.
"""

from collections.abc import Sequence
from itertools import permutations, product

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from cuberig.solver.model.colours import BLACK, PALETTE, WHITE, Colour
from cuberig.vision.frame import Floats, Indices

# In `PALETTE` order: hue in degrees, saturation, and log brightness relative to white.
# Its last colour has two rows, purple and pink, and takes the likelier.
_MEANS = np.array(
    [
        (0, 0, 0),
        (1, 0.85, -0.2),
        (145, 0.85, -0.35),
        (57, 0.8, 0),
        (21, 0.85, 0.05),
        (217, 0.8, -0.3),
        (0, 0.1, -1.7),
        (280, 0.6, -0.45),
        (328, 0.55, -0.05),
    ]
)
_SIGMAS = np.array(
    [
        (1, 0.09, 0.15),
        (7, 0.15, 0.18),
        (22, 0.18, 0.25),
        (10, 0.22, 0.15),
        (9, 0.15, 0.13),
        (13, 0.18, 0.35),
        (1, 0.25, 0.45),
        (14, 0.18, 0.3),
        (9, 0.18, 0.13),
    ]
)
_HAS_NO_HUE = [PALETTE.index(WHITE), PALETTE.index(BLACK)]
# The cost of each colour in one picture, and in a whole cube with white or with black for white.
_RARITY = np.array([0, 0, 0, 0, 0, 0, 4.0, 4.0])
_RARITY_BY_KIND = np.array([[-1, 0, 0, 0, 0, 0, 5, 4], [np.inf, 0, 0, 0, 0, 0, 1.5, 4]])
_CASTS = np.array([(red, 0, blue) for red, blue in product(np.linspace(-0.45, 0.45, 7), repeat=2)])
_CAST_SIGMA = 0.15
_EXPOSURES = np.linspace(-0.5, 0.2, 8)
# Every way to give six components different labels. Black nearly always stands in for white.
NAMINGS = np.array(list(permutations(range(len(PALETTE)), 6)))
_NAMING_RARITY = _RARITY[NAMINGS].sum(axis=1) + 3 * (np.isin(NAMINGS, _HAS_NO_HUE).sum(axis=1) == 2)


def classify_single_face(samples: Floats) -> tuple[Colour, ...]:
    """The maximum a posteriori colours of up to nine samples, over colour casts and exposures."""
    samples, count, clusters = _cluster(samples)
    colours = np.array([np.median(samples[clusters == n], axis=0) for n in range(count)])
    costs, cast_costs = _likeliest_lightings(_costs(colours) + _RARITY)
    each = np.arange(count)
    # Every way to give each cluster one of its two likeliest labels.
    labels = np.argsort(costs)[:, each, np.array(list(product((0, 1), repeat=count)))]
    totals = costs[np.arange(len(costs))[:, None, None], each, labels].sum(axis=2)
    same_label = labels[..., None] == labels[..., None, :]
    penalties = (same_label * _same_label_costs(colours)).sum(axis=(2, 3))
    totals += penalties + cast_costs[:, None]
    best = labels.reshape(-1, count)[totals.argmin()]
    return tuple(PALETTE[best[cluster]] for cluster in clusters)


def naming_costs(means: Floats, seen: NDArray[np.bool_]) -> Floats:
    """The excess NLL of each of `NAMINGS`, for six means of which only some were `seen`."""
    totals = _NAMING_RARITY
    if seen.any():
        colours = means[seen].clip(0)
        costs, cast_costs = _likeliest_lightings(_costs(colours + 0.02 * colours.max() + 1e-6), 10)
        by_lighting = sum(costs[:, n, labels] for n, labels in enumerate(NAMINGS.T[seen]))
        totals = totals + (by_lighting + cast_costs[:, None]).min(axis=0)
    return np.asarray(totals - totals.min())


def _likeliest_lightings(costs: Floats, count: int = 40) -> tuple[Floats, Floats]:
    """The costs by (lighting, cluster, label) under the best few, and those lightings' own."""
    costs = costs.reshape(-1, *costs.shape[2:])
    cast_costs = np.repeat((_CASTS**2).sum(axis=1) / (2 * _CAST_SIGMA**2), len(_EXPOSURES))
    lightings = np.argsort(costs.min(axis=2).sum(axis=1) + cast_costs)[:count]
    return costs[lightings], cast_costs[lightings]


def _cluster(samples: Floats) -> tuple[Floats, int, Indices]:
    """The samples offset from black, the number of clusters, and each sample's cluster."""
    lifted = samples + 0.02 * samples.max() + 1e-6
    count, clusters = connected_components(_similarity_graph(lifted))
    return lifted, count, clusters.astype(np.intp)


def _same_label_costs(colours: Floats) -> Floats:
    """The penalty for giving two clusters one label. Lighting changes a hue very little."""
    hues = cv2.cvtColor(colours[None].astype(np.float32), cv2.COLOR_RGB2HSV)[0, :, 0]
    distances = (hues[:, None] - hues + 180) % 360 - 180
    return np.asarray(np.triu(np.minimum(1 + (distances / 10) ** 2, 4), 1))


def _similarity_graph(samples: Floats) -> Floats:
    lengths = np.linalg.norm(samples, axis=1)
    hues = samples / lengths[:, None]
    distances = cdist(hues, hues) / 0.12
    return np.asarray(np.hypot(distances, np.log(lengths[:, None] / lengths) / 0.4) < 1, np.float64)


def _costs(colours: Floats) -> Floats:
    """Negative log likelihoods, with axes (cast, exposure, cluster, label)."""
    balanced = (colours * np.exp(_CASTS)[:, None] / colours.max()).astype(np.float32)
    hue, saturation, value = np.moveaxis(cv2.cvtColor(balanced, cv2.COLOR_RGB2HSV), 2, 0)[..., None]
    hue_cost = _student_t_nll((hue - _MEANS[:, 0] + 180) % 360 - 180, _SIGMAS[:, 0])
    hue_cost[..., _HAS_NO_HUE] = np.log(60)
    tone_cost = hue_cost + _student_t_nll(saturation - _MEANS[:, 1], _SIGMAS[:, 1])
    brightness = np.log(value)[:, None] + _EXPOSURES[:, None, None] - _MEANS[:, 2]
    costs = tone_cost[:, None] + _student_t_nll(brightness, _SIGMAS[:, 2])
    return np.minimum.reduceat(costs, range(len(PALETTE)), axis=-1)


def _student_t_nll(residuals: Floats, sigmas: Floats) -> Floats:
    return np.asarray(4 * np.log1p((residuals / sigmas) ** 2 / 7) + np.log(sigmas))


# Roughly how a camera records each colour, in `PALETTE` order.
TYPICAL = np.array(
    [
        (215, 215, 215),
        (185, 35, 40),
        (40, 155, 85),
        (210, 200, 50),
        (225, 105, 35),
        (30, 80, 160),
        (35, 35, 38),
        (170, 80, 160),
    ],
    np.float64,
)


def prior_means(samples: Floats, palette: Sequence[Colour]) -> Floats:
    """Six typical colours, matched to the mean and variance of samples with all six in them."""
    flat, typical = samples.reshape(-1, 3), TYPICAL[list(map(PALETTE.index, palette))]
    return np.asarray(_standardised(typical) * flat.std(axis=0) + flat.mean(axis=0)).clip(0)


def name_means(colours: Floats) -> tuple[Colour, ...]:
    """A different name for each mean, by linear assignment. Standardising cancels any cast."""
    by_hue, fits = _palette_of(colours), []
    # A rarer cube than one with black for white must fit better here too, and not only by hue.
    is_common = PALETTE.index(BLACK) in by_hue and PALETTE.index(WHITE) not in by_hue
    for labels in (by_hue,) if is_common else (by_hue, np.arange(6)):
        costs = cdist(_standardised(colours), _standardised(TYPICAL[labels]), "sqeuclidean")
        means, chosen = linear_sum_assignment(costs)
        fits.append((costs[means, chosen].sum(), list(labels[chosen])))
    return tuple(PALETTE[label] for label in min(fits)[1])


def _palette_of(colours: Floats) -> Indices:
    """Which six of `PALETTE` these are. It takes hues, which standardising would hide."""
    # Haze lifts every channel, and would make any colour pink or grey.
    clear = colours - colours.min() + 0.06 * colours.max() + 1e-6
    # A sensor's cast can be beyond any camera's, so some is taken out beforehand.
    clear /= clear.max(axis=0) ** 0.3
    costs, cast_costs = _likeliest_lightings(_costs(clear))
    # On a nearly solved cube, a face's exposure can pass for its colour's brightness.
    brightness = clear.max(axis=1)
    costs[:, brightness > np.median(brightness) / 2, PALETTE.index(BLACK)] += 100
    best = []
    for each, cast_cost in zip(costs, cast_costs, strict=True):
        for table in each + _RARITY_BY_KIND[:, None]:
            means, labels = linear_sum_assignment(table)
            best.append((table[means, labels].sum() + cast_cost, sorted(labels)))
    return np.array(min(best)[1])


def _standardised(colours: Floats) -> Floats:
    return np.asarray((colours - colours.mean(axis=0)) / (colours.std(axis=0) + 1e-9))
