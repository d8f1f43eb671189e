"""Show a scan's faces in the terminal."""

from rich.text import Text

from cuberig.cli.terminal.drawing import draw_face
from cuberig.cli.terminal.output import Output
from cuberig.vision.estimate.result import ScanStatus

_FACE_WIDTH = 12


def draw_faces(findings: ScanStatus) -> Text:
    """The faces side by side, numbered, each as it was seen."""
    rows = [Text() for _ in range(4)]
    for number, face in enumerate(findings.faces):
        lines = [Text(f"   Face {number + 1}"), *draw_face(face.colours, face.doubtful).split()]
        for row, line in zip(rows, lines, strict=True):
            row.pad_right(_FACE_WIDTH * number - len(row))
            row.append(line)
    return Text("\n").join(rows)


def show_refused_faces(output: Output, findings: ScanStatus) -> None:
    if not findings.faces or findings.code == "mirrored":
        return
    output.note("", draw_faces(findings), "")
    output.note(
        *(f"Face {number} is {face.name}." for number, face in enumerate(findings.faces, 1))
    )
    if findings.code != "missing-faces":
        output.note("To correct a sticker, add --fix FACE:ROW,COLUMN=COLOUR, as in 3:1,2=red.")
