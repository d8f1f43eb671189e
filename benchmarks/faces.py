"""Time detection and tracking on one core, beside the first release's on the same frames.

    python -m benchmarks.faces [--count N] [--photos FOLDER]

By default the faces are rendered. Photos, from any depth of FOLDER, are scaled to fit.
It needs the project's git history.
"""

import argparse
import io
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageOps

from benchmarks.support.filming import rolled
from benchmarks.support.release import RELEASE, modules_at
from cuberig.common.errors import ScanError
from cuberig.solver.model.cubies import random_cube
from cuberig.vision.detect.detector import find_cube
from cuberig.vision.draw.render import Body, render_face
from cuberig.vision.frame import Frame
from cuberig.vision.sources.images import SUFFIXES, load_image, read_image
from cuberig.vision.track.tracker import Tracker

FRAME, PHOTO = (640, 480), (4000, 3000)
# Large photos are slow to make, so only some of the pictures become one.
ONE_PHOTO_IN = 10
VIDEOS = 6

Job = Callable[[], object]


def rendered() -> Iterator[Frame]:
    for seed in count():
        colours = [colour.rgb for colour in random_cube(Random(seed)).colours[:9]]
        yield render_face(colours, np.random.default_rng(seed), list(Body)[seed % 3])


def photographed(folder: Path) -> Iterator[Frame]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    return (load_image(path)[0] for path in paths)


def fitted(picture: Frame, size: tuple[int, int]) -> Frame:
    """Padded, not cut, so that the face stays whole."""
    return np.asarray(ImageOps.pad(Image.fromarray(picture), size, color="grey"))


def as_photo(picture: Frame) -> bytes:
    """With a sensor's grain, without which a JPEG is smaller and quicker than any camera's."""
    large = fitted(picture, PHOTO)
    grain = np.random.default_rng(0).integers(-6, 7, large.shape, np.int16)
    file = io.BytesIO()
    Image.fromarray((large + grain).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=92)
    return file.getvalue()


def drifting(frame: Frame) -> list[Frame]:
    """A photo as a short video from a trembling hand."""
    moves = (cv2.getRotationMatrix2D((0, 0), 0.4 * n, 1) for n in range(4))
    return [np.asarray(cv2.warpAffine(frame, move, FRAME), np.uint8) for move in moves]


def milliseconds(job: Job) -> float:
    started = time.process_time()
    job()
    return 1000 * (time.process_time() - started)


def report(name: str, pairs: Iterable[tuple[Job, Job]]) -> None:
    """Our job and its peer take turns, so that both suffer alike from a busy machine."""
    ours, theirs = np.array([list(map(milliseconds, pair)) for pair in pairs]).T
    figures = np.median(ours), ours.mean(), np.percentile(ours, 95), theirs.mean()
    row = "".join(f"{figure:8.1f}" for figure in figures)
    print(f"{name:36}{len(ours):6}{row}{ours.mean() / theirs.mean():8.2f}")


def decode(photo: bytes) -> None:
    Image.open(io.BytesIO(photo)).load()


def decode_and_find(photo: bytes) -> None:
    with suppress(ScanError):
        find_cube(read_image(io.BytesIO(photo), "photo")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--photos", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    source = photographed(arguments.photos) if arguments.photos else rendered()
    pictures = list(islice(source, arguments.count))
    frames = [fitted(picture, FRAME) for picture in pictures]
    names = (f"cuberig.vision.{name}" for name in ("faces", "tracking", "errors"))
    with modules_at(RELEASE, *names) as modules:
        old_faces, old_tracking, old_errors = modules

    def detect(find: Callable[[Frame, str], object], frame: Frame) -> None:
        with suppress(ScanError, old_errors.ScanError):
            find(frame, "frame")

    def tracked(videos: Iterable[Iterable[Frame]]) -> Iterator[tuple[Job, Job]]:
        for video in videos:
            ours, theirs = Tracker().update, old_tracking.Tracker().see
            for number, frame in enumerate(video):
                if number:
                    yield partial(ours, frame), partial(theirs, frame)
                else:
                    ours(frame), theirs(frame)

    print(f"{'CPU ms':36} count  median    mean     95%    peer   ratio")
    finders = find_cube, old_faces.find_faces
    report(
        "640x480, cold detection",
        ((partial(detect, finders[0], f), partial(detect, finders[1], f)) for f in frames),
    )
    report("640x480, tracked, held", tracked(map(drifting, frames)))
    rolls = (
        list(rolled([random_cube(Random(n))], list(Body)[n % 3], np.random.default_rng(n)))
        for n in range(VIDEOS)
    )
    report("640x480, rolled, with its searches", tracked(rolls))
    report(
        "12 MP JPEG, beside Pillow's decode",
        (
            (partial(decode_and_find, photo), partial(decode, photo))
            for photo in map(as_photo, pictures[::ONE_PHOTO_IN])
        ),
    )


if __name__ == "__main__":
    main()
