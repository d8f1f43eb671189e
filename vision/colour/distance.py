"""How alike two sets of samples are, before any colour model has been fitted."""

import numpy as np

from cuberig.vision.frame import Floats

# In log RGB: the largest white-balance shift, and the least distance between two colours.
_MAX_CAST, _COLOUR_SEPARATION = 0.1, 0.35


def colour_distances(
    one: Floats, other: Floats, contrast: float = 1, weights: Floats | None = None
) -> Floats:
    """Cell-wise distances between two faces, 0 (alike) to 1, discounting a change of light.

    The change is judged from the cells whose `weights` are above 0.
    """
    change = _log_rgb(one) - _log_rgb(other)
    brightness = change.mean(axis=-1, keepdims=True)
    chroma = (change - brightness) / contrast
    chroma -= _median_cell(chroma, weights).clip(-_MAX_CAST, _MAX_CAST)
    brightness -= _median_cell(brightness, weights)
    distances = np.hypot(np.linalg.norm(chroma, axis=-1), brightness[..., 0] / 3)
    return np.asarray(np.minimum(distances / _COLOUR_SEPARATION, 1) ** 2)


def chromaticity(samples: Floats) -> Floats:
    logs = _log_rgb(samples)
    return np.asarray(logs - logs.mean(axis=-1, keepdims=True))


def _median_cell(values: Floats, weights: Floats | None) -> Floats:
    if weights is None:
        return np.asarray(np.median(values, axis=-2, keepdims=True))
    # Covered cells sort last. This is many times quicker than nanmedian.
    seen = (weights > 0)[..., None]
    ordered, count = np.sort(np.where(seen, values, 1e9), axis=-2), seen.sum(-2, keepdims=True)
    lower, upper = (np.take_along_axis(ordered, n, -2) for n in ((count - 1) // 2, count // 2))
    return np.asarray((lower + upper) / 2)


def _log_rgb(samples: Floats) -> Floats:
    # The offset keeps noise in a dark channel from counting as colour.
    return np.asarray(np.log(samples + 0.2 * samples.max(axis=-1, keepdims=True) + 2))
