import io
import re

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from cuberig.solver.model.colours import BLUE, RED, WESTERN_SCHEME
from cuberig.solver.model.geometry import Face
from cuberig.solver.parsing.notation import parse_moves
from tests.cli.test_scan_live import filmed
from tests.support import face_pictures, jumbled, save_pictures, scrambled, seeded_cube
from tests.web.cameras import jpeg, slowing_film, streaming
from tests.web.pages import (
    colours_of,
    drawn_cube,
    pixels_of_stickers,
    press,
    tab_to,
    tell_apart,
    wait_until,
    watch_stream,
)

pytestmark = pytest.mark.slow

CUBE = seeded_cube(3)
FRAMES_PER_FACE = 12


def give_photos(page, pictures, folder):
    files = sorted(save_pictures(pictures, folder / "photos").iterdir())
    with page.expect_file_chooser() as chooser:
        press(page, "Photos")
    chooser.value.set_files(files)
    expect(page.locator("#scan-faces li")).to_have_count(len(files))
    expect(page.locator("#scan-view .progress")).to_be_hidden()


def net_of(page):
    return colours_of(page.locator("#scan-net .sticker"))


def film_of(cube):
    """Each face held still for a moment, as JPEG files of one size, like a camera's."""
    faces = map(jpeg, face_pictures(cube.colours))
    return [face for face in faces for _ in range(FRAMES_PER_FACE)]


def has_grid(page):
    """Whether the viewfinder has the green of a face that was captured."""
    shown = Image.open(io.BytesIO(page.locator("#scan-view canvas").screenshot())).convert("RGB")
    return (np.abs(np.asarray(shown, int) - (0x3D, 0xDC, 0x84)).sum(axis=2) < 12).sum() > 500


@pytest.mark.sharp
def test_photos_in_one_sticker_fixed_solved_and_played_to_the_end(site, visit, tmp_path):
    misread, true = list(CUBE.colours), CUBE.colours[20]
    misread[20] = RED if true == BLUE else BLUE
    page = visit(site.url)
    give_photos(page, jumbled(face_pictures(misread)), tmp_path)
    assert net_of(page) == tuple(misread)
    assert has_grid(page)
    expect(page.get_by_role("button", name="Use this cube")).to_be_hidden()

    page.get_by_role("radio", name=true.name).check()
    page.get_by_role("button", name="front face, row 1, column 3").and_(
        page.locator(".doubtful")
    ).click()
    press(page, "Use this cube")
    expect(page.locator("#cube-view")).to_be_visible()
    in_sight = [*Face.U.stickers, *Face.R.stickers, *Face.F.stickers]
    wait_until(page, lambda: drawn_cube(page) == CUBE)
    assert pixels_of_stickers(page, in_sight) == CUBE.colours[:27]

    press(page, "Solve")
    page.get_by_label("Speed").select_option("Fast")
    press(page, "Play")
    expect(page.locator("#caption-words")).to_have_text("Solved")
    assert drawn_cube(page).is_solved
    assert pixels_of_stickers(page, in_sight) == scrambled("").colours[:27]


@pytest.mark.sharp
def test_a_scan_through_the_browsers_camera(site, visit, launch, tmp_path):
    film = tmp_path / "cube.y4m"
    film.write_bytes(slowing_film(face_pictures(CUBE.colours)))
    flags = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    page = visit(site.url, using=launch(*flags, "--use-fake-ui-for-media-stream"))
    press(page, "Start camera")
    expect(page.locator("#scan-title")).to_have_text(re.compile("[1-5] of 6 faces"))
    expect(page.get_by_role("button", name="Use this cube")).to_be_visible(timeout=90_000)
    expect(page.get_by_role("button", name="Start camera")).to_be_visible()
    assert net_of(page) == CUBE.colours
    assert has_grid(page)


def test_a_browser_with_no_camera_is_told_what_to_do(site, visit):
    page = visit(site.url)
    press(page, "Start camera")
    expect(page.get_by_role("alert")).to_contain_text("browser")
    expect(page.get_by_role("button", name="Start camera")).to_be_visible()


def test_a_stream_is_scanned_and_is_let_go_when_the_user_stops_it(site, visit):
    page = visit(site.url)
    with streaming(film_of(CUBE)) as (url, hung_up):
        watch_stream(page, url)
        expect(page.locator("#scan-faces li")).not_to_have_count(0)
        press(page, "Stop camera")
        assert hung_up.wait(20)
        press(page, "Start camera")
        expect(page.get_by_role("button", name="Use this cube")).to_be_visible(timeout=90_000)
    assert net_of(page) == CUBE.colours


def test_an_ambiguous_scan_asks_about_one_sticker_at_a_time(site, visit, tmp_path):
    cube = scrambled("R U' R U R U R U' R' U' R2")
    page = visit(site.url)
    give_photos(page, face_pictures(cube.colours), tmp_path)
    expect(page.locator("#scan-title")).to_have_text("Which is your cube?")
    press(page, "Another colour")
    expect(page.locator("#scan-which")).to_contain_text("None of the cubes")
    press(page, "Undo")
    expect(page.locator("#scan-which")).to_contain_text("Hold the cube")
    assert 0 < tell_apart(page, "#scan-which", cube) <= 4
    press(page, "Use this cube")
    wait_until(page, lambda: drawn_cube(page) == cube)


def test_a_cube_is_painted_with_no_camera(site, visit):
    page = visit(site.url, width=375)
    for colour in WESTERN_SCHEME:
        page.get_by_role("radio", name=colour.name).check()
        for number in (n for n, each in enumerate(CUBE.colours) if each == colour and n % 9 != 4):
            page.locator("#scan-net .sticker").nth(number).click()
    press(page, "Use this cube")
    wait_until(page, lambda: drawn_cube(page) == CUBE)


def test_wrong_paint_is_all_that_changes_and_goes_with_undo_or_a_new_photo(site, visit, tmp_path):
    page, pictures = visit(site.url), face_pictures(CUBE.colours)
    give_photos(page, jumbled(pictures), tmp_path)
    wrong = RED if CUBE.colours[14] == BLUE else BLUE
    again = {"name": "again.jpg", "mimeType": "image/jpeg", "buffer": jpeg(pictures[1])}
    page.get_by_role("radio", name=wrong.name).check()
    for mend in (
        lambda: press(page, "Undo"),
        lambda: page.locator("#scan-view [type=file]").set_input_files(again),
    ):
        page.get_by_role("button", name="right face, row 2, column 3").click()
        expect(page.locator("#scan-net .doubtful")).to_have_accessible_name(
            re.compile("^right face, row 2, column 3")
        )
        assert net_of(page) == (*CUBE.colours[:14], wrong, *CUBE.colours[15:])
        expect(page.locator("#use-scan")).to_be_hidden()
        mend()
        expect(page.locator("#use-scan")).to_be_visible()
        assert net_of(page) == CUBE.colours


def test_a_camera_on_a_finished_scan_begins_another_and_stop_ends_it(site, visit, tmp_path):
    page, other = visit(site.url), visit(site.url, "Stack")
    give_photos(page, face_pictures(CUBE.colours), tmp_path)
    with streaming(film_of(CUBE.apply(parse_moves("R")))[:1]) as (url, hung_up):
        watch_stream(page, url)
        expect(page.locator("#scan-title")).to_have_text("1 of 6 faces")
        press(other, "Stop")
        expect(page.get_by_role("button", name="Start camera")).to_be_visible()
        assert hung_up.wait(20)
    press(page, "Undo")
    wait_until(page, lambda: net_of(page) == CUBE.colours)


def test_photos_wait_their_turn_and_a_double_click_forgets_one_face(site, visit, tmp_path):
    page, held = visit(site.url), []
    files = sorted(save_pictures(face_pictures(CUBE.colours), tmp_path / "photos").iterdir())
    page.route("**/scan/photo?*", lambda route: held.append(route), times=1)
    for batch in (files[:3], files[3:]):
        page.locator("#scan-view [type=file]").set_input_files(batch)
    wait_until(page, lambda: held)
    held[0].continue_()
    expect(page.locator("#scan-title")).to_have_text("Your cube")
    page.get_by_text("Faces seen").click()
    page.get_by_role("button", name="Forget").first.dblclick(delay=700)
    expect(page.locator("#scan-title")).to_have_text("5 of 6 faces")
    press(page, "Undo")
    expect(page.locator("#scan-title")).to_have_text("Your cube")


def test_a_video_is_read_and_a_broken_one_is_named(site, visit, tmp_path):
    page, path = visit(site.url), tmp_path / "my cube.avi"
    path.write_bytes(b"not a video")
    page.locator("#scan-view [type=file]").set_input_files(path)
    expect(page.get_by_role("alert")).to_contain_text("my cube.avi is damaged")
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 15, (480, 360))
    for frame in filmed(CUBE):
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    page.locator("#scan-view [type=file]").set_input_files(path)
    expect(page.locator("#use-scan")).to_be_visible()
    assert net_of(page) == CUBE.colours


def test_photos_chosen_together_must_agree_and_later_ones_replace_them(site, visit, tmp_path):
    page, six = visit(site.url), face_pictures(CUBE.colours)
    stale = face_pictures(CUBE.apply(parse_moves("R")).colours, seed=1)[0]
    files = sorted(save_pictures([stale, *six], tmp_path / "photos").iterdir())
    chooser = page.locator("#scan-view [type=file]")
    with page.expect_response(re.compile(r"name=7\.jpg")):
        chooser.set_input_files(files)
    expect(page.locator("#scan-view .progress")).to_be_hidden()
    expect(page.locator("#scan-advice")).to_contain_text("1.jpg")
    chooser.set_input_files(files[1:])
    expect(page.locator("#scan-title")).to_have_text("Your cube")
    assert net_of(page) == CUBE.colours


def test_mirrored_photos_raise_a_question_and_a_reload_loses_nothing(site, visit, tmp_path):
    page = visit(site.url)
    give_photos(page, [p[:, ::-1].copy() for p in face_pictures(CUBE.colours)], tmp_path)
    page.reload()
    expect(page.locator("#scan-advice")).to_contain_text('Press "It mirrors"')
    press(page, "It mirrors")
    expect(page.locator("#scan-title")).to_have_text("Your cube")
    assert net_of(page) == CUBE.colours
    press(page, "It does not")
    expect(page.get_by_role("button", name="It does not")).to_have_attribute("aria-pressed", "true")
    assert net_of(page) != CUBE.colours
    press(page, "Start again")
    expect(page.locator("#scan-title")).to_have_text("0 of 6 faces")


def test_a_cube_that_may_be_mirrored_is_not_handed_on_until_that_is_settled(site, visit, tmp_path):
    page, cube = visit(site.url), scrambled("D' F2 R")
    give_photos(page, [p[:, ::-1].copy() for p in face_pictures(cube.colours)], tmp_path)
    expect(page.locator("#scan-advice")).to_contain_text("only if the pictures are not mirrored")
    expect(page.locator("#use-scan")).to_be_hidden()
    press(page, "It mirrors")
    expect(page.locator("#use-scan")).to_be_visible()
    assert net_of(page) == cube.colours


def test_a_dropped_photo_is_read(site, visit):
    page = visit(site.url)
    expect(page.locator("#scan-view")).to_be_visible()
    dropped = page.evaluate_handle(
        """bytes => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([new Uint8Array(bytes)], "face.jpg"));
            return dropped;
        }""",
        list(film_of(CUBE)[0]),
    )
    page.dispatch_event("#scan-stage", "drop", {"dataTransfer": dropped})
    expect(page.locator("#scan-title")).to_have_text("1 of 6 faces")


def test_the_keyboard_alone_fixes_a_sticker_and_plays_the_solution(site, visit, tmp_path):
    cube = scrambled("R U F' L2 D B")
    misread, true = list(cube.colours), cube.colours[1]
    misread[1] = RED if true == BLUE else BLUE
    page = visit(site.url)
    give_photos(page, face_pictures(misread), tmp_path)
    tab_to(page, page.get_by_role("radio", name="white"))
    for _ in range(WESTERN_SCHEME.index(true)):
        page.keyboard.press("ArrowRight")
    for key in ("Shift+Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    for button in ("Use this cube", "Solve"):
        tab_to(page, page.get_by_role("button", name=button, exact=True))
        page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Step forward")).to_be_focused()
    assert drawn_cube(page) == cube
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Space")
    expect(page.locator("#caption-words")).to_have_text("Solved")
