"""Learn a cube's six colours from its own stickers, so that nobody has thresholds to tune.

A sample is its colour times its picture's gain (exposure and white balance), disturbed by shade
(along the colour), glare (towards white) and noise. All of these are fitted to the scan.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cuberig.vision.frame import Floats

Labels = NDArray[np.intp]

# Student's t with few degrees of freedom, so that one spoilt sticker cannot drag the fit.
_FREEDOM = 5
# Two of a cube's colours differ by more than this share, even red and orange through haze.
_LEAST_APART = 0.1
# The cost at which a sample is as likely to be a stray, if one in 50 is and they have any colour.
_STRAY_COST = 2.0
# How far gains are expected to drift between pictures.
_EXPOSURE_DRIFT, _BALANCE_DRIFT = 0.25, 0.07
_GAIN_PRECISION = np.linalg.inv(_EXPOSURE_DRIFT**2 + _BALANCE_DRIFT**2 * np.eye(3))
# Noise, shade and glare to try. The least of each keeps a clean scan from being too sure of itself.
_SPREADS = np.geomspace((0.02, 0.06, 0.02), (0.12, 0.3, 0.25), 6).T
# The curve is straight near black.
_TOE = 0.25


@dataclass(frozen=True)
class ColourModel:
    """`samples` is pictures by nine by RGB, scaled so that a bright sticker is about 1.

    `clarity` is how much each of them counts in the fit, from 0 to 1.
    """

    samples: Floats
    clarity: Floats
    colours: Floats
    gains: Floats
    spreads: tuple[float, ...] = (0.06, 0.2, 0.08)

    @classmethod
    def guess(cls, samples: Floats, clarity: Floats, colours: Floats) -> "ColourModel":
        """A starting point, from six rough colours on the samples' own scale."""
        scale = max(float(np.percentile(samples.max(axis=2), 80)), 1.0)
        return cls(samples / scale, clarity, colours / scale, np.ones((len(samples), 3)))

    def costs(self) -> Floats:
        """Pictures by nine by six: how ill each sample fits each colour, as -log likelihood."""
        precision = self._precision()
        breadth = -np.linalg.slogdet(precision)[1][:, None] / 2
        return np.asarray(_surprise(self._distances(precision)) + breadth)

    @property
    def has_six_colours(self) -> bool:
        """A fit can also split one colour in two, by the light that falls on it."""
        one, other = self.colours[np.array(np.triu_indices(6, 1))]
        apart = np.linalg.norm(one - other, axis=1)
        return bool(np.all(apart > _LEAST_APART * np.linalg.norm(one + other, axis=1) / 2))

    def credence(self) -> Floats:
        """The chance that each sample is any of the six, and not a finger or a gap."""
        return np.asarray(1 / (1 + np.exp(np.minimum(self.costs().min(axis=2) - _STRAY_COST, 50))))

    def total_cost(self, labels: Labels) -> float:
        drift = self.gains - 1
        gain_cost = np.einsum("pi,ij,pj", drift, _GAIN_PRECISION, drift) / 2
        return float((self.clarity * _picked(self.costs(), labels)).sum() + gain_cost)

    def refitted(self, labels: Labels) -> "ColourModel":
        """A better fit, given which of the six colours each sample is."""
        precision = self._precision()
        trust = (_FREEDOM + 3) / (_FREEDOM + _picked(self._distances(precision), labels))
        trust *= self.clarity
        weights = trust[..., None, None] * precision[np.arange(len(labels))[:, None], labels]
        colours, gains = self.colours, self.gains
        for _ in range(3):
            lhs, rhs = self._equations(weights, colours[labels])
            gains = _solved(lhs.sum(1) + _GAIN_PRECISION, rhs.sum(1) + _GAIN_PRECISION.sum(1))
            gains = np.maximum(gains, 0.05)
            lhs, rhs = self._equations(weights, np.repeat(gains[:, None], 9, axis=1))
            members = np.eye(6)[labels]
            colours = _solved(
                np.einsum("psc,psij->cij", members, lhs) + 1e-6 * np.eye(3),
                np.einsum("psc,psi->ci", members, rhs),
            )
        best = replace(self, colours=colours, gains=gains)
        for which in range(len(_SPREADS)):
            best = min(best._with_other_spreads(which), key=lambda p: p.total_cost(labels))
        return best

    def _with_other_spreads(self, which: int) -> Iterator["ColourModel"]:
        for spread in _SPREADS[which]:
            yield replace(self, spreads=(*self.spreads[:which], spread, *self.spreads[which + 1 :]))

    def _equations(self, weights: Floats, known: Floats) -> tuple[Floats, Floats]:
        """Each sample's share of the normal equations for `samples = known * unknown`."""
        weighted = known[..., None] * weights
        return weighted * known[..., None, :], np.einsum("psij,psj->psi", weighted, self.samples)

    def _expected(self) -> Floats:
        return self.gains[:, None] * self.colours

    def _precision(self) -> Floats:
        noise, shade, glare = self.spreads
        expected = self._expected()
        grain = noise**2 * (0.3 + 0.7 * expected.max(axis=2).clip(0))[..., None, None] * np.eye(3)
        # Added light shows most in the dark channels, as the slope of a camera's gamma curve does.
        slopes = (expected.clip(0) + _TOE) ** -1.2
        veil = glare * slopes / slopes.mean(axis=2, keepdims=True)
        covariance = grain + _outer(shade * expected) + _outer(veil)
        return np.asarray(np.linalg.inv(covariance), np.float64)

    def _distances(self, precision: Floats) -> Floats:
        misses = self.samples[:, :, None] - self._expected()[:, None]
        return np.asarray(np.einsum("psci,pcij,pscj->psc", misses, precision, misses))


def _outer(vectors: Floats) -> Floats:
    return vectors[..., None] * vectors[..., None, :]


def _surprise(squared_distances: Floats) -> Floats:
    return (_FREEDOM + 3) / 2 * np.log1p(squared_distances / _FREEDOM)


def _picked(per_colour: Floats, labels: Labels) -> Floats:
    return np.take_along_axis(per_colour, labels[..., None], axis=2)[..., 0]


def _solved(lhs: Floats, rhs: Floats) -> Floats:
    return np.asarray(np.linalg.solve(lhs, rhs[..., None])[..., 0], np.float64)
