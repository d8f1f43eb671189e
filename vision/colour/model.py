"""A six-component Student-t colour model, fitted to each scan so that no threshold needs tuning.

A sample is its colour's mean times its observation's RGB gain (exposure and white balance). The
covariance has terms for sensor noise, shade (along the colour) and glare (towards white).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from cuberig.vision.frame import Floats, Indices

# Few degrees of freedom give heavy tails, so that one outlier cannot drag the fit.
_DOF = 5
# The least relative distance between two means. Even red and orange through haze exceed it.
_MIN_SEPARATION = 0.1
# The cost at which a sample is as likely an outlier, if one in 50 is and they are uniform.
_OUTLIER_COST = 2.0
# The Gaussian prior on the gains.
_EXPOSURE_SIGMA, _BALANCE_SIGMA = 0.25, 0.07
_GAIN_PRECISION = np.linalg.inv(_EXPOSURE_SIGMA**2 + _BALANCE_SIGMA**2 * np.eye(3))
# The grid searched for noise, shade and glare. Its floors keep a clean scan from overconfidence.
_SIGMA_GRID = np.geomspace((0.02, 0.06, 0.02), (0.12, 0.3, 0.25), 6).T
# A camera's gamma curve is linear near black.
_TOE = 0.25


@dataclass(frozen=True)
class ColourModel:
    """The model's parameters, and the weighted samples that they are fitted to.

    `samples` has axes (observation, cell, RGB), and is scaled so that a bright sticker is about 1.
    """

    samples: Floats
    weights: Floats
    means: Floats
    gains: Floats
    sigmas: tuple[float, ...] = (0.06, 0.2, 0.08)

    @classmethod
    def initial(cls, samples: Floats, weights: Floats, means: Floats) -> "ColourModel":
        """An unfitted model, from six rough means on the samples' own scale."""
        scale = max(float(np.percentile(samples.max(axis=2), 80)), 1.0)
        return cls(samples / scale, weights, means / scale, np.ones((len(samples), 3)))

    def costs(self) -> Floats:
        """Negative log likelihoods, with axes (observation, cell, component)."""
        precision = self._precision()
        log_normaliser = -np.linalg.slogdet(precision)[1][:, None] / 2
        nll = (_DOF + 3) / 2 * np.log1p(self._squared_mahalanobis(precision) / _DOF)
        return np.asarray(nll + log_normaliser)

    @property
    def has_distinct_means(self) -> bool:
        """False if the fit has split one colour in two, as uneven light can make it do."""
        one, other = self.means[np.array(np.triu_indices(6, 1))]
        distances = np.linalg.norm(one - other, axis=1)
        return bool(np.all(distances > _MIN_SEPARATION * np.linalg.norm(one + other, axis=1) / 2))

    def inlier_probability(self) -> Floats:
        """The probability that each sample is one of the six colours, not a finger or a gap."""
        return np.asarray(expit(_OUTLIER_COST - self.costs().min(axis=2)))

    def excess_costs(self, labels: Indices) -> Floats:
        """How much more each sample costs with its label than with its likeliest component."""
        costs = self.costs()
        return np.asarray(_at_labels(costs, labels) - costs.min(axis=2))

    def total_cost(self, labels: Indices) -> float:
        drift = self.gains - 1
        gain_cost = np.einsum("pi,ij,pj", drift, _GAIN_PRECISION, drift) / 2
        return float((self.weights * _at_labels(self.costs(), labels)).sum() + gain_cost)

    def refit(self, labels: Indices) -> "ColourModel":
        """One step of iteratively reweighted least squares, given each sample's component."""
        precision = self._precision()
        distances = _at_labels(self._squared_mahalanobis(precision), labels)
        weights = (_DOF + 3) / (_DOF + distances) * self.weights
        information = weights[..., None, None] * precision[np.arange(len(labels))[:, None], labels]
        means, gains = self.means, self.gains
        for _ in range(3):
            lhs, rhs = self._normal_equations(information, means[labels])
            gains = _solve(lhs.sum(1) + _GAIN_PRECISION, rhs.sum(1) + _GAIN_PRECISION.sum(1))
            gains = np.maximum(gains, 0.05)
            lhs, rhs = self._normal_equations(information, np.repeat(gains[:, None], 9, axis=1))
            one_hot = np.eye(6)[labels]
            means = _solve(
                np.einsum("psc,psij->cij", one_hot, lhs) + 1e-6 * np.eye(3),
                np.einsum("psc,psi->ci", one_hot, rhs),
            )
        best = replace(self, means=means, gains=gains)
        # One pass of coordinate descent over the three sigmas.
        for n, grid in enumerate(_SIGMA_GRID):
            before, after = best.sigmas[:n], best.sigmas[n + 1 :]
            trials = (replace(best, sigmas=(*before, sigma, *after)) for sigma in grid)
            best = min(trials, key=lambda model: model.total_cost(labels))
        return best

    def _normal_equations(self, information: Floats, known: Floats) -> tuple[Floats, Floats]:
        """Each sample's term in the normal equations for `samples = known * unknown`."""
        weighted = known[..., None] * information
        return weighted * known[..., None, :], np.einsum("psij,psj->psi", weighted, self.samples)

    def _expected(self) -> Floats:
        return self.gains[:, None] * self.means

    def _precision(self) -> Floats:
        noise, shade, glare = self.sigmas
        expected = self._expected()
        sensor = noise**2 * (0.3 + 0.7 * expected.max(axis=2).clip(0))[..., None, None] * np.eye(3)
        # Glare shows most in the dark channels, where the gamma curve is steepest.
        slopes = (expected.clip(0) + _TOE) ** -1.2
        veil = glare * slopes / slopes.mean(axis=2, keepdims=True)
        covariance = sensor + _outer(shade * expected) + _outer(veil)
        return np.asarray(np.linalg.inv(covariance), np.float64)

    def _squared_mahalanobis(self, precision: Floats) -> Floats:
        residuals = self.samples[:, :, None] - self._expected()[:, None]
        return np.asarray(np.einsum("psci,pcij,pscj->psc", residuals, precision, residuals))


def _outer(vectors: Floats) -> Floats:
    return vectors[..., None] * vectors[..., None, :]


def _at_labels(per_colour: Floats, labels: Indices) -> Floats:
    return np.take_along_axis(per_colour, labels[..., None], axis=2)[..., 0]


def _solve(lhs: Floats, rhs: Floats) -> Floats:
    return np.asarray(np.linalg.solve(lhs, rhs[..., None])[..., 0], np.float64)
