"""Feed a scan with photos, the browser's frames or this computer's camera. Each tab has its own."""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from threading import Lock
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from PIL import Image
from pydantic import Field
from starlette.routing import BaseRoute

from cuberig.pipeline.live import watch
from cuberig.vision.frame import Floats, Frame, resized
from cuberig.vision.scanner import Scanner
from cuberig.vision.sources.images import read_image
from cuberig.vision.stack.scanner import StackScanner
from cuberig.web.calls import Arguments, Json, Reporter, long_call, picture_call, quick_call
from cuberig.web.choices import checked_camera

_MOST_SCANS = 16
_PREVIEW_PIXELS = 640


class FrameResult(NamedTuple):
    """The corners of each face in a picture."""

    outlines: Sequence[Floats]
    steadiness: float = 1
    advice: str = ""


class PageScan(ABC):
    scanner: Scanner | StackScanner

    @abstractmethod
    def describe(self, tracked: Any) -> FrameResult:
        """`tracked` is what the scanner's `update` made of a frame."""

    @abstractmethod
    def add_photo(self, picture: Frame, name: str, first: bool) -> FrameResult: ...

    @abstractmethod
    def json(self) -> Json:
        """How the scan stands."""


S = TypeVar("S", bound=PageScan)


class OfScan(Arguments):
    scan: Annotated[str, Field(max_length=40)]


G = TypeVar("G", bound=OfScan)


class _Photo(OfScan):
    """`first` marks the first of the photos that were chosen together."""

    name: Annotated[str, Field(max_length=300)]
    first: bool = False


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
        picture, _ = read_image(BytesIO(data), given.name)
        with self._using(given) as scan:
            news = _news(scan, picture, scan.add_photo(picture, given.name, given.first))
        return {**news, "picture": _preview(picture)}

    def _frame(self, given: OfScan, data: bytes) -> Json:
        frame, _ = read_image(BytesIO(data), "The camera's picture")
        with self._using(given) as scan:
            return _frame_news(scan, frame, scan.scanner.update(frame))

    def _camera(self, given: _Camera, reporter: Reporter) -> Json:
        news: dict[str, object] = {}

        def on_frame(frame: Frame, tracked: Any) -> None:
            news.update(_frame_news(scan, frame, tracked), picture=_preview(frame))
            if not news["finished"]:
                reporter.offer(**news)

        with self._using(given) as scan:
            scanner = scan.scanner
        watch(scanner, checked_camera(given.source), reporter, 0, on_frame, self._lock)
        return news


def _frame_news(scan: PageScan, frame: Frame, tracked: Any) -> Json:
    return {**_news(scan, frame, scan.describe(tracked)), "finished": scan.scanner.is_finished}


def _news(scan: PageScan, picture: Frame, result: FrameResult) -> Json:
    """Corners go as shares of the width and height, so the page may draw at any size."""
    height, width = picture.shape[:2]
    outlines = [(corners / (width, height)).round(4).tolist() for corners in result.outlines]
    return {**result._asdict(), "outlines": outlines, "report": scan.json()}


def _preview(picture: Frame) -> str:
    file = BytesIO()
    Image.fromarray(resized(picture, _PREVIEW_PIXELS)).save(file, "JPEG", quality=80)
    return b64encode(file.getvalue()).decode()
