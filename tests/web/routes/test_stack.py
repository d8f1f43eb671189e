import numpy as np

from cuberig.solver.model.colours import ORANGE, RED
from cuberig.web.routes.stack import StackScan, ToBegin, ToRepaint
from tests.vision.stack.support import samples_of


def test_a_scan_with_a_face_in_doubt_cannot_be_used_until_it_is_painted():
    scan = StackScan()
    scan.begin(ToBegin(scan="1", cubes=2))
    between = tuple(np.mean([RED.rgb, ORANGE.rgb], axis=0).astype(int))
    for sample in (*samples_of(["red"] * 6 + ["orange"] * 5), between):
        scan.scanner.add(sample)
    assert (scan.json()["usable"], scan.json()["doubtful"]) == (False, (11,))
    scan.repaint(ToRepaint(scan="1", face=11, colour="red"))
    assert scan.json()["usable"]
    assert scan.json()["puzzle"]["cubes"][1] == ("orange",) * 5 + ("red",)


def test_what_a_scan_cannot_take_is_refused_in_words(site):
    for name, values in (
        ("begin", {"cubes": 0}),
        ("begin", {"cubes": 10**9}),
        ("repaint", {"face": 24, "colour": "red"}),
        ("repaint", {"face": 0, "colour": "<b>"}),
    ):
        assert site.call(f"stack-scan/{name}", scan="1", **values).status == 400
    assert site.call("stack-scan/take-back", scan="1").result["wanted"] == 0


def test_cubes_that_are_no_puzzle_are_refused_in_words(site):
    for cubes in ([], [["red"]], [list("ABCDEF")]):
        assert site.call("stack/solve", cubes=cubes).error["code"] != "bug"
