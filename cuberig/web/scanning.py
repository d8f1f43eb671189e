"""Feed a scan with photos, the browser's frames or this computer's camera. Each tab has its own."""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from threading import Lock
from typing import Annotated, Generic, NamedTuple, TypeVar

from PIL import Image
from pydantic import Field
from starlette.routing import BaseRoute

from cuberig.common.errors import CameraError
from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.sources.images import read_picture
from cuberig.vision.sources.video import VideoSource
from cuberig.web.calls import Arguments, Json, Reporter, long_call, picture_call, quick_call
from cuberig.web.choices import checked_camera

_MOST_SCANS = 16
_PREVIEW_PIXELS = 640


class FrameResult(NamedTuple):
    """The corners of each face in a picture. `finished` says that no more frames are needed."""

    outlines: Sequence[Floats]
    steadiness: float = 1
    finished: bool = False
    advice: str = ""


class PageScan(ABC):
    @abstractmethod
    def update(self, frame: Frame) -> FrameResult: ...

    @abstractmethod
    def add_photo(self, picture: Frame, name: str) -> FrameResult: ...

    @abstractmethod
    def json(self) -> Json:
        """How the scan stands."""


S = TypeVar("S", bound=PageScan)


class OfScan(Arguments):
    scan: Annotated[str, Field(max_length=40)]


G = TypeVar("G", bound=OfScan)


class _Photo(OfScan):
    name: Annotated[str, Field(max_length=300)]


class _Camera(OfScan):
    source: str


class Scans(Generic[S]):
    """Scans by the ids that tabs make up. The one that was used longest ago gives way."""

    def __init__(self, prefix: str, make: Callable[[], S]) -> None:
        self._prefix = prefix
        self._make = make
        self._scans: OrderedDict[str, S] = OrderedDict()
        self._lock = Lock()

    def routes(self) -> list[BaseRoute]:
        return [
            self.change("report", OfScan, lambda _scan, _given: None),
            picture_call(f"{self._prefix}/photo", _Photo, self._photo),
            picture_call(f"{self._prefix}/frame", OfScan, self._frame),
            long_call(f"{self._prefix}/camera", _Camera, self._camera),
        ]

    def change(self, name: str, kind: type[G], function: Callable[[S, G], None]) -> BaseRoute:
        """A call that does something to a scan, and answers with how it stands."""

        def change_and_report(given: G) -> Json:
            with self._using(given) as scan:
                function(scan, given)
                return scan.json()

        return quick_call(f"{self._prefix}/{name}", kind, change_and_report)

    @contextmanager
    def _using(self, given: OfScan) -> Iterator[S]:
        with self._lock:
            scan = self._scans[given.scan] = self._scans.pop(given.scan, None) or self._make()
            if len(self._scans) > _MOST_SCANS:
                self._scans.popitem(last=False)
            yield scan

    def _photo(self, given: _Photo, data: bytes) -> Json:
        picture, _ = read_picture(BytesIO(data), given.name)
        with self._using(given) as scan:
            news = _news(scan, picture, scan.add_photo(picture, given.name))
        return {**news, "picture": _preview(picture)}

    def _frame(self, given: OfScan, data: bytes) -> Json:
        return self._seen(given, read_picture(BytesIO(data), "The camera's picture")[0])

    def _camera(self, given: _Camera, reporter: Reporter) -> Json:
        with VideoSource(checked_camera(given.source)) as webcam:
            for frame in webcam.frames():
                news = {**self._seen(given, frame), "picture": _preview(frame)}
                if news["finished"]:
                    return news
                reporter.offer(**news)
        raise CameraError("camera-lost", "The camera has stopped. Start it again.")

    def _seen(self, given: OfScan, frame: Frame) -> Json:
        with self._using(given) as scan:
            return _news(scan, frame, scan.update(frame))


def _news(scan: PageScan, picture: Frame, sight: FrameResult) -> Json:
    """Corners go as shares of the width and height, so the page may draw at any size."""
    height, width = picture.shape[:2]
    outlines = [(corners / (width, height)).round(4).tolist() for corners in sight.outlines]
    return {**sight._asdict(), "outlines": outlines, "report": scan.json()}


def _preview(picture: Frame) -> str:
    file = BytesIO()
    Image.fromarray(resized(picture, _PREVIEW_PIXELS)).save(file, "JPEG", quality=80)
    return b64encode(file.getvalue()).decode()
