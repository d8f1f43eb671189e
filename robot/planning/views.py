"""The quickest series of pictures that shows a rig's cameras enough of the cube.

It is a beam search whose steps are views: a few actions, then a picture. Stickers are tracked by
their places in the rig's frame, so the views that a pose offers do not depend on the cube.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from math import inf
from typing import NamedTuple

from cuberig.common.cancel import CancelToken
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.robot.motion import Action, Pose
from cuberig.robot.planning.planner import Edge, Planner, dijkstra
from cuberig.solver.model.geometry import Shape
from cuberig.solver.model.moves import permutation

# Views are sought along this many edges, or until some view shows each place.
_NEAR_EDGES = 6000
# Turns lead to more arrangements than could be listed, so that search ends after this many.
_MOST_ARRANGEMENTS = 20_000
# How many series are followed, of those that leave the same number of stickers.
_BEAM_WIDTH = 12
# Reading a picture is never free, even where the rig does not wait for it.
_LEAST_PICTURE_SECONDS = 0.01

_permutation = cache(permutation)


class View(NamedTuple):
    """`actions` end with the camera aimed, and `moved` is where they take each place's sticker.

    `seen` and `framed` have a bit for each place, from before the actions. A sticker that is
    framed is in the picture, but may be hidden.
    """

    actions: tuple[Action, ...]
    seconds: float
    moved: bytes
    seen: int
    framed: int


class _Series(NamedTuple):
    """With the places that the stickers which it has not seen, or not even framed, are now in."""

    views: tuple[View, ...]
    seconds: float
    unseen: bytes
    unframed: bytes

    def then(self, view: View) -> "_Series":
        unseen, unframed = (
            bytes(sorted(view.moved[n] for n in places if not shown >> n & 1))
            for places, shown in ((self.unseen, view.seen), (self.unframed, view.framed))
        )
        return _Series((*self.views, view), self.seconds + view.seconds, unseen, unframed)

    def is_enough(self, shape: Shape) -> bool:
        """Two of a corner's stickers determine the third, and eleven edges the twelfth."""
        if not shape.centres:
            # The corners are needed to find the colours of the faces as well.
            return not self.unseen
        pieces = [shape.stickers[n].piece for n in self.unseen]
        is_inferable = len(set(pieces)) == len(pieces) and sum(0 in p for p in pieces) <= 1
        return is_inferable and not self.unframed


@lru_cache(maxsize=8)
def clear_views(planner: Planner, places: tuple[int, ...]) -> Mapping[Pose, tuple[int, ...]]:
    """The poses to take pictures in, and which of these places show in each.

    They are the poses that cover the fewest, which is none unless a camera faces a motor.
    """
    poses, views = [planner.loaded.pose], {}
    for pose in poses:
        if pose not in views:
            covered = planner.rig.covered(pose)
            views[pose] = tuple(place for place in places if place not in covered)
            poses += [action.pose for action in planner.actions(pose)]
    most = max(map(len, views.values()))
    return {pose: view for pose, view in views.items() if len(view) == most}


class ViewPlanner:
    """The cameras have the places `in_frame` in their pictures, and some of those are `visible`."""

    def __init__(self, planner: Planner, cameras: Sequence[CameraMount]) -> None:
        self._planner, self._shape = planner, (shape := planner.rig.shape)
        self._wanted = bytes(n for n in range(shape.count) if n not in shape.centres)
        self.in_frame = tuple(place for camera in cameras for place in camera.places)
        self.visible = tuple(place for camera in cameras for place in camera.visible_places)
        self.clear = clear_views(planner, self.visible)
        self._series: dict[Pose, tuple[View, ...] | None] = {}
        self._views: dict[tuple[Pose, bool], list[View]] = {}

    def nearest(self, pose: Pose, cancel: CancelToken) -> View:
        return self._views_from(pose, False, cancel)[0]

    def quickest(self, start: Pose, cancel: CancelToken) -> tuple[View, ...] | None:
        """Layers are turned only on a rig that has no other way to show every sticker."""
        if start not in self._series:
            found = self._search(start, False, cancel) or self._search(start, True, cancel)
            self._series[start] = found
        return self._series[start]

    def _search(self, start: Pose, may_turn: bool, cancel: CancelToken) -> tuple[View, ...] | None:
        """The time counts until the rig has made one more turn, since a solve comes next."""
        steps: dict[int, list[tuple[float, _Series, View]]] = defaultdict(list)
        best, least = None, inf
        beam = [_Series((), 0, self._wanted, self._wanted)]
        for left in range(2 * len(self._wanted), -1, -1):
            for series in beam:
                cancel.check()
                pose = series.views[-1].actions[-1].pose if series.views else start
                if series.is_enough(self._shape):
                    if (seconds := series.seconds + self._seconds_to_turn(pose)) < least:
                        best, least = series.views, seconds
                    continue
                unseen, unframed = _mask(series.unseen), _mask(series.unframed)
                # A turn that slipped before the first picture could never be noticed.
                for view in self._views_from(pose, may_turn and bool(series.views), cancel):
                    if (
                        gain := (unseen & view.seen).bit_count()
                        + (unframed & view.framed).bit_count()
                    ):
                        steps[left - gain].append((series.seconds + view.seconds, series, view))
            beam = list(islice(_distinct(steps.pop(left - 1, [])), _BEAM_WIDTH))
        return best

    def _views_from(self, start: Pose, may_turn: bool, cancel: CancelToken) -> list[View]:
        """The quickest way to each near view, the nearest first."""
        if (start, may_turn) not in self._views:
            self._views[start, may_turn] = list(self._find_views(start, may_turn, cancel))
        return self._views[start, may_turn]

    def _find_views(self, start: Pose, may_turn: bool, cancel: CancelToken) -> Iterator[View]:
        def onward(node: tuple[Pose, bytes]) -> Iterator[tuple[Edge, tuple[Pose, bytes]]]:
            for edge in self._edges(node[0]):
                if may_turn or not edge.turns:
                    yield (
                        edge,
                        (
                            edge.to.pose,
                            node[1].translate(_permutation(edge.action.moves, self._shape)),
                        ),
                    )

        rig, found, missing, edges = self._planner.rig, set(), _mask(self._wanted), 0
        # With a lamp, the wait for a picture is no part of the action that aims.
        wait = max(rig.camera_seconds * bool(rig.lamp), _LEAST_PICTURE_SECONDS)
        arrangements = dijkstra((start, bytes(range(self._shape.count))), onward)
        for (pose, moved), route in islice(arrangements, _MOST_ARRANGEMENTS):
            cancel.check()
            edges += len(self._edges(pose))
            if edges > _NEAR_EDGES and not missing:
                return
            if pose not in self.clear:
                continue
            seen = _mask(map(moved.index, self.clear[pose]))
            if (pose, seen) not in found and (edges <= _NEAR_EDGES or seen & missing):
                found.add((pose, seen))
                missing &= ~seen
                aim, framed = rig.camera_pose(pose), _mask(map(moved.index, self.in_frame))
                actions = (*(edge.action for edge in route.edges), aim)
                yield View(actions, route.seconds + aim.seconds + wait, moved, seen, framed)

    def _seconds_to_turn(self, pose: Pose) -> float:
        def onward(pose: Pose | None) -> Iterator[tuple[Edge, Pose | None]]:
            assert pose is not None
            return ((edge, None if edge.turns else edge.to.pose) for edge in self._edges(pose))

        return next((route.seconds for end, route in dijkstra(pose, onward) if end is None), 0)

    def _edges(self, pose: Pose) -> list[Edge]:
        return self._planner.edges(self._planner.loaded._replace(pose=pose))


def _distinct(steps: list[tuple[float, _Series, View]]) -> Iterator[_Series]:
    """The quickest series to each state, the quickest first."""
    states = set()
    for _, before, view in sorted(steps, key=lambda step: step[0]):
        series = before.then(view)
        if (state := (view.actions[-1].pose, series.unseen, series.unframed)) not in states:
            states.add(state)
            yield series


def _mask(places: Iterable[int]) -> int:
    return sum(1 << place for place in set(places))
