import pytest

from cuberig.solver.model.colours import BLACK, BLUE, RED, WESTERN_SCHEME
from cuberig.solver.model.geometry import TWO, Face
from cuberig.vision.painting import forget_replaced_paint, kept_paint, mended, painted_net, places
from cuberig.vision.scanner import Scanner
from tests.support import rgb_of, seeded_cube, views_of

CUBE = seeded_cube(3)


def scanner_of(rgb, faces=slice(None), **options):
    scanner = Scanner(**options)
    scanner.add(views_of(rgb, jumble=False)[faces])
    return scanner


def paint_on(scanner, colours):
    return {places(scanner)[sticker]: colour for sticker, colour in colours.items()}


def other_than(colour):
    return RED if colour == BLUE else BLUE


def test_one_wrong_stroke_on_a_read_cube_is_the_only_change_and_the_only_mark():
    scanner = Scanner(observations=views_of(rgb_of(CUBE)))
    for sticker, true in enumerate(CUBE.colours):
        for colour in set(WESTERN_SCHEME) - {true} if sticker % 9 == 5 else [other_than(true)]:
            paint = paint_on(scanner, {sticker: colour})
            net = painted_net(scanner, paint)
            assert net.colours == (*CUBE.colours[:sticker], colour, *CUBE.colours[sticker + 1 :])
            assert (net.marked, net.candidates, mended(scanner, paint)) == ((sticker,), (), None)


def test_an_empty_net_is_a_cube_only_once_it_is_whole_and_real():
    scanner, colours = Scanner(), {n: c for n, c in enumerate(CUBE.colours) if n % 9 != 4}
    assert painted_net(scanner, paint_on(scanner, colours)).candidates == (CUBE,)
    wrong = painted_net(scanner, paint_on(scanner, colours | {7: other_than(colours[7])}))
    assert (wrong.candidates, 7 in wrong.marked) == ((), True)
    del colours[7]
    assert "leaves 1 sticker." in painted_net(scanner, paint_on(scanner, colours)).problem.message


def test_a_misread_sticker_is_mended_only_by_its_true_colour_and_is_read_afresh_if_shown_again():
    rgb = rgb_of(CUBE)
    rgb[20] = other_than(CUBE.colours[20]).rgb
    scanner = scanner_of(rgb)
    before = painted_net(scanner, {})
    assert 20 in before.marked
    stray = paint_on(scanner, {0: other_than(CUBE.colours[0])})
    assert mended(scanner, stray) is None
    net = painted_net(scanner, stray)
    assert (net.colours[1:], net.marked) == (before.colours[1:], before.marked)

    scanner = mended(scanner, paint_on(scanner, {20: CUBE.colours[20]}))
    assert scanner.cube == CUBE
    again = views_of(rgb_of(CUBE), seed=1, jumble=False)[2]
    scanner.add([type(again)("again", again.samples)])
    forget_replaced_paint(scanner)
    assert (scanner.cube, any(obs.overrides for obs in scanner.observations)) == (CUBE, False)


def test_a_seventh_colour_mends_nothing():
    scanner = scanner_of(rgb_of(CUBE), slice(1))
    colours = dict(list(enumerate(CUBE.colours))[9:]) | {9: BLACK}
    assert mended(scanner, paint_on(scanner, colours)) is None


@pytest.mark.parametrize("seen", [1, 3, 5])
@pytest.mark.parametrize("mirrored", [None, True])
def test_faces_that_were_not_seen_can_be_painted(seen, mirrored):
    scanner = scanner_of(rgb_of(CUBE), slice(seen), mirrored=mirrored)
    if mirrored:
        scanner.observations = tuple(obs.mirrored() for obs in scanner.observations)
    paint = paint_on(scanner, dict(list(enumerate(CUBE.colours))[9 * seen :]))
    assert mended(scanner, paint).cube == CUBE
    del paint[places(scanner)[Face.B.stickers[0]]]
    assert mended(scanner, paint) is None


def test_a_2x2s_paint_makes_way_for_a_picture():
    cube, scanner = seeded_cube(3, TWO), Scanner(shape=TWO)
    paint = paint_on(scanner, dict(enumerate(cube.colours[:20])))
    scanner.add(views_of(rgb_of(cube), jumble=False)[5:])
    net = painted_net(scanner, kept_paint(scanner, paint))
    assert net.colours == (*cube.colours[20:], *cube.colours[4:20], *cube.colours[:4])
