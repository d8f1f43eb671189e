"""How alike two sets of samples are, before any colour model has been fitted."""

import numpy as np

from cuberig.vision.frame import Floats

# In log RGB: the largest white-balance shift, and the least distance between two colours.
_MAX_CAST, _COLOUR_SEPARATION = 0.1, 0.35


def colour_distances(one: Floats, other: Floats, contrast: float = 1) -> Floats:
    """Cell-wise distances between two faces, 0 (alike) to 1, discounting a change of light."""
    chroma = (chromaticity(one) - chromaticity(other)) / contrast
    chroma -= np.median(chroma, axis=-2, keepdims=True).clip(-_MAX_CAST, _MAX_CAST)
    brightness = (_log_rgb(one) - _log_rgb(other)).mean(axis=-1)
    brightness -= np.median(brightness, axis=-1, keepdims=True)
    distances = np.hypot(np.linalg.norm(chroma, axis=-1), brightness / 3)
    return np.asarray(np.minimum(distances / _COLOUR_SEPARATION, 1) ** 2)


def chromaticity(samples: Floats) -> Floats:
    logs = _log_rgb(samples)
    return np.asarray(logs - logs.mean(axis=-1, keepdims=True))


def _log_rgb(samples: Floats) -> Floats:
    # The offset keeps noise in a dark channel from counting as colour.
    return np.asarray(np.log(samples + 0.2 * samples.max(axis=-1, keepdims=True) + 2))
