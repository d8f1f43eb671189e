"""Scan the cube that is in a rig, with the rig's own cameras."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from cuberig.common.errors import ScanError
from cuberig.pipeline.listener import Phase
from cuberig.pipeline.session import Session
from cuberig.robot.config.camera_mount import Camera
from cuberig.robot.planning.scan import Shot, plan_scan
from cuberig.solver.model.colours import Scheme
from cuberig.solver.model.cube import Cube
from cuberig.vision.estimate.state import looks_the_same, scan_known_stickers
from cuberig.vision.frame import Picture
from cuberig.vision.observation import View, views_in

TakePicture = Callable[[], Picture]


def scan_in_rig(
    session: Session, cameras: Sequence[TakePicture], scheme: Scheme, phase: Phase
) -> Cube:
    """The cube, named as it was loaded. `scheme` is used only if some centres cannot be seen."""
    plan = plan_scan(session.planner, session.stance, len(cameras))
    session.enter(phase, plan.action_count)
    shots = [*plan.shots, plan.last_look] if plan.last_look else plan.shots
    pictures: list[Picture] = []

    def shoot(shot: Shot) -> None:
        session.perform(shot.actions)
        pictures.extend(take_picture() for take_picture in cameras)
        session.watcher.progress(phase.title(), len(pictures), len(shots) * len(cameras))

    for shot in plan.shots:
        shoot(shot)
    # Restored before any picture is read, so that a refusal leaves the cube as it was.
    session.carry_out(plan.restore)
    if plan.last_look:
        shoot(plan.last_look)

    views = list(_views(pictures, plan.cameras * len(shots)))
    stickers = [shot.stickers[n : n + 9] for shot in shots for n in range(0, len(shot.stickers), 9)]
    scanned = len(views) // len(shots) * len(plan.shots)
    known = None if plan.sees_every_centre else scheme
    cube = scan_known_stickers(views[:scanned], stickers[:scanned], known).cube
    if plan.last_look and not looks_the_same(cube, views[:scanned], views[scanned:], stickers):
        session.forget()
        raise ScanError("changed-cube", "A turn slipped as the cube was put back. Scan it again.")
    return cube


def _views(pictures: Sequence[Picture], poses: Sequence[Camera]) -> Iterator[View]:
    for number, (picture, pose) in enumerate(zip(pictures, poses, strict=True), 1):
        name = f"the rig's picture {number}"
        views = views_in(np.rot90(picture, 2 * pose.is_upside_down).copy(), name)
        places, visible = pose.places, pose.visible_places
        if 9 * len(views) != len(places):
            wanted = "three faces" if pose.corner else "one face"
            message = (
                f"The camera should see {wanted}, but {name} shows {len(views)}. Aim it again."
            )
            raise ScanError("wrong-view", message)
        for n, view in enumerate(views):
            hidden = [cell for cell in range(9) if places[9 * n + cell] not in visible]
            # The pose says how the faces meet, and after a turn they are not the cube's own.
            yield replace(view, borders=()).hiding(hidden)
