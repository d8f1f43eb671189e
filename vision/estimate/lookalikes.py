"""What stands in for centres on a 2x2, two of whose faces may look the same.

Association cannot say which of two such faces a picture shows, or whether both were shown at all.
`costs` is by (landmark, component) throughout.
"""

from itertools import combinations

import numpy as np

from cuberig.solver.model.geometry import FACES, cross, face_towards
from cuberig.vision.estimate.association import Association
from cuberig.vision.frame import Floats, Indices
from cuberig.vision.observation import rotations

# A placement is a face, and the face that is above it in the picture.
_PLACEMENTS = [(face, above) for face in FACES for above in FACES if face.axis != above.axis]
_FACE = np.array([face.number for face, _ in _PLACEMENTS])
_ABOVE = np.array([above.number for _, above in _PLACEMENTS])
_RIGHT = np.array([face_towards(cross(a.normal, f.normal)).number for f, a in _PLACEMENTS])
# By side, placement and face: whether that face is beyond the side.
_BEYOND = np.array([_ABOVE, _RIGHT, _ABOVE + 3, _RIGHT + 3])[..., None] % 6 == np.arange(6)


def can_be_placed(data: Association, costs: Floats, components: Indices, limit: float) -> bool:
    """Whether every observation fits somewhere on a cube, beside those that it was seen beside.

    `components` is each facelet's, and no observation may cost more than `limit`.
    """
    if not data.borders:
        return True
    shown = components[np.array([data.shape.view(*placement) for placement in _PLACEMENTS])]
    in_view = np.array([obs.weights > 0 for obs in data.observations])
    allowed = (costs[data.landmarks[:, None], shown] * in_view[:, None]).sum(axis=2) <= limit
    # Arc consistency is exact here, since one face's placement fixes its neighbour's.
    count = 0
    while count != (count := allowed.sum()):
        for border in data.borders:
            meets = _BEYOND[border.side][:, _FACE] & _BEYOND[border.other_side][:, _FACE].T
            allowed[border.number] &= meets @ allowed[border.other]
    return bool(allowed.any(axis=1).all())


def possible_repeats(data: Association, costs: Floats, limit: float) -> list[int]:
    """The faces that cost less than `limit` to take for another face, of which as much was seen."""
    by_face, seen = costs.reshape(6, -1, 6), data.visible.reshape(6, -1).sum(axis=1)
    turned = by_face[:, rotations(data.shape)]
    as_one = (by_face[:, None, None] + turned).min(axis=4).sum(axis=3).min(axis=2)
    pairs = combinations(np.argsort(seen, kind="stable").tolist(), 2)
    return sorted({face for face, other in pairs if as_one[face, other] < limit})
