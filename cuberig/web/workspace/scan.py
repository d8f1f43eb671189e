"""The scan in progress: its faces, the user's paint on them, and their answers about it."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from cuberig.common.errors import Remedy, ScanError
from cuberig.solver.model.colours import PALETTE, Colour
from cuberig.solver.model.geometry import SHAPES, THREE, Shape
from cuberig.solver.model.legend import colour_among
from cuberig.vision.estimate.result import IF_MIRRORED, SeenFace
from cuberig.vision.frame import Frame
from cuberig.vision.painting import (
    Paint,
    PaintedNet,
    Place,
    forget_replaced_paint,
    kept_paint,
    mended,
    painted_net,
    places,
)
from cuberig.vision.scanner import Scanner
from cuberig.vision.sources.scan_file import dump_scan, load_scan
from cuberig.vision.sources.video_file import video_frames
from cuberig.web.calls import Json, Reporter, call, outdated, video_call
from cuberig.web.cubes import Size, colours_json, jpeg_text, narrowed, outlines_json, which_json
from cuberig.web.hints import BUTTONS
from cuberig.web.workspace.cube import CubePart, Source
from cuberig.web.workspace.part import Value
from cuberig.web.workspace.scanning import Name, ScanningPart, Sight


class ScanValue(Value):
    """`saved` is in the format of a saved scan. `answers` are the colours of telling stickers."""

    saved: dict[str, Any] | None = None
    first_batch_since_turn: int = 0
    strokes: tuple[tuple[Place, Colour], ...] = ()
    answers: tuple[str, ...] = ()
    size: Size = THREE.size

    @model_serializer(mode="wrap")
    def _stored(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A 3x3's has no size, so that a release that knows no other can read it."""
        return {k: v for k, v in dump(self).items() if (k, v) != ("size", THREE.size)}

    @property
    def paint(self) -> Paint:
        return dict(self.strokes)


class ScanPart(ScanningPart[ScanValue]):
    """The scanner is the value's working copy, and is made again whenever that is another."""

    def __init__(self, folder: Path, cube: CubePart) -> None:
        self._cube = cube
        self._scanner, self._copy_of = Scanner(), ScanValue()
        super().__init__(folder / "scan.json", ScanValue())

    def describe(self, value: ScanValue) -> Json:
        if (value.saved, value.size) != (self._copy_of.saved, self._copy_of.size):
            old = load_scan(value.saved, "The scan") if value.saved else Scanner()
            self._scanner = Scanner(old.order, old.mirrored, old.observations, SHAPES[value.size])
            self._scanner.first_batch_since_turn = value.first_batch_since_turn
        self._copy_of, status = value, self._scanner.status
        net = self._net = painted_net(self._scanner, value.paint)
        asks = status.code == "mirrored" or bool(status.if_mirrored)
        self._candidates = () if asks else net.candidates
        left = narrowed(self._candidates, value.answers)
        self._found = left[0] if len(left) == 1 else None
        return {
            "net": colours_json(net.colours),
            "painted": net.painted,
            "marked": net.marked,
            "faces": [_face_json(face, status.shape) for face in status.faces],
            "refusal": net.problem and net.problem.code,
            "advice": self._advice(net),
            "asks_if_mirrored": asks,
            "mirrored": self._scanner.mirrored,
            "which": which_json(net.candidates, value.answers)
            if len(self._candidates) > 1
            else None,
            "cube": self._found and colours_json(self._found.colours),
        }

    @call
    def paint(self, sticker: Annotated[int, Field(ge=0)], colour: str) -> None:
        if sticker >= self._scanner.shape.count:
            raise outdated("The scan")
        stroke = {places(self._scanner)[sticker]: colour_among(colour, PALETTE)}
        self._keep("Paint", {**self.value.paint, **stroke})

    @call
    def forget(self, face: Name) -> None:
        names = [each.name for each in self._scanner.status.faces]
        if face not in names:
            raise outdated("The scan")
        self._scanner.forget(names.index(face))
        self._keep("Forget a face", self.value.paint)

    @call
    def say_mirrored(self, mirrored: bool) -> None:
        self._scanner.mirrored = mirrored
        self._keep("Say whether it mirrors", self.value.paint)

    @call
    def answer(self, asked: int, colour: Name) -> None:
        if asked != len(self.value.answers) or len(self._candidates) < 2:
            raise outdated("The question")
        self.edit("Answer", self.value.but(answers=(*self.value.answers, colour)))

    @call
    def start_again(self, size: Size | None = None) -> None:
        """The `size` is that of the empty net. Pictures show their own."""
        self.end_feed()
        self.edit(
            "Change the size" if size else "Start again", ScanValue(size=size or self.value.size)
        )

    @call
    def use(self, stickers: list[Colour]) -> None:
        """The scan is then cleared, since it shows the cube only until that is next turned."""
        if not self._found or self._found.colours != tuple(stickers):
            raise outdated("The scan")
        self._cube.replace("Use the scan", self._found, Source.SCAN)
        self.end_feed()
        self.edit("Use this cube", ScanValue(size=self.value.size))

    @video_call
    def video(self, reporter: Reporter, path: Path, /, name: Name, feed: Name) -> None:
        """It is watched to the end, since a layer may yet be turned."""
        try:
            for number, (frame, share) in enumerate(video_frames(path)):
                sight = self.see(frame, feed, number == 0)
                if number % 5 == 0:
                    reporter.offer(
                        progress={"task": "Watching the video", "done": share, "total": 1},
                        outlines=outlines_json(frame, sight.outlines),
                        size=sight.size,
                        picture=jpeg_text(frame),
                    )
        except ScanError as error:
            error.cause = error.cause.replace(str(path), name)
            raise
        if not self._scanner.observations:
            hint = "Film it again, in focus and with the whole cube in view."
            raise ScanError("no-face", f"No face of a 2x2 or 3x3 was read in {name}.", hint=hint)

    def take_photo(self, picture: Frame, name: str, feed: str, first: bool) -> Sight:
        scanner, paint = self._scanner, self.value.paint
        if first:
            scanner.end_batch()
        if feed != self._gesture and self._found and not self._net.marked:
            # Nothing is left to settle, and a face that has been turned would pass for the old one.
            scanner, paint = Scanner(), {}
        try:
            faces = scanner.add_photo(picture, name)
        except ScanError as error:
            _refuse_another_size(error, scanner)
            raise
        forget_replaced_paint(scanner)
        self._scanner = scanner
        self._keep("Add photos", paint, feed)
        return Sight.of(faces)

    def take_frame(self, frame: Frame, feed: str, first: bool) -> Sight:
        if first and self._net.candidates and feed != self._gesture:
            # The cube may have been turned since, in ways that one face does not show.
            self._scanner = Scanner(shape=self._scanner.shape)
            self._keep("Scan", {}, feed)
        scanner = self._scanner
        if first:
            scanner.start_video()
        before = _outcome(scanner)
        tracked = scanner.update(frame)
        _refuse_another_size(tracked.error, scanner)
        # A face in view is measured again in every frame, which seldom changes what is shown.
        if _outcome(scanner) != before:
            forget_replaced_paint(scanner)
            self._keep("Scan", self.value.paint, feed)
        advice = tracked.error.worded(BUTTONS) if tracked.error else self._advice(self._net)
        finished = self._scanner.is_finished and not (self._net.painted and self._net.problem)
        return Sight.of(tracked.faces)._replace(
            steadiness=tracked.steadiness, advice=advice, finished=finished
        )

    def _keep(self, name: str, paint: Paint, gesture: str | None = None) -> None:
        """Store the scanner as it now is. Paint goes with the picture that it was put on."""
        is_resized = self._scanner.shape.size != self.value.size
        paint = {} if is_resized else kept_paint(self._scanner, paint)
        if paint and (whole := mended(self._scanner, paint)):
            self._scanner, paint = whole, {}
        scanner = self._scanner
        is_blank = not scanner.observations and scanner.mirrored is None
        self._copy_of = ScanValue(
            saved=None if is_blank else json.loads(dump_scan(scanner)),
            first_batch_since_turn=scanner.first_batch_since_turn,
            strokes=tuple(paint.items()),
            size=scanner.shape.size,
        )
        self.edit(name, self._copy_of, gesture)

    def _advice(self, net: PaintedNet) -> str:
        if net.problem:
            return net.problem.worded(BUTTONS)
        if self._scanner.status.if_mirrored:
            return f"{IF_MIRRORED} {BUTTONS[Remedy.SAY_IF_MIRRORED]}"
        if len(net.candidates) > 1:
            return f"The faces fit together in {len(net.candidates)} ways."
        return "This is a real cube. Check it against yours."


def _refuse_another_size(error: ScanError | None, scanner: Scanner) -> None:
    """In the same words for every photo, so that the page says it once. It ends a video."""
    if error and error.code == "mixed-sizes":
        cause = f"This scan is of a {scanner.shape.name}, so a cube of another size was left out."
        raise ScanError(error.code, cause, hint='To scan that one, press "Start again".')


def _face_json(face: SeenFace, shape: Shape) -> Json:
    names = [colour.name for colour in face.colours]
    look = f"{names[shape.centres[0]]} centre" if shape.centres else ", ".join(names)
    return {"name": face.name, "look": look}


def _outcome(scanner: Scanner) -> object:
    status = scanner.status
    return status.faces, status.origins, status.code, status.scan and status.scan.candidates
