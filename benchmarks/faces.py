"""Time the finding of a face on one core, beside Pillow's decoding of the same picture.

    python -m benchmarks.faces [--count N] [--photos FOLDER]

By default the faces are rendered. Photos, from any depth of FOLDER, are scaled to fit.
"""

import argparse
import io
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageOps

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


def milliseconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    with suppress(ScanError):
        work()
    return 1000 * (time.process_time() - started)


def decode(photo: bytes) -> None:
    Image.open(io.BytesIO(photo)).load()


def decode_and_find(photo: bytes) -> None:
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
    photos = [as_photo(picture) for picture in pictures[::ONE_PHOTO_IN]]
    jobs: dict[str, list[Callable[[], object]]] = {
        "640x480, live frame": [partial(Tracker().update, frame) for frame in frames],
        "640x480, as a photo": [partial(find_cube, frame) for frame in frames],
        "12 MP, decode and find": [partial(decode_and_find, photo) for photo in photos],
        "12 MP, Pillow's decode": [partial(decode, photo) for photo in photos],
    }
    times = {name: [milliseconds(job) for job in each] for name, each in jobs.items()}
    print(f"{'CPU ms':28}{'count':>7}{'median':>8}{'mean':>8}{'95%':>8}")
    for name, each in times.items():
        figures = np.median(each), np.mean(each), np.percentile(each, 95)
        print(f"{name:28}{len(each):7}" + "".join(f"{figure:8.1f}" for figure in figures))
    *_, ours, theirs = map(sum, times.values())
    print(f"A 12 MP photo costs {ours / theirs:.2f} of decoding it in full.")


if __name__ == "__main__":
    main()
