"""A fixed prior on cube colours: it classifies one frame, and starts and names a fitted model.

One frame has too few stickers to fit a `ColourModel` to, so previews and `detect` use the prior. It
is much less reliable than a whole scan, above all for red and orange.
"""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from cuberig.solver.model.colours import WESTERN_SCHEME, Colour
from cuberig.vision.frame import Floats, Indices

# In `WESTERN_SCHEME` order: hue in degrees, saturation, and log brightness relative to white.
_MEANS = np.array(
    [
        (0, 0, 0),
        (1, 0.85, -0.2),
        (145, 0.85, -0.35),
        (57, 0.8, 0),
        (21, 0.85, 0.05),
        (217, 0.8, -0.3),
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
    ]
)
_CASTS = np.array([(red, 0, blue) for red, blue in product(np.linspace(-0.45, 0.45, 7), repeat=2)])
_CAST_SIGMA = 0.15
_EXPOSURES = np.linspace(-0.5, 0.2, 8)
# The search is exponential in the number of clusters.
_MAX_CLUSTERS = 12


def classify_faces(faces: Sequence[Floats]) -> list[tuple[Colour, ...]]:
    """The colours of one frame's faces, classified jointly since they share a colour cast."""
    alone = [classify_single_face(samples) for samples in faces]
    evenly_lit = np.concatenate(list(map(_normalise_exposure, faces, alone)))
    if len(faces) == 1 or _cluster(evenly_lit)[1] > _MAX_CLUSTERS:
        return alone
    colours = classify_single_face(evenly_lit)
    return [colours[start : start + 9] for start in range(0, len(colours), 9)]


def classify_single_face(samples: Floats) -> tuple[Colour, ...]:
    """The maximum a posteriori colours, over a grid of colour casts and exposures."""
    samples, count, clusters = _cluster(samples)
    colours = np.array([np.median(samples[clusters == n], axis=0) for n in range(count)])
    # Axes: lighting, cluster, label.
    costs = _costs(colours).reshape(-1, count, 6)
    cast_costs = np.repeat((_CASTS**2).sum(axis=1) / (2 * _CAST_SIGMA**2), len(_EXPOSURES))
    lightings = np.argsort(costs.min(axis=2).sum(axis=1) + cast_costs)[:40]
    costs, each = costs[lightings], np.arange(count)
    # Every way to give each cluster one of its two likeliest labels.
    labels = np.argsort(costs)[:, each, np.array(list(product((0, 1), repeat=count)))]
    totals = costs[np.arange(len(costs))[:, None, None], each, labels].sum(axis=2)
    same_label = labels[..., None] == labels[..., None, :]
    penalties = (same_label * _same_label_costs(colours)).sum(axis=(2, 3))
    totals += penalties + cast_costs[lightings, None]
    best = labels.reshape(-1, count)[totals.argmin()]
    return tuple(WESTERN_SCHEME[best[cluster]] for cluster in clusters)


def _normalise_exposure(samples: Floats, colours: Sequence[Colour]) -> Floats:
    usual = _MEANS[[WESTERN_SCHEME.index(colour) for colour in colours], 2]
    return np.asarray(samples / np.exp(np.median(np.log1p(samples.max(axis=1)) - usual)))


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
    # White has no hue, so its hue likelihood is flat.
    hue_cost[..., 0] = np.log(60)
    tone_cost = hue_cost + _student_t_nll(saturation - _MEANS[:, 1], _SIGMAS[:, 1])
    brightness = np.log(value)[:, None] + _EXPOSURES[:, None, None] - _MEANS[:, 2]
    return np.asarray(tone_cost[:, None] + _student_t_nll(brightness, _SIGMAS[:, 2]))


def _student_t_nll(residuals: Floats, sigmas: Floats) -> Floats:
    return np.asarray(4 * np.log1p((residuals / sigmas) ** 2 / 7) + np.log(sigmas))


# Roughly how a camera records the usual colours, in the order of `WESTERN_SCHEME`.
_TYPICAL = np.array(
    [(215, 215, 215), (185, 35, 40), (40, 155, 85), (210, 200, 50), (225, 105, 35), (30, 80, 160)],
    np.float64,
)


def prior_means(samples: Floats) -> Floats:
    """The typical colours, matched to the mean and variance of samples with all six in them."""
    flat = samples.reshape(-1, 3)
    return np.asarray(_standardised(_TYPICAL) * flat.std(axis=0) + flat.mean(axis=0)).clip(0)


def name_means(colours: Floats) -> tuple[Colour, ...]:
    """A different name for each mean, by linear assignment. Standardising cancels any cast."""
    costs = cdist(_standardised(colours), _standardised(_TYPICAL), "sqeuclidean")
    return tuple(WESTERN_SCHEME[label] for label in linear_sum_assignment(costs)[1])


def _standardised(colours: Floats) -> Floats:
    return np.asarray((colours - colours.mean(axis=0)) / (colours.std(axis=0) + 1e-9))
