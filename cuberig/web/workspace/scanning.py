"""Feed a part's scanner with photos, a video, the browser's frames or this computer's camera."""

from abc import abstractmethod
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from cuberig.vision.detect.sampling import FaceDetection
from cuberig.vision.frame import Floats, Frame
from cuberig.vision.sources.images import read_image
from cuberig.vision.sources.video import open_camera
from cuberig.web.calls import Json, RefusalError, Reporter, file_call, long_call
from cuberig.web.choices import checked_camera
from cuberig.web.cubes import jpeg_text, outlines_json
from cuberig.web.workspace.part import Part, V

Name = Annotated[str, Field(max_length=300)]


class Sight(NamedTuple):
    """The corners of each face in a picture, and whether a camera has anything left to do.

    A face is drawn as a grid of `size` by `size`.
    """

    outlines: Sequence[Floats]
    steadiness: float = 1
    advice: str = ""
    finished: bool = False
    size: int = 1

    @classmethod
    def of(cls, faces: Sequence[FaceDetection]) -> "Sight":
        size = faces[0].shape.size if faces else 1
        return cls([face.corners for face in faces], size=size)


class ScanningPart(Part[V]):
    """A `feed` is the page's name for a batch of photos, a video or one use of a camera.

    One feed has the scanner at a time, and what it adds is undone in one step.
    """

    def __init__(self, path: Path, initial: V) -> None:
        self._feed: str | None = None
        super().__init__(path, initial)

    @abstractmethod
    def take_photo(self, picture: Frame, name: str, feed: str, first: bool) -> Sight: ...

    @abstractmethod
    def take_frame(self, frame: Frame, feed: str, first: bool) -> Sight: ...

    def end_feed(self) -> None:
        self._feed = None

    def after_step(self) -> None:
        self.end_feed()

    @file_call
    def photo(self, data: bytes, /, name: Name, feed: Name) -> Json:
        first, self._feed = feed != self._feed, feed
        picture, _ = read_image(BytesIO(data), name)
        return _news(picture, self.take_photo(picture, name, feed, first), jpeg_text(picture))

    @file_call
    def frame(self, data: bytes, /, feed: Name, first: bool) -> Json:
        frame, _ = read_image(BytesIO(data), "The camera's picture")
        return _news(frame, self.see(frame, feed, first))

    @long_call
    def camera(self, reporter: Reporter, /, source: str, feed: Name) -> Json:
        with open_camera(checked_camera(source), reporter.cancel) as camera:
            for number, frame in enumerate(camera.frames()):
                sight = self.see(frame, feed, number == 0)
                news = _news(frame, sight, jpeg_text(frame))
                if sight.finished:
                    break
                reporter.offer(**news)
        return news

    def see(self, frame: Frame, feed: str, first: bool) -> Sight:
        with self.lock:
            if not first and feed != self._feed:
                cause = "The scan was changed meanwhile, so this camera or video was let go."
                raise RefusalError(409, "feed-ended", cause, "Start it again if you need it.")
            self._feed = feed
            return self.take_frame(frame, feed, first)


def _news(picture: Frame, sight: Sight, jpeg: str | None = None) -> dict[str, Any]:
    return {**sight._asdict(), "outlines": outlines_json(picture, sight.outlines), "picture": jpeg}
