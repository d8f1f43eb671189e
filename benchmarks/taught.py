"""Teach a robot's cameras on one set of real pictures, and read its other sets.

The folder has a manifest.json, whose sets of one `camera` id were taken from the same positions.
A stand-in owner uses the taught set's labels to write the rig file and to name the sides. It never
moves a corner, so a set whose outline would need that is reported and teaches nothing.
With --knocks, the pictures that are read are first moved, in each of four directions.

python -m benchmarks.taught PHOTO_FOLDER
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, permutations, product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import numpy as np
import tomlkit
from PIL import Image
from scipy import ndimage

from cuberig.common.errors import CuberigError
from cuberig.pipeline.cameras.mounts import outline_of
from cuberig.pipeline.cameras.scan import saved_frame, scan_saved
from cuberig.pipeline.cameras.teach import CameraGuide, Teaching
from cuberig.pipeline.listener import JobListener
from cuberig.robot.config.camera_mount import CameraMount, place_name
from cuberig.robot.config.rig_file import load_rig, rig_text
from cuberig.robot.planning.planner import Planner
from cuberig.robot.planning.scan import cameras_of
from cuberig.solver.model.colours import WESTERN_SCHEME
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import FACES, view
from cuberig.solver.model.orientation import ORIENTATIONS
from cuberig.vision.detect.pose import cell_centres, on_face
from cuberig.vision.fixed.proposal import Proposal
from cuberig.vision.fixed.samplers import MOST_SHIFT

Case = dict[str, Any]
# In stickers: one that should be followed, and two that should be reported.
KNOCKS = (0.2, 0.7, 1.0)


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


def sources_of(
    case: Case, photos: Path, scratch: Path, shifts: Sequence[Sequence[float]] = ((0, 0),)
) -> list[Path]:
    """Each camera's pictures, moved down and across by its shift in pixels."""
    paths = [photos / file["file"] for file in case["files"]]
    folder = Path(mkdtemp(dir=scratch))
    for number, (path, shift) in enumerate(zip(paths, cycle(shifts))):
        frame = ndimage.shift(saved_frame(path), (*shift, 0), order=0, mode="nearest")
        Image.fromarray(frame).save(folder / f"{number}.bmp")
    return [folder] if has_one_camera(case) else sorted(folder.iterdir())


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


def read(
    planner: Planner, case: Case, photos: Path, scratch: Path, knock: complex = 0
) -> tuple[str, str]:
    """An outcome and its cause, with every camera's picture moved by `knock` stickers."""
    mounts = cameras_of(planner.rig, 1 if has_one_camera(case) else len(case["files"]))
    outlines = filter(None, map(outline_of, mounts))
    moves = [knock * float(outline.pose(outline.size).scale) * 2 / 3 for outline in outlines]
    sources = sources_of(case, photos, scratch, [(move.imag, move.real) for move in moves])
    try:
        cube = scan_saved(planner, sources, WESTERN_SCHEME, None, JobListener())
    except CuberigError as error:
        return "knocked" if error.code == "camera-moved" else "refused", error.cause
    return "right" if is_right(cube, case) else "WRONG", ""


def trials(
    cases: Sequence[Case], photos: Path, knocks: Sequence[float] = ()
) -> Iterator[tuple[float, str, str]]:
    """A knock, an outcome and what to say of it, for each ordered pair of sets.

    The `knocks` are tried on one pair for each taught set.
    """
    for number, taught in enumerate(cases):
        others = [*cases[number + 1 :], *cases[:number]]
        with TemporaryDirectory() as scratch:
            try:
                planner = taught_on(taught, photos, Path(scratch))
            except CuberigError as error:
                yield from ((0, "not taught", f"{taught['case']}: {error.cause}") for _ in others)
                continue
            moved = [(others[0], knock * 1j**way) for knock in knocks for way in range(4)]
            for case, knock in [*((case, 0j) for case in others), *moved]:
                outcome, cause = read(planner, case, photos, Path(scratch), knock)
                yield round(abs(knock), 2), outcome, f"{taught['case']} -> {case['case']}: {cause}"


def sets_by_camera(photos: Path) -> dict[str, list[Case]]:
    """For the cameras that have more than one."""
    found: dict[str, list[Case]] = {}
    for case in json.loads((photos / "manifest.json").read_text("utf-8")):
        if case["kind"] == "rig-scan" and case.get("camera"):
            found.setdefault(case["camera"], []).append(case)
    return {camera: cases for camera, cases in sorted(found.items()) if len(cases) > 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--camera", action="append", help="only this id")
    parser.add_argument("--knocks", action="store_true")
    arguments = parser.parse_args()
    totals: defaultdict[float, Counter[str]] = defaultdict(Counter)
    for camera, cases in sets_by_camera(arguments.photos).items():
        if camera in (arguments.camera or [camera]):
            counts: Counter[str] = Counter()
            for knock, outcome, detail in trials(
                cases, arguments.photos, KNOCKS * arguments.knocks
            ):
                totals[knock][outcome] += 1
                counts[outcome] += not knock
                if outcome != ("knocked" if knock > MOST_SHIFT else "right"):
                    print(f"  {outcome}, moved by {knock:g}: {detail}")
            print(f"{camera}: {counts['right']} of {counts.total()} right", flush=True)
    for knock, counts in totals.items():
        outcomes = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
        print(f"Moved by {knock:g} stickers: {outcomes}")
    raise SystemExit(any(counts["WRONG"] for counts in totals.values()))


if __name__ == "__main__":
    main()
