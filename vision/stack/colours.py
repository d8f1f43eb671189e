"""Cluster the stack puzzle's face samples (Ward linkage), and name them by linear assignment."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from cuberig.common.errors import ScanError
from cuberig.common.words import counted, listed
from cuberig.solver.model.colours import NAMED, RGB, WESTERN_SCHEME
from cuberig.vision.frame import Floats, Indices

MAX_COLOURS = 8

# Distances are in the space of `_features`, where red and orange are about 0.5 apart.
_MIN_SEPARATION = 0.2
_MAX_DISTANCE = 0.3
# The ratio test: a sample's distance to its own centre, over that to the next nearest.
_MAX_RATIO = 0.4
# Exposure changes from frame to frame, so brightness counts for little.
_BRIGHTNESS_WEIGHT = 0.22
_BRIGHT = 220
_NAMES = [colour for name, colour in NAMED.items() if name != "gray"]
# Extra prototypes for the names that cover a wide range of hues.
_SHADES = {"green": ((110, 200, 40), (0, 150, 115)), "blue": ((0, 120, 200), (30, 40, 190))}
# A colour must fit an unusual name clearly better than a usual one to be given it.
_NAME_PENALTIES = np.array([0 if colour in WESTERN_SCHEME else 0.18 for colour in _NAMES])


@dataclass(frozen=True)
class StackColourModel:
    """A nearest-centre classifier for one puzzle and camera. `illuminant` is the white point."""

    names: tuple[str, ...]
    centres: Floats
    illuminant: Floats

    def likeliest(self, sample: RGB) -> tuple[str, ...]:
        """The names, nearest first."""
        return tuple(self.names[n] for n in np.argsort(self._distances(sample)))

    def name(self, sample: RGB) -> str | None:
        """The nearest name, or None if it is too far or fails the ratio test."""
        own, other, *_ = [*sorted(self._distances(sample)), np.inf]
        is_sure = own <= min(_MAX_DISTANCE, _MAX_RATIO * other)
        return self.likeliest(sample)[0] if is_sure else None

    def _distances(self, sample: RGB) -> Floats:
        return np.asarray(cdist(_features(np.array([sample]) / self.illuminant), self.centres)[0])


@dataclass(frozen=True)
class Clustering:
    """Each sample's likeliest colour, and the indices of those that the user must confirm."""

    colours: tuple[str, ...]
    doubtful: tuple[int, ...]
    model: StackColourModel | None


def cluster_colours(
    samples: Sequence[RGB], count: int, overrides: Set[str] = frozenset()
) -> Clustering:
    """Cluster all the cubes' faces into `count` colours. Raises `ScanError` if that is unclear.

    `overrides` are the colours that the user gave for any other faces. They are among the `count`.
    """
    check_count(count)
    if not samples and len(overrides) == count:
        return Clustering((), (), None)
    seen: Sequence[str] = ()
    for unseen in range(min(len(overrides) + 1, count)):
        if clustering := _validated_clustering(samples, count - unseen):
            if len(overrides | set(clustering.colours)) == count:
                return clustering
            seen = seen or sorted(overrides | set(clustering.colours))
    cause = f"The faces do not fall clearly into {counted(count, 'colour')}, one for each cube."
    hint = "Check the number of cubes, and scan again in even, unchanging light."
    if seen:
        cause, hint = f"{cause} With your corrections they are {listed(seen)}.", "Check those."
    raise ScanError("colours-unclear", cause, hint=hint)


def name_colours(samples: Sequence[RGB]) -> tuple[str, ...] | None:
    """Names for a few faces in one frame, in any number of colours. None if any is in doubt."""
    for count in range(min(len(samples), MAX_COLOURS), 0, -1):
        if (clustering := _cluster(samples, count)) and clustering.model:
            # Two colours that suit one name may be one colour under glare.
            alone = _name_costs(clustering.model.centres).argmin(axis=1)
            return None if clustering.doubtful or len(set(alone)) < count else clustering.colours
    return None


def rough_name(sample: RGB) -> str:
    """The nearest name for one sample. Clustering all the faces is much more reliable."""
    return _NAMES[_name_costs(_features(np.array([sample]))).argmin()].name


def look_alike(one: RGB, other: RGB) -> bool:
    features = _features(np.array([one, other]))
    return bool(np.linalg.norm(features[0] - features[1]) < _MIN_SEPARATION / 2)


def check_count(count: int) -> None:
    if not 1 <= count <= MAX_COLOURS:
        cause = f"A camera can read 1 to {MAX_COLOURS} cubes, not {count}."
        raise ScanError("too-many-cubes", cause, hint="Type larger puzzles.")


def _validated_clustering(samples: Sequence[RGB], count: int) -> Clustering | None:
    clustering, finer = _cluster(samples, count), _cluster(samples, count + 1)
    if not clustering or (finer and not finer.doubtful and not _in_rare_colours(finer, 2)):
        return None
    # A colour on so few faces could not be stacked, and is more likely a misreading.
    doubtful = tuple(sorted({*clustering.doubtful, *_in_rare_colours(clustering, 3)}))
    return replace(clustering, doubtful=doubtful) if 4 * len(doubtful) <= len(samples) else None


def _cluster(samples: Sequence[RGB], count: int) -> Clustering | None:
    """The samples in `count` clusters, or None if two centres would be too close."""
    if count > len(samples):
        return None
    rgb = np.array(samples, float)
    illuminant = _estimate_illuminant(rgb)
    features = _features(rgb / illuminant)
    labels = _ward_labels(features, count)
    centres = np.array([np.median(features[labels == n], axis=0) for n in range(count)])
    if (cdist(centres, centres) + np.eye(count)).min() < _MIN_SEPARATION:
        return None
    names = tuple(_NAMES[n].name for n in linear_sum_assignment(_name_costs(centres))[1])
    model = StackColourModel(names, centres, illuminant)
    doubtful = tuple(n for n, sample in enumerate(samples) if model.name(sample) is None)
    return Clustering(tuple(model.likeliest(sample)[0] for sample in samples), doubtful, model)


def _ward_labels(features: Floats, count: int) -> Indices:
    if count == len(features):
        return np.arange(count)
    return np.asarray(cut_tree(linkage(features, "ward"), n_clusters=[count])[:, 0], np.intp)


def _in_rare_colours(clustering: Clustering, min_size: int) -> list[int]:
    names = clustering.colours
    return [n for n, name in enumerate(names) if names.count(name) < min_size]


def _estimate_illuminant(rgb: Floats) -> Floats:
    """The light's colour and strength, from the faces that are pale and bright enough for white."""
    brightest = rgb.max(axis=1) + 1
    paleness = rgb.min(axis=1) / brightest
    strength = np.percentile(brightest, 80) / _BRIGHT
    # A lamp tints white along the line from orange to blue, which leaves green in between.
    off_line = np.abs(rgb[:, 1] - (rgb[:, 0] + rgb[:, 2]) / 2) / brightest
    # The deeper the tint, the more the face must outshine the others.
    is_bright = brightest > np.where(paleness > 0.6, 0.7, 0.9) * _BRIGHT * strength
    is_white = (paleness > 0.45) & (off_line < 0.12) & is_bright
    if not is_white.any():
        return np.asarray(np.full(3, strength))
    return np.asarray(strength * np.median(rgb[is_white] / brightest[is_white, None], axis=0))


def _features(colours: Floats) -> Floats:
    """Feature vectors: hue as a direction, scaled by clipped saturation, and log brightness.

    Shade, exposure and some glare move a sample little, and a change of hue moves it far.
    """
    red, green, blue = colours.T
    brightest = colours.max(axis=1) + 12
    hue = np.arctan2(np.sqrt(3) * (green - blue), 2 * red - green - blue)
    saturation = ((np.ptp(colours, axis=1) / brightest - 0.08) / 0.5).clip(0, 1)
    # White, grey and black have nothing else to tell them apart.
    brightness = _BRIGHTNESS_WEIGHT * (1.5 - saturation / 2) * np.log(brightest / _BRIGHT)
    return np.column_stack([saturation * np.cos(hue), saturation * np.sin(hue), brightness])


def _name_costs(centres: Floats) -> Floats:
    shades = (np.array([colour.rgb, *_SHADES.get(colour.name, ())], float) for colour in _NAMES)
    distances = np.column_stack([cdist(centres, _features(some)).min(axis=1) for some in shades])
    return np.asarray((distances + _NAME_PENALTIES) ** 2)
