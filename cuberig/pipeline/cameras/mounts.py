"""A camera's table in the rig file, in vision's terms."""

from collections.abc import Collection

import numpy as np

from cuberig.common.errors import InputError, Remedy
from cuberig.robot.config.camera_mount import CameraMount
from cuberig.vision.fixed.outline import Outline
from cuberig.vision.fixed.proposal import require_possible
from cuberig.vision.fixed.samplers import Sampler, SearchingSampler, TaughtSampler
from cuberig.vision.fixed.view import View
from cuberig.vision.frame import Frame
from cuberig.vision.observation import FaceObservation, adjacency_of

_DECIMALS = 4


def view_of(mount: CameraMount) -> View:
    return View(mount.sides, mount.top, mount.shape)


def outline_of(mount: CameraMount) -> Outline | None:
    if mount.outline is None or mount.picture_size is None:
        return None
    (width, height), covered = mount.picture_size, tuple(map(np.array, mount.covered))
    outline = Outline(
        view_of(mount), (width, height), np.array(mount.outline), mount.distortion, covered
    )
    try:
        require_possible(outline)
    except InputError as error:
        cause = f"No cube has the outline that the rig file gives for the camera on {mount.face}."
        hint = "Delete its outline, picture_size, distortion and covered."
        raise InputError("bad-rig-file", cause, hint=hint).add_hints(Remedy.TEACH_CAMERA) from error
    return outline


def settings_of(outline: Outline) -> dict[str, object]:
    """The inverse of `outline_of`."""
    return {
        "picture_size": list(outline.size),
        "outline": outline.corners.round(_DECIMALS).tolist(),
        "distortion": round(outline.distortion, _DECIMALS),
        "covered": [polygon.round(_DECIMALS - 1).tolist() for polygon in outline.covered],
    }


def unmirrored(frame: Frame, mount: CameraMount) -> Frame:
    return np.ascontiguousarray(frame[:, ::-1]) if mount.mirrored else frame


class MountReader:
    """Reads one camera's frames, by its outline if it has been taught one."""

    def __init__(self, mount: CameraMount) -> None:
        self._mount, outline = mount, outline_of(mount)
        self._sampler: Sampler = (
            TaughtSampler(outline, mount.hidden_places)
            if outline
            else SearchingSampler(view_of(mount))
        )

    def observe(
        self, frame: Frame, name: str, covered: Collection[int] = ()
    ) -> list[FaceObservation]:
        """One for each of the mount's sides. The places `covered` are hidden as well as its own."""
        mount, observations = self._mount, []
        faces = self._sampler.sample(unmirrored(frame, mount), name)
        names = {s: f"the {s.word} face in {name}" if len(faces) > 1 else name for s in mount.sides}
        visible = set(mount.visible_places).difference(covered)
        for n, side in enumerate(mount.sides):
            meets = tuple(adjacency_of(side, other, names[other]) for other in mount.sides[:n])
            seen = FaceObservation(names[side], faces[side].samples, faces[side].weights, meets)
            observations.append(
                seen.hiding(cell for cell, n in enumerate(mount.shape.on(side)) if n not in visible)
            )
        return observations
