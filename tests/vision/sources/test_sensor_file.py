import json

import pytest

from cuberig.pipeline.scan_files import scan_from_text
from cuberig.solver.model.geometry import FACES
from tests.support import seeded_cube
from tests.vision.errors import raises

CUBE = seeded_cube(4)
RGB = [colour.rgb for colour in CUBE.colours]
BY_FACE = [RGB[n : n + 9] for n in range(0, 54, 9)]


def lines(form, header=""):
    return header + "\n".join(form.format(r=r, g=g, b=b, n=n) for n, (r, g, b) in enumerate(RGB, 1))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RGB),
        json.dumps(BY_FACE),
        json.dumps({"readings": RGB}),
        json.dumps([[value * 257 for value in rgb] for rgb in RGB]),
        json.dumps([[value / 255 for value in rgb] for rgb in RGB]),
        json.dumps({str(n): rgb for n, rgb in enumerate(RGB, 1)}, sort_keys=True),
        json.dumps(dict(zip("urfdlb", BY_FACE, strict=True)), sort_keys=True),
        json.dumps([{"blue": b, "green": g, "red": r, "clear": 9} for r, g, b in RGB]),
        json.dumps([[str(value) for value in rgb] for rgb in RGB]),
        "```json\n[ // from the sensor\n" + lines("[{r}, {g}, {b},],") + "\n]\n```\n",
        lines("{r},{g},{b}"),
        lines("({r}, {g}, {b})"),
        lines("{n}: {r} {g} {b}", "# from the sensor\n"),
        lines("#{r:02x}{g:02x}{b:02x}"),
        lines("{n},{b},{g},{r},900", "Sticker,B,G,R,Clear\n"),
        lines("{b},{g},{r}", "```csv\nRun 3,,\n,,\nblue,green,red\n-,-,-\n") + "\n```",
        lines("{r},0;{g},0;{b},5", "rot;grün;blau\n"),
        "\n".join(" ".join(str(value) for rgb in face for value in rgb) for face in BY_FACE),
    ],
    ids=lambda text: text[:24],
)
def test_readings_as_people_store_them(text):
    assert scan_from_text(text, "readings", FACES).cube == CUBE


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (json.dumps(RGB[:53]), "53 readings, not 54"),
        (json.dumps([[*rgb, 255] for rgb in RGB]), "a reading of 4 numbers"),
        (json.dumps([[-1, 0, 0], *RGB[1:]]), "negative"),
        (json.dumps([[float("nan"), 0, 0], *RGB[1:]]), "out of all range"),
        (json.dumps([None] * 54), "where a colour should be"),
        ('{"a": 1, "b": 2}', "neither sticker numbers"),
        ('{"1": [1, 2', "not valid JSON"),
        (lines("{r},{g},{b}") + "\n1,2,x", "Line 55"),
        ("", "0 readings"),
    ],
    ids=lambda text: text[:24],
)
def test_bad_readings_name_their_fault(text, problem):
    with raises("bad-readings", quoting=problem):
        scan_from_text(text, "readings")
