import json

import numpy as np
import pytest

from cuberig.pipeline.scan_files import scan_from_text
from cuberig.solver.model.geometry import FACES
from tests.support import seeded_cube
from tests.vision.errors import raises

CUBE = seeded_cube(4)
RGB = [colour.rgb for colour in CUBE.colours]
BY_FACE = [RGB[n : n + 9] for n in range(0, 54, 9)]


def lines(form, header=""):
    return header + "\n".join(
        form.format(r=r, g=g, b=b, n=n + 1, c=r + g + b, face=FACES[n // 9].word, cell=n % 9 + 1)
        for n, (r, g, b) in enumerate(RGB)
    )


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
        lines("{face} {cell},{r},{g},{b}", "Sticker,Red,Green,Blue\n"),
        lines("{face} {cell},{r},{g},{b}"),
        lines("{face} {cell}: {r} {g} {b}"),
        lines("{face} {cell} {b} {g} {r}", "Sticker Blue Green Red\n"),
        lines('"{face}, {cell}",{r},{g},{b}', "Sticker,Red,Green,Blue\n"),
        lines("{n},{r},{g},{b},{c}", "Sticker no,Red,Green,Blue,Clear\n"),
        lines("{n} {r} {g} {b}", "Sticker no Red Green Blue\n"),
        lines("{n},{b},{g},{r}", "B,G,R\n"),
        lines("{b},{g},{r},{c}", "B,G,R\n"),
        lines("{b},{g},{r}", "raw_b,raw_g,raw_r\n"),
        lines("{b}\t{r}\t{g}", "avgBlue (0 - 255)\tavgRed (0 - 255)\tavgGreen (0 - 255)\n"),
        lines("{b};{g};{r}", "Blau;Grün;Rot\n"),
        lines("{b} {g} {r}", "# b g r\n"),
        lines("{r},{g},{b},1,2,3", "r,g,b,r_std,g_std,b_std\n"),
        lines('{n},"({b}, {g}, {r})"', "sticker,BGR\n"),
        lines("12:03:{n:02},{r},{g},{b}", "Time,Red,Green,Blue\n"),
        lines("12:03:{n:02},{r},{g},{b}"),
        lines("12:03:{n:02}.125 -> {r}, {g}, {b}"),
        lines("{face}\n{r},{g},{b}"),
        "R,G,B\n" + "\n".join(",".join(f'"{value * 8:,}"' for value in rgb) for rgb in RGB),
        "\n".join(
            [",".join(f"{channel}{n}" for n in range(9) for channel in "BGR")]
            + [",".join(str(value) for rgb in face for value in rgb[::-1]) for face in BY_FACE]
        ),
        "\n".join(f"{c.name}: {c.rgb[0]}, {c.rgb[1]}, {c.rgb[2]}" for c in CUBE.colours),
        lines("R: {r} G: {g} B: {b}", "Found sensor\n"),
        lines("12:03:{n:02}.125 -> Lux: 31 - B={b}, G={g}, R={r} - C: {c}"),
        lines("Red {r}\nGreen {g}\nBlue {b}\n"),
        lines("{r},{g},{b}", "# green front, red right, blue back\n"),
        lines("{r} {g} {b}", "# white green red blue orange yellow\n# converted from BGR\n"),
        lines("{b},{g},{r}", "B G R\n"),
        lines("{b} {g} {r}", "B,V,R\n"),
        lines("{b},{g},{r}", "rawb,rawg,rawr\n"),
        lines("{b},{g},{r}", "Blu,Grn,Red\n"),
        lines("{face},1,{cell},{b},{g},{r}", "face,r,c,blue,green,red\n"),
        lines("Sticker {n} BGR: [{b} {g} {r}]"),
        "\n".join(":".join(f"{value // 3:02}" for value in rgb) for rgb in RGB),
        lines("{r},{g},{b}").replace("2", "\uff12"),
        lines("GRB: {g} {r} {b}"),
        lines("{r},{g},{b},1,2,3", "R,G,B,H,S,V\n"),
        lines("{b},{g},{r}", "BLUEVAL,GREENVAL,REDVAL\n"),
        lines("{n},{b} {g} {r}", "sticker,(B G R)\n"),
        lines("#{n},{r},{g},{b}", "No.,R,G,B\n"),
        lines("Face B sticker {cell}: R={r} G={g} B={b}"),
        lines('{{"b": {b}, "g": {g}, "r": {r}}}'),
        lines("B{cell} R: {r} G: {g} B: {b}", "Calibration R: 250 G: 250 B: 250\n"),
        lines("Blau value: {b} Grün value: {g} Rot value: {r}"),
        lines("R{r} G{g} B{b}"),
        lines("{{'b': {b}, 'g': {g}, 'r': {r}}}"),
        "colors_bgr = " + repr([rgb[::-1] for rgb in RGB]),
        repr([(f"U{n}", rgb) for n, rgb in enumerate(RGB)]),
        json.dumps([{"bgr": rgb[::-1], "rgb": rgb} for rgb in RGB]),
        json.dumps({c.name: face for c, face in zip(CUBE.scheme, BY_FACE, strict=True)}),
        json.dumps({f.word: face for f, face in zip(FACES, BY_FACE, strict=True)}, sort_keys=True),
        repr(dict(enumerate(RGB, 1))),
        "readings = " + repr(dict(zip("URFDLB", BY_FACE, strict=True))),
        repr(np.array(BY_FACE, np.uint8)),
        repr([tuple(map(np.float64, rgb)) for rgb in RGB]),
        "{\n" + lines("{{{r}, {g}, {b}}},") + "\n};",
        json.dumps({"bgr": [rgb[::-1] for rgb in RGB]}),
        json.dumps([{"sticker": n, "rgb": rgb} for n, rgb in enumerate(RGB)]),
        json.dumps({f"raw_{c}": [rgb["rgb".index(c)] for rgb in RGB] for c in "bgr"}),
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
        ("[" * 600 + "]" * 600, "nested"),
        ('{"a":' * 600 + "1" + "}" * 600, "nested"),
        (lines("{b},{g},{r}", "blue,middle,red\n"), "not red, green and blue"),
        (lines("{r},{g},{b},{c}"), "4 numbers"),
        (lines("{r},5,{g},0,{b},0", "R,G,B\n"), "6 numbers"),
        (lines("{r},{g},{b}", "H,S,V\n"), "not red, green and blue"),
        (lines("{r},{g},{b},1,2,3", "raw_r,raw_g,raw_b,sd_r,sd_g,sd_b\n"), "several columns"),
        (lines("{n},{r},,{b},{c}", "n,R,G,B,C\n"), "Line 2"),
        (lines("R: {r} G: {g} B: {b}")[7:], "53 red, 54 green"),
    ],
    ids=lambda text: text[:24],
)
def test_bad_readings_name_their_fault(text, problem):
    with raises("bad-readings", quoting=problem):
        scan_from_text(text, "readings")
