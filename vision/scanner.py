"""A scan in progress: it gathers faces from photos or frames, and takes corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from cuberig.common.errors import InputError, ScanError
from cuberig.common.words import listed
from cuberig.solver.model.colours import PALETTE, Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import THREE, Face, Shape
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.detect.sampling import FaceDetection
from cuberig.vision.estimate.association import associate
from cuberig.vision.estimate.result import IF_MIRRORED, Origin, ScanResult, ScanStatus
from cuberig.vision.estimate.state import estimate_state
from cuberig.vision.frame import Frame
from cuberig.vision.observation import FaceObservation, mirrored_cells, mixed_sizes, observations_of
from cuberig.vision.track.tracker import Tracker, TrackResult

# A long live scan drops its oldest repeats.
_MAX_LIVE_OBSERVATIONS = 24
MAX_OBSERVATIONS = 150


class Scanner:
    """`order` and `mirrored` are as for `estimate_state`, and may be changed at any time.

    `shape` is that of the empty net. The first face replaces it.
    """

    def __init__(
        self,
        order: Sequence[Face] | None = None,
        mirrored: bool | None = None,
        observations: Sequence[FaceObservation] = (),
        shape: Shape = THREE,
    ) -> None:
        self._empty_shape = shape
        self.order = order
        self.mirrored = mirrored
        self.observations = tuple(observations)
        self.is_restored = bool(observations)
        self.first_batch_since_turn = 0
        self.start_video()
        self._photo_batch: int | None = None
        self._seen_before_frame = self.observations
        self._estimated: tuple[object, ScanStatus] | None = None
        self._chosen: tuple[object, Cube] | None = None

    @property
    def shape(self) -> Shape:
        return self.observations[0].shape if self.observations else self._empty_shape

    @property
    def status(self) -> ScanStatus:
        if self._estimated is None or self._estimated[0] != self._state():
            self._estimated = self._state(), self._estimate()
        return self._estimated[1]

    @property
    def cube(self) -> Cube | None:
        """The cube, once there is just one that it can be."""
        if self._chosen and self._chosen[0] == self._state():
            return self._chosen[1]
        scan = self.status.scan
        return scan.cube if scan and len(scan.candidates) == 1 else None

    @property
    def face_count(self) -> int:
        return len(self.status.faces)

    @property
    def is_finished(self) -> bool:
        """Whether the last frame, or a correction since, has left nothing for the camera to do."""
        return self.observations != self._seen_before_frame and self.status.needs_no_more_pictures

    def result(self) -> ScanResult:
        """Raises `ScanError` if the scan is refused as it stands."""
        cube, scan = self.cube, self.status.scan
        if cube and (scan is None or scan.candidates != (cube,)):
            # To choose a cube by comparing it with the real one is to rule out any mirror image.
            return ScanResult((cube,), faces=self.status.faces)
        return replace(self.status.require_scan(), if_mirrored=self.status.if_mirrored)

    def advice(self, tracked: TrackResult | None = None) -> str:
        """What the user should do next."""
        outcome = self.status.outcome
        if self.cube:
            return (
                f"The cube is read. {IF_MIRRORED}"
                if self.result().if_mirrored
                else "The cube is read."
            )
        if isinstance(outcome, ScanResult):
            return f"The faces fit together in {len(outcome.candidates)} ways. Choose one."
        return (tracked.error if tracked and tracked.error else outcome).message

    def choose_candidate(self, cube: Cube) -> None:
        """Take the user's choice among the candidates. It holds until the scan is changed."""
        self._chosen = self._state(), cube

    def set_error(self, cause: ScanError) -> None:
        """Give this as the reason for the refusal, until the scan is changed."""
        self._estimated = self._state(), replace(self.status, outcome=cause)

    def add(self, observations: Sequence[FaceObservation], batch: int | None = None) -> None:
        """Those of one batch, by default a new one, must agree. Later batches replace earlier."""
        batch, names = batch or self._next_batch(), {obs.name for obs in observations}
        kept = [obs for obs in self.observations if obs.name not in names]
        if len(kept) + len(observations) > MAX_OBSERVATIONS:
            cause = f"A scan holds at most {MAX_OBSERVATIONS} pictures of faces."
            raise ScanError("frame-count", cause, hint="Start again with fewer.")
        if error := mixed_sizes([*kept, *observations]):
            raise error
        self.observations = (*kept, *(replace(obs, batch=batch) for obs in observations))

    def add_photo(self, frame: Frame, name: str, retake: bool = False) -> list[FaceDetection]:
        """Photos form one batch until `end_batch`. A `retake` replaces one of the same name.

        Raises `ScanError`, and changes nothing, if the picture has no face of this scan's size.
        """
        faces = find_cube(frame, name).faces
        # Phones call every upload image.jpg.
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        taken = set() if retake else {obs.name for obs in self.observations}
        choices = (observations_of(faces, unique) for unique in names)
        self._photo_batch = self._photo_batch or self._next_batch()
        self.add(
            next(observations for observations in choices if observations[0].name not in taken),
            self._photo_batch,
        )
        return list(faces.values())

    def end_batch(self) -> None:
        """The photos that follow may be retakes, made after the cube was changed."""
        self._photo_batch = None

    def start_video(self, shape: Shape | None = None) -> None:
        """The frames that follow do not continue from any before them. By default, of any size."""
        neighbours = (adjacency.other for obs in self.observations for adjacency in obs.adjacencies)
        self._tracker = Tracker({*(obs.name for obs in self.observations), *neighbours}, shape)

    def update(self, frame: Frame) -> TrackResult:
        """Take the next frame of a video."""
        # Faces that pass by between those of an `order` would spoil it.
        tracked = self._tracker.update(frame, only_held=self.order is not None)
        self._seen_before_frame = self.observations
        if error := mixed_sizes([*self.observations, *tracked.captured]):
            # The tracker has settled on the other size, and would never find this one.
            self.start_video(self.shape)
            return tracked._replace(captured=(), error=error)
        if tracked.is_turned:
            self.first_batch_since_turn = self._next_batch()
        if tracked.captured:
            self.end_batch()
            # A face that is captured again keeps its place, and so its number.
            known, batch = {obs.name: obs for obs in self.observations}, self._next_batch()
            for obs in tracked.captured:
                overrides = known.get(obs.name, obs).overrides
                known[obs.name] = replace(obs, overrides=overrides, batch=batch)
            self.observations = tuple(known.values())
            while len(self.observations) > _MAX_LIVE_OBSERVATIONS:
                self._drop_a_repeat()
        return tracked

    def override_colour(self, colours: Mapping[Origin, Colour]) -> None:
        """Say what colour some cells of `status.faces` really are."""
        overrides = {obs: dict(obs.overrides) for obs in self.observations}
        for (face, cell), colour in colours.items():
            if colour not in PALETTE:
                hint = f"Use {listed(PALETTE, 'or')}."
                raise InputError("unknown-colour", f"A scan has no {colour}.", hint=hint)
            overrides[self._observation_of(face)][
                mirrored_cells(self.shape)[cell] if self.mirrored else cell
            ] = colour
        if len({colour for fixed in overrides.values() for colour in fixed.values()}) > 6:
            cause = "These corrections would give the cube more than six colours."
            raise InputError("unknown-colour", cause, hint="Correct the wrong one first.")
        self.observations = tuple(
            obs if fixed == obs.overrides else replace(obs, overrides=fixed)
            for obs, fixed in overrides.items()
        )

    def forget(self, face: int) -> None:
        """Drop every observation of one of `status.faces`."""
        chosen = self.observations.index(self._observation_of(face))
        faces = associate(self.observations, 6 if self.face_count == 6 else None).faces
        self.observations = tuple(
            v for v, of in zip(self.observations, faces, strict=True) if of != faces[chosen]
        )
        if not self.observations:
            self.start_video()

    def _estimate(self) -> ScanStatus:
        """Faces from before a turn are used if they still make a cube, as those it missed do.

        A 2x2's are not, since old and new faces may make one by chance.
        """
        status = estimate_state(self.observations, self.order, self.mirrored, self.shape)
        since = [obs for obs in self.observations if obs.batch >= self.first_batch_since_turn]
        is_whole = status.needs_no_more_pictures and self.shape.centres
        if is_whole or len(since) == len(self.observations):
            return status
        status = estimate_state(since, self.order, self.mirrored, self.shape)
        if not isinstance(error := status.outcome, ScanError) or error.code != "missing-faces":
            return status
        cause = f"A layer was turned, so the scan began again. {error.cause}"
        return replace(status, outcome=ScanError(error.code, cause).add_hints(*error.hints))

    def _state(self) -> object:
        return self.observations, self.order, self.mirrored

    def _observation_of(self, face: int) -> FaceObservation:
        faces = self.status.faces
        if not 0 <= face < len(faces):
            message = f"There is no face {face + 1}: the scan has {len(faces)}."
            raise InputError("unknown-face", message)
        return next(obs for obs in reversed(self.observations) if obs.name == faces[face].name)

    def _next_batch(self) -> int:
        return max(1, self.first_batch_since_turn, *(obs.batch + 1 for obs in self.observations))

    def _drop_a_repeat(self) -> None:
        faces = associate(self.observations, min_faces=6).faces
        # A face's first observation is kept, since it gives the order of the faces.
        repeats = np.flatnonzero(faces == np.bincount(faces).argmax())[1:]
        # So is its last, which may have been shown to correct the others.
        spare = min(
            (self.observations[number] for number in repeats[:-1]),
            key=lambda obs: (bool(obs.overrides), obs.weights.sum()),
        )
        self.observations = tuple(obs for obs in self.observations if obs is not spare)
