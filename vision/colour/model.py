"""A six-component Student-t colour model, fitted to each scan so that no threshold needs tuning.

A sample is its colour's mean, veiled by its observation's haze and times its RGB gain (exposure and
white balance). The covariance has terms for sensor noise, shade (along the colour) and glare
(towards white). A clipped channel is censored: it only bounds the true value.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from cuberig.solver.model.colours import Colour
from cuberig.vision.colour.prior import name_means
from cuberig.vision.frame import Floats, Indices

# Compression leaves a clipped channel a few levels short of 255.
CLIPPED_LEVEL = 248
# Few degrees of freedom give heavy tails, so that one outlier cannot drag the fit.
_DOF = 5
# The least relative distance between two means. Even red and orange through haze exceed it.
_MIN_SEPARATION = 0.08
# The least angle between two means in radians, and between two cool hues in degrees.
_MIN_ANGLE, _MIN_HUE_GAP = 0.025, 12
# The cost at which a sample is as likely an outlier, if one in 50 is and they are uniform.
_OUTLIER_COST = 2.0
# The grid searched for noise, shade and glare. Its floors keep a clean scan from overconfidence.
_SIGMA_GRID = np.geomspace((0.02, 0.06, 0.02), (0.12, 0.3, 0.25), 6).T
# The extra shade on a sample of little weight, which is often a strip in a gripper's shadow.
_STRIP_SHADE = 0.4
# And on a sample that clips in two channels, which is often in a lamp's hot spot.
_CLIPPED_SHADE = 0.15
# A camera's gamma curve is linear near black.
_TOE = 0.25
# How far a mean may stray from its rough value. It matters only for a colour that is hardly seen.
_MEAN_SIGMA = 0.4
_EXPOSURE = np.array([1.0, 1, 1, 0])
_EXPOSURE_STEPS = np.linspace(-0.9, 0.9, 7)

# Noise, shade and glare. Each may have a value for each component.
_Sigmas = Sequence[Floats | float]


def _lighting_covariance(exposure: float, balance: float, haze: float) -> Floats:
    return np.asarray(exposure**2 * _outer(_EXPOSURE) + np.diag([balance] * 3 + [haze]) ** 2)


def _outer(vectors: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...j->...ij", vectors, vectors), np.float64)


def _dot(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.add.reduce(one * other))


def _rgb_first(colours: Floats) -> Floats:
    """NumPy is slow when the last axis is as short as this one."""
    return np.ascontiguousarray(colours.transpose(3, 0, 1, 2))


# The Gaussian prior on lighting: what a picture's faces share, and what each has of its own.
_PER_PICTURE = _lighting_covariance(exposure=0.25, balance=0.08, haze=0.05)
_PER_FACE = _lighting_covariance(exposure=0.25, balance=0.035, haze=0.03)


@dataclass(frozen=True)
class Measurements:
    """Samples by (observation, cell, RGB), divided by `scale` so that a bright sticker is about 1.

    `ceilings` bounds their true values from above. `lighting_precision` is the prior's.
    """

    samples: Floats
    ceilings: Floats
    weights: Floats
    scale: float
    lighting_precision: Floats

    @classmethod
    def of(cls, samples: Floats, weights: Floats, pictures: Indices) -> "Measurements":
        """Observations with the same number in `pictures` share a camera's settings."""
        peaks = samples[weights > 0].max(axis=1)
        scale = max(float(np.percentile(peaks, 80)), 1.0) if len(peaks) else 1.0
        ceilings = np.where(samples >= CLIPPED_LEVEL, np.inf, samples)
        covariance = np.kron(pictures[:, None] == pictures, _PER_PICTURE)
        covariance += np.kron(np.eye(len(pictures)), _PER_FACE)
        return cls(samples / scale, ceilings / scale, weights, scale, np.linalg.inv(covariance))

    @cached_property
    def bounds(self) -> Floats:
        """The samples and then the ceilings, each by (RGB, observation, cell, 1)."""
        return np.array([_rgb_first(each[:, :, None]) for each in (self.samples, self.ceilings)])

    @cached_property
    def clipped_channels(self) -> list[int]:
        return [n for n in range(3) if np.isinf(self.ceilings[..., n]).any()]

    @cached_property
    def extra_shade(self) -> Floats:
        is_clipped = np.isinf(self.ceilings).sum(axis=2) >= 2
        shade = np.maximum(_STRIP_SHADE * (1 - self.weights), _CLIPPED_SHADE * is_clipped)
        return np.asarray(shade)


class _Covariance(NamedTuple):
    """`noise` times the identity, plus the outer products of `veil` and `shade` with themselves.

    Those two have RGB as their first axis.
    """

    noise: Floats
    veil: Floats
    shade: Floats

    def inverted(self) -> tuple[Floats, Floats, Floats]:
        """The determinant, and p and q such that the inverse is (I - ppᵀ - qqᵀ) / `noise`.

        This is the Sherman-Morrison formula twice. LAPACK is slow for many small matrices.
        """
        noise, veil, shade = self
        first = noise + _dot(veil, veil)
        rest = shade - veil * (_dot(veil, shade) / first)
        second = noise + _dot(shade, rest)
        return noise * first * second, veil / np.sqrt(first), rest / np.sqrt(second)


class _Residuals(NamedTuple):
    """By (observation, cell, component), after RGB for `vectors` and `censored`.

    A `censored` channel is explained by its clipping.
    """

    vectors: Floats
    censored: NDArray[np.bool_]
    covariance: _Covariance
    determinants: Floats
    squared_distances: Floats

    @property
    def costs(self) -> Floats:
        nll = (_DOF + 3) / 2 * np.log1p(self.squared_distances / _DOF)
        return np.asarray(nll + np.log(self.determinants) / 2)


@dataclass(frozen=True)
class ColourModel:
    """The parameters. Each row of `lighting` is an observation's log RGB gain, then its haze.

    `prior_costs` is anything else that is known of each sample's component.
    """

    data: Measurements
    rough_means: Floats
    means: Floats
    lighting: Floats
    sigmas: tuple[float, ...] = (0.06, 0.2, 0.08)
    prior_costs: Floats | float = 0

    @classmethod
    def initial(cls, data: Measurements, means: Floats) -> "ColourModel":
        """An unfitted model, from six rough means in the camera's levels."""
        return cls(data, means / data.scale, means / data.scale, np.zeros((len(data.samples), 4)))

    @cached_property
    def costs(self) -> Floats:
        """Negative log likelihoods, with axes (observation, cell, component)."""
        return self._residuals(self.means[None, None], self.sigmas).costs + self.prior_costs

    @cached_property
    def names(self) -> tuple[Colour, ...]:
        """Each component's colour, if all six were seen."""
        return name_means(self.means)

    @property
    def has_distinct_means(self) -> bool:
        """False if the fit has split one colour in two, as uneven light can make it do."""
        pairs = self.means[np.array(np.triu_indices(6, 1))].clip(1e-6)
        lengths = np.linalg.norm(pairs, axis=2)
        are_close = np.linalg.norm(pairs[0] - pairs[1], axis=1) < _MIN_SEPARATION * lengths.mean(0)
        angles = np.linalg.norm(np.subtract(*pairs / lengths[..., None]), axis=1)
        is_shadow = (angles < _MIN_ANGLE) & (lengths.max(axis=0) < 2 * lengths.min(axis=0))
        # A cube may have two warm colours of nearly one hue, but not two greens or two blues.
        balanced = (pairs / pairs.max(axis=(0, 1))).astype(np.float32)
        hues, saturations, _ = np.moveaxis(cv2.cvtColor(balanced, cv2.COLOR_RGB2HSV), 2, 0)
        are_cool = ((hues > 90) & (hues < 250) & (saturations > 0.5)).all(axis=0)
        return not np.any(are_close | is_shadow | are_cool & (np.ptp(hues, axis=0) < _MIN_HUE_GAP))

    def inlier_probability(self) -> Floats:
        """The probability that each sample is one of the six colours, not a finger or a gap."""
        return np.asarray(expit(_OUTLIER_COST - self.costs.min(axis=2)))

    def excess_costs(self, labels: Indices) -> Floats:
        """How much more each sample costs with its label than with its likeliest component."""
        labelled = np.take_along_axis(self.costs, labels[..., None], axis=2)[..., 0]
        return np.asarray(labelled - self.costs.min(axis=2))

    def whitening(self, labels: Indices) -> Floats:
        """How far each sample is from its label's colour towards white, from 0 to 1."""
        expected = self._expected(self.means[labels][:, :, None])[:, :, 0]
        now, usual = (
            rgb.min(axis=2) / rgb.max(axis=2).clip(1e-6) for rgb in (self.data.samples, expected)
        )
        return np.asarray(((now - usual) / (1.2 - usual)).clip(0, 1))

    def total_cost(self, labels: Indices) -> float:
        costs = self._residuals(self.means[labels][:, :, None], self.sigmas).costs[..., 0]
        lighting = self.lighting.ravel()
        prior = lighting @ self.data.lighting_precision @ lighting / 2
        return float((self.data.weights * costs).sum() + prior)

    def re_exposed(self) -> "ColourModel":
        """With each observation's likeliest exposure, by a search that needs no labels.

        Least squares cannot get there from labels that are wrong, as when bright red looks orange.
        """
        totals = []
        for step in _EXPOSURE_STEPS:
            trial = replace(self, lighting=self.lighting + step * _EXPOSURE)
            prior = trial.lighting[:, :3].mean(axis=1) ** 2 / (2 * (_PER_PICTURE + _PER_FACE)[0, 1])
            totals.append((trial.costs.min(axis=2) * self.data.weights).sum(axis=1) + prior)
        steps = _EXPOSURE_STEPS[np.argmin(totals, axis=0)]
        return replace(self, lighting=self.lighting + steps[:, None] * _EXPOSURE)

    def refit(self, labels: Indices) -> "ColourModel":
        """A better fit, given each sample's component."""
        best = self._gauss_newton_step(labels)._gauss_newton_step(labels)
        # One pass of coordinate descent over the three sigmas. The trials stand in for components.
        sigmas = np.array(self.sigmas)
        for n, grid in enumerate(_SIGMA_GRID):
            nearest = int(np.abs(grid - sigmas[n]).argmin())
            nearby = grid[max(nearest - 1, 0) : nearest + 2]
            trials = [nearby if m == n else sigma for m, sigma in enumerate(sigmas)]
            means = best.means[labels][:, :, None].repeat(len(nearby), axis=2)
            costs = best._residuals(means, trials).costs
            sigmas[n] = nearby[(self.data.weights[..., None] * costs).sum(axis=(0, 1)).argmin()]
        return replace(best, sigmas=tuple(sigmas.tolist()))

    def _gauss_newton_step(self, labels: Indices) -> "ColourModel":
        """Iteratively reweighted least squares, on the lighting and the means at once."""
        count, means = len(labels), self.means[labels]
        residuals = self._residuals(means[:, :, None], self.sigmas)
        robust = (_DOF + 3) / (_DOF + residuals.squared_distances[..., 0]) * self.data.weights
        noise, veil, shade = residuals.covariance
        # A vast variance takes a censored channel out of the fit.
        vectors, variances, veil, shade = (
            each[..., 0].transpose(1, 2, 0)
            for each in (residuals.vectors, noise + 1e3 * residuals.censored, veil, shade)
        )
        covariance = variances[..., None] * np.eye(3) + _outer(veil) + _outer(shade)
        information = robust[..., None, None] * np.linalg.inv(covariance)

        gains, haze = np.exp(self.lighting[:, None, :3]), self.lighting[:, None, 3:]
        by_gain = (gains * (means + haze * (1 - means)))[..., None] * np.eye(3)
        by_haze = (gains * (1 - means))[..., None]
        by_mean = np.tile((gains * (1 - haze))[..., None] * np.eye(3), 6)
        by_mean = by_mean * np.eye(6).repeat(3, axis=1)[labels][:, :, None]
        jacobian = np.concatenate([by_gain, by_haze, by_mean], axis=3)
        weighted = (information @ jacobian).reshape(count, -1, 22).swapaxes(1, 2)

        # Each observation touches its own four parameters, and the eighteen of the means.
        own, shared = np.arange(4 * count).reshape(-1, 4), 4 * count + np.arange(18)
        columns = np.hstack([own, np.tile(shared, (count, 1))])
        lhs = np.eye(4 * count + 18) / _MEAN_SIGMA**2
        lhs[: 4 * count, : 4 * count] = self.data.lighting_precision
        rhs = -lhs @ np.append(self.lighting, self.means - self.rough_means)
        hessians = weighted @ jacobian.reshape(count, -1, 22)
        np.add.at(lhs, (columns[:, :, None], columns[:, None]), hessians)
        np.add.at(rhs, columns, (weighted @ vectors.reshape(count, -1, 1))[..., 0])
        # The linearisation holds only so far.
        step = np.linalg.solve(lhs, rhs).clip(-0.5, 0.5)
        means = self.means + step[shared].reshape(6, 3)
        return replace(self, means=means, lighting=self.lighting + step[own])

    def _expected(self, means: Floats) -> Floats:
        """`means` has axes (observation, cell, component, RGB), and may broadcast over two."""
        lighting = self.lighting[:, None, None]
        return np.asarray(np.exp(lighting[..., :3]) * (means + lighting[..., 3:] * (1 - means)))

    def _covariance(self, expected: Floats, sigmas: _Sigmas) -> _Covariance:
        noise, shade, glare = sigmas
        lit = np.maximum(expected, 0)
        # Glare shows most in the dark channels, where the gamma curve is steepest.
        slopes = (lit + _TOE) ** -1.2
        return _Covariance(
            noise**2 * (0.3 + 0.7 * lit.max(axis=0)),
            slopes * (3 * glare / slopes.sum(axis=0)),
            expected * np.hypot(shade, self.data.extra_shade[..., None]),
        )

    def _residuals(self, means: Floats, sigmas: _Sigmas) -> _Residuals:
        expected = _rgb_first(self._expected(means))
        covariance = self._covariance(expected, sigmas)
        determinants, p, q = covariance.inverted()
        least, most = self.data.bounds - expected
        # A clipped channel takes its likeliest value, which coordinate descent finds.
        vectors = np.minimum(np.maximum(least, 0), most)
        for n in 2 * self.data.clipped_channels:
            slope = vectors[n] - p[n] * _dot(p, vectors) - q[n] * _dot(q, vectors)
            step = slope / (1 - p[n] ** 2 - q[n] ** 2)
            vectors[n] = np.minimum(np.maximum(vectors[n] - step, least[n]), most[n])
        squares = _dot(vectors, vectors) - _dot(p, vectors) ** 2 - _dot(q, vectors) ** 2
        distances = squares / covariance.noise
        return _Residuals(vectors, vectors > least, covariance, determinants, distances)
