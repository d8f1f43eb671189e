"""Teach a robot's cameras on one set of real pictures, and read its other sets.

The folder has a manifest.json, whose sets of one `camera` id were taken from the same positions.
A stand-in owner uses the taught set's labels to write the rig file and to name the sides. It never
moves a corner, so a set whose outline would need that is reported and teaches nothing.

python -m benchmarks.taught PHOTO_FOLDER
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from pathlib import Path
from shutil import copy
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import tomlkit

from cuberig.common.errors import CuberigError
from cuberig.pipeline.cameras.scan import scan_saved
from cuberig.pipeline.cameras.teach import CameraGuide, Teaching
from cuberig.pipeline.listener import JobListener
from cuberig.robot.config.camera_mount import CameraMount, place_name
from cuberig.robot.config.rig_file import load_rig, rig_text
from cuberig.robot.planning.planner import Planner
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, view
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.vision.detect.pose import cell_centres, on_face
from cuberig.vision.fixed.proposal import Proposal

Case = dict[str, Any]


class Owner(CameraGuide):
    """Turns an outline's labels until the picture's colours are those of the `cube`, if any."""

    def __init__(self, cube: Cube | None) -> None:
        super().__init__()
        self._cube = cube
        self._answered: set[str] = set()

    def review(self, camera: str, proposal: Proposal) -> Proposal | None:
        if camera in self._answered or self._cube is None or not proposal.fits:
            return None
        self._answered.add(camera)
        turns = [proposal]
        for _ in range(3):
            turns.append(turns[-1].turned())
        return max(turns, key=self._agreement)

    def _agreement(self, proposal: Proposal) -> float:
        assert self._cube is not None
        outline, sides = proposal.outline, proposal.outline.view.sides
        points = np.vstack([on_face(side, cell_centres(3)) for side in sides])
        x, y = outline.pose(outline.size).project(points).clip(0, np.subtract(outline.size, 1)).T
        seen = proposal.frames[0][y.astype(int), x.astype(int)] + 1.0
        true = np.array([self._cube.colours[n].rgb for side in sides for n in side.stickers])
        lengths = np.linalg.norm(seen, axis=1) * np.linalg.norm(true, axis=1)
        return float(((seen * true).sum(axis=1) / lengths).sum())


def has_one_camera(case: Case) -> bool:
    """Six pictures of one face each. Otherwise each picture has a camera of its own."""
    return [len(file["colors"]) for file in case["files"]] == [9] * 6


def mount_for(file: dict[str, Any], cube: Cube) -> dict[str, object]:
    """A camera's table, from the labels of its picture of this cube."""
    letters = "".join(colour.letter for colour in cube.colours)
    places: list[int] = []
    for start in range(0, len(file["colors"]), 9):
        label = file["colors"][start : start + 9]
        views = (view(face, top) for face, top in permutations(FACES, 2) if face.axis != top.axis)
        places += max(
            views, key=lambda v: sum(letters[n] == c for n, c in zip(v, label, strict=True))
        )
    sides = {FACES[place // 9] for place in places}
    aims = [{}, {"edge": "right"}, {"corner": "above"}][len(sides) - 1]
    tables = (
        {"face": f, "top": t, **aims} for f, t in product(FACES, repeat=2) if f.axis != t.axis
    )
    table = next(t for t in tables if set(CameraMount.model_validate(t).sides) == sides)
    return {**table, "hidden": [place_name(places[n]) for n in file.get("hidden", ())]}


def sources_of(case: Case, photos: Path, scratch: Path) -> list[Path]:
    paths = [photos / file["file"] for file in case["files"]]
    if not has_one_camera(case):
        return paths
    (folder := scratch / case["case"]).mkdir(exist_ok=True)
    for path in paths:
        copy(path, folder)
    return [folder]


def taught_on(case: Case, photos: Path, scratch: Path) -> Planner:
    path, cube = scratch / f"{case['case']}.toml", None
    document = tomlkit.parse(rig_text("cubotino" if has_one_camera(case) else "own-sketch"))
    if not has_one_camera(case):
        cube = Cube(case["facelets"])
        del document["camera"]
        document["cameras"] = [mount_for(file, cube) for file in case["files"]]
    path.write_text(tomlkit.dumps(document), encoding="utf-8")
    Teaching(str(path)).run(None, list(map(str, sources_of(case, photos, scratch))), Owner(cube))
    return Planner(load_rig(path))


def is_right(cube: Cube, case: Case) -> bool:
    """Whether it is the labelled cube, held any way."""
    labelled = {Cube(facelets).colours for facelets in case["assemblies"]}
    return any(cube.held(orientation).colours in labelled for orientation in ORIENTATIONS)


def trials(cases: Sequence[Case], photos: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    """For each ordered pair of sets, an outcome and what to say of it."""
    for taught in cases:
        others = [case for case in cases if case is not taught]
        try:
            planner = taught_on(taught, photos, scratch)
        except CuberigError as error:
            yield from (("not taught", f"{taught['case']}: {error.cause}") for _ in others)
            continue
        for case in others:
            pair = f"{taught['case']} -> {case['case']}"
            try:
                sources = sources_of(case, photos, scratch)
                cube = scan_saved(planner, sources, WESTERN_SCHEME, None, JobListener())
                yield "right" if is_right(cube, case) else "WRONG", pair
            except CuberigError as error:
                yield "refused", f"{pair}: {error.cause}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--camera", action="append", help="only this id")
    arguments = parser.parse_args()
    by_camera: dict[str, list[Case]] = {}
    for case in json.loads((arguments.photos / "manifest.json").read_text("utf-8")):
        if case["kind"] == "rig-scan" and case.get("camera"):
            by_camera.setdefault(case["camera"], []).append(case)
    total: Counter[str] = Counter()
    for camera, cases in sorted(by_camera.items()):
        if len(cases) > 1 and camera in (arguments.camera or [camera]):
            with TemporaryDirectory() as scratch:
                outcomes = list(trials(cases, arguments.photos, Path(scratch)))
            total += (counts := Counter(outcome for outcome, _ in outcomes))
            print(f"{camera}: {counts['right']} of {len(outcomes)} right", flush=True)
            for outcome, detail in dict.fromkeys(outcomes):
                if outcome != "right":
                    print(f"  {outcome} {detail}")
    print(f"{total['right']} of {total.total()} right, {total['WRONG']} wrong")
    raise SystemExit(bool(total["WRONG"]))


if __name__ == "__main__":
    main()
