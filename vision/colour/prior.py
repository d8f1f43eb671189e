"""Guess the colours in one picture alone, for previews and `detect`.

With so few stickers there is little to fit a palette to, so this leans on how cubes usually look.
A whole scan is far surer, above all of red and orange.
"""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from cuberig.solver.model.colours import WESTERN_SCHEME, Colour
from cuberig.vision.estimate.assembly import Indices
from cuberig.vision.frame import Floats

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
_SPREADS = np.array(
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
_CAST_SPREAD = 0.15
_EXPOSURES = np.linspace(-0.5, 0.2, 8)
# The work doubles with each group of stickers that look alike.
_MOST_GROUPS = 12


def classify_faces(faces: Sequence[Floats]) -> list[tuple[Colour, ...]]:
    """Faces in one picture share its cast, and a red on one helps to tell an orange on another."""
    alone = [classify_single_face(samples) for samples in faces]
    evenly_lit = np.concatenate(list(map(_at_usual_exposure, faces, alone)))
    if len(faces) == 1 or _grouped(evenly_lit)[1] > _MOST_GROUPS:
        return alone
    colours = classify_single_face(evenly_lit)
    return [colours[start : start + 9] for start in range(0, len(colours), 9)]


def classify_single_face(samples: Floats) -> tuple[Colour, ...]:
    samples, count, groups = _grouped(samples)
    colours = np.array([np.median(samples[groups == group], axis=0) for group in range(count)])
    # By lighting, group and name.
    costs = _costs(colours).reshape(-1, count, 6)
    cast_costs = np.repeat((_CASTS**2).sum(axis=1) / (2 * _CAST_SPREAD**2), len(_EXPOSURES))
    lightings = np.argsort(costs.min(axis=2).sum(axis=1) + cast_costs)[:40]
    costs, each = costs[lightings], np.arange(count)
    # Every way to give each group one of its two likeliest names.
    names = np.argsort(costs)[:, each, np.array(list(product((0, 1), repeat=count)))]
    totals = costs[np.arange(len(costs))[:, None, None], each, names].sum(axis=2)
    same_name = names[..., None] == names[..., None, :]
    totals += (same_name * _sharing_costs(colours)).sum(axis=(2, 3)) + cast_costs[lightings, None]
    best = names.reshape(-1, count)[totals.argmin()]
    return tuple(WESTERN_SCHEME[best[group]] for group in groups)


def _at_usual_exposure(samples: Floats, colours: Sequence[Colour]) -> Floats:
    usual = _MEANS[[WESTERN_SCHEME.index(colour) for colour in colours], 2]
    return np.asarray(samples / np.exp(np.median(np.log1p(samples.max(axis=1)) - usual)))


def _grouped(samples: Floats) -> tuple[Floats, int, Indices]:
    """The samples, lifted off black; the number of groups that look alike; each one's group."""
    lifted = samples + 0.02 * samples.max() + 1e-6
    count, groups = connected_components(_look_alike(lifted))
    return lifted, count, groups.astype(np.intp)


def _sharing_costs(colours: Floats) -> Floats:
    """The price of giving two groups one name. Light and shade change a hue very little."""
    hues = cv2.cvtColor(colours[None].astype(np.float32), cv2.COLOR_RGB2HSV)[0, :, 0]
    apart = (hues[:, None] - hues + 180) % 360 - 180
    return np.asarray(np.triu(np.minimum(1 + (apart / 10) ** 2, 4), 1))


def _look_alike(samples: Floats) -> Floats:
    lengths = np.linalg.norm(samples, axis=1)
    hues = samples / lengths[:, None]
    apart = np.linalg.norm(hues[:, None] - hues, axis=2) / 0.12
    return np.asarray(np.hypot(apart, np.log(lengths[:, None] / lengths) / 0.4) < 1, np.float64)


def _costs(colours: Floats) -> Floats:
    """Negative log likelihoods, by cast, exposure, colour and name."""
    balanced = (colours * np.exp(_CASTS)[:, None] / colours.max()).astype(np.float32)
    hue, saturation, value = np.moveaxis(cv2.cvtColor(balanced, cv2.COLOR_RGB2HSV), 2, 0)[..., None]
    hue_cost = _surprise((hue - _MEANS[:, 0] + 180) % 360 - 180, _SPREADS[:, 0])
    # White may have any hue, as if it were spread this widely.
    hue_cost[..., 0] = np.log(60)
    tone_cost = hue_cost + _surprise(saturation - _MEANS[:, 1], _SPREADS[:, 1])
    brightness = np.log(value)[:, None] + _EXPOSURES[:, None, None] - _MEANS[:, 2]
    return np.asarray(tone_cost[:, None] + _surprise(brightness, _SPREADS[:, 2]))


def _surprise(misses: Floats, spreads: Floats) -> Floats:
    return np.asarray(4 * np.log1p((misses / spreads) ** 2 / 7) + np.log(spreads))


# Roughly how a camera records the usual colours, in the order of `WESTERN_SCHEME`.
_TYPICAL = np.array(
    [(215, 215, 215), (185, 35, 40), (40, 155, 85), (210, 200, 50), (225, 105, 35), (30, 80, 160)],
    np.float64,
)


def typical_colours(samples: Floats) -> Floats:
    """The usual six as this camera would see them, if the samples hold about as many of each."""
    flat = samples.reshape(-1, 3)
    return np.asarray(_standardised(_TYPICAL) * flat.std(axis=0) + flat.mean(axis=0)).clip(0)


def name_six(colours: Floats) -> tuple[Colour, ...]:
    """A different name for each. They are compared with each other, so a cast does no harm."""
    apart = _standardised(colours)[:, None] - _standardised(_TYPICAL)
    return tuple(WESTERN_SCHEME[name] for name in linear_sum_assignment((apart**2).sum(axis=2))[1])


def _standardised(colours: Floats) -> Floats:
    return np.asarray((colours - colours.mean(axis=0)) / (colours.std(axis=0) + 1e-9))
