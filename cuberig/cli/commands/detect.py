"""`cuberig detect`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from cuberig.cli import options
from cuberig.cli.terminal.drawing import draw_face
from cuberig.cli.terminal.output import Output, reporting
from cuberig.common.errors import CuberigError
from cuberig.solver.model.colours import letters_of


def detect(
    images: Annotated[list[Path], Argument(metavar="IMAGE", help="Pictures, or folders.")],
    as_json: options.Json = False,
) -> None:
    """Show the faces in each picture. Colours are a guess: only a whole scan can check them.

    Example: cuberig detect front.jpg
    """
    from cuberig.vision.sources.images import picture_paths

    with reporting(as_json) as output:
        for image in images:
            try:
                paths = picture_paths([image])
            except CuberigError as error:
                output.fail(error, fields={"source": str(image), "faces": []})
                continue
            for path in paths:
                _detect_in(output, path)


def _detect_in(output: Output, path: Path) -> None:
    from cuberig.vision.colour.prior import classify_faces
    from cuberig.vision.detect.detector import find_faces
    from cuberig.vision.sources.images import load_picture

    try:
        picture, scale = load_picture(path)
    except CuberigError as error:
        output.fail(error, fields={"source": str(path), "faces": []})
        return
    try:
        faces = find_faces(picture, str(path))
    except CuberigError as absence:
        output.record(source=str(path), faces=[], reason=absence.message)
        output.say(absence.message)
        return
    patterns = classify_faces([face.samples for face in faces])
    fields = [
        {
            "colors": letters_of(colours),
            "corners": ((face.corners + 0.5) * scale - 0.5).round(1).tolist(),
        }
        for face, colours in zip(faces, patterns, strict=True)
    ]
    output.record(source=str(path), faces=fields)
    output.say(str(path))
    for colours in patterns:
        output.say(draw_face(colours), "")
