import re
from math import dist
from threading import Event

import pytest
from playwright.sync_api import expect

from cuberig.solver.model.cube import Cube
from cuberig.solver.model.moves import permutation
from cuberig.solver.parsing.notation import parse_moves
from cuberig.solver.parsing.state import read_goal
from tests.support import letters, scrambled, seeded_cube
from tests.web.pages import centres_on_screen, drawn_cube, press, type_moves, wait_until
from tests.web.runs import set_cube

pytestmark = pytest.mark.slow


@pytest.fixture
def page(site, visit):
    return visit(site.url, "Cube")


def shows(page, cube):
    wait_until(page, lambda: drawn_cube(page) == cube)


def faces_in_sight(page, scene):
    """Those whose centre a click would land on."""
    return set(
        page.locator(f"{scene} .sticker").evaluate_all(
            """all => all.filter(one => {
                if (one.dataset.number % 9 !== 4) return false;
                one.style.pointerEvents = "auto";
                const { x, y, width, height } = one.getBoundingClientRect();
                return document.elementsFromPoint(x + width / 2, y + height / 2).includes(one);
            }).map(one => one.parentElement.classList[1])"""
        )
    )


def test_a_2x2_is_chosen_turned_solved_and_undone(page):
    page.locator("#cube-goal select").select_option("checkerboard")
    page.locator("#cube-size").get_by_label("2x2").check()
    shows(page, Cube().corners)
    for key in ("r", "m", "Shift+U", "x"):
        page.keyboard.press(key)
    shows(page, scrambled("R U' x").corners)
    expect(page.locator("#cube-goal [value=checkerboard]")).to_be_disabled()
    expect(page.locator("#cube-goal select")).to_have_value("solved")
    press(page, "Solve")
    expect(page.locator("#solution-title")).to_have_text("2 turns")
    press(page, "Play")
    expect(page.locator("#caption-words")).to_have_text("Solved")
    assert (drawn_cube(page).is_solved, page.locator("#messages").inner_text()) == (True, "")
    for _ in range(7):
        page.keyboard.press("Control+z")
    shows(page, Cube())
    expect(page.locator("#cube-size").get_by_label("3x3")).to_be_checked()


def test_a_cube_that_is_replaced_ends_the_playing_with_no_error(site, page):
    set_cube(site, seeded_cube(1).corners)
    site.do("cube/solve")
    held = []
    page.route("**/cube/seek", lambda step: held.append(step))
    press(page, "Play")
    wait_until(page, lambda: held)
    site.do("cube/resize", size=3)
    held[0].continue_()
    # It waits for its turn behind the step.
    page.keyboard.press("r")
    shows(page, scrambled("R"))
    expect(page.locator("#messages")).to_be_empty()


def test_a_slow_answer_does_not_take_back_the_method(site, page):
    set_cube(site, cube := seeded_cube(1).corners)
    shows(page, cube)
    held = []
    page.route("**/cube/choose", lambda choice: held.append(choice))
    page.locator("#cube-goal select").select_option("cube-in-cube")
    page.locator("#solve-form").get_by_label("Layer by layer").check()
    for number in range(3):
        wait_until(page, lambda number=number: len(held) > number)
        if number == 1:
            press(page, "Solve")
        held[number].continue_()
    expect(page.locator("#solution")).to_be_visible()
    assert site.view("cube")["method"] == "layered"


@pytest.mark.sharp
def test_a_narrow_phone_keeps_a_moves_name_whole_and_solve_uncovered(site, visit):
    set_cube(site, scrambled("U2").corners)
    site.do("cube/solve")
    page = visit(site.url, "Cube", width=340)
    expect(page.locator("#caption-move")).to_have_text("U2")
    name = page.locator("#caption-move").bounding_box()
    assert name["height"] < 1.5 * name["width"]
    assert page.get_by_role("group", name="Method").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_keys_turn_and_undo_takes_back_turns_and_scrambles(page):
    for key in ("r", "Shift+U", "m", "x"):
        page.keyboard.press(key)
    shows(page, scrambled("R U' M x"))
    press(page, "Scramble")
    wait_until(page, lambda: drawn_cube(page) != scrambled("R U' M x"))
    page.reload()
    press(page, "Undo")
    page.keyboard.press("Control+z")
    shows(page, scrambled("R U' M"))
    press(page, "Top layer to the left")
    shows(page, scrambled("R U' M U"))
    page.keyboard.press("Control+z")
    shows(page, scrambled("R U' M"))


@pytest.mark.parametrize("moves", ["R U' F2", "D L' B", "M E' S x y' z Rw"])
@pytest.mark.sharp
def test_the_animation_carries_each_sticker_to_where_the_model_puts_it(page, moves):
    page.emulate_media(reduced_motion="no-preference")
    at_rest = centres_on_screen(page)
    for move in parse_moves(moves):
        page.evaluate(
            """async move => {
                const { act } = await import("./common/state.js");
                await act("cube/turn", { moves: move });
                for (const animation of document.getAnimations()) {
                    animation.pause();
                    animation.currentTime = animation.effect.getTiming().duration - 0.001;
                }
            }""",
            str(move),
        )
        table = permutation([move])
        assert all(dist(at, at_rest[table[n]]) < 1 for n, at in centres_on_screen(page).items())


@pytest.mark.sharp
def test_a_drag_and_the_arrow_keys_look_round_the_cube(page):
    front = centres_on_screen(page)[22]
    page.mouse.move(*front)
    page.mouse.down()
    page.mouse.move(front[0] + 80, front[1], steps=3)
    page.mouse.up()
    dragged = centres_on_screen(page)[22]
    assert dragged[0] > front[0] + 40
    page.keyboard.press("ArrowUp")
    assert centres_on_screen(page)[22][1] < dragged[1] - 20


def test_a_solution_is_stepped_scrubbed_and_paused(page):
    type_moves(page, "R U F' L2 D B")
    press(page, "Solve")
    expect(page.locator("#solution-title")).to_have_text("6 turns")
    expect(page.locator("#caption-words")).to_have_text(
        "Turn the back face so that its top goes right"
    )
    expect(page.locator("#caption-hold")).to_contain_text("white centre on top and the green")
    press(page, "Step forward")
    shows(page, scrambled("R U F' L2 D"))
    page.get_by_label("Position in the solution").fill("4")
    shows(page, scrambled("R U"))
    press(page, "Step back")
    shows(page, scrambled("R U F'"))

    page.get_by_label("Position in the solution").fill("0")
    page.get_by_label("Speed").select_option("Slow")
    shows(page, scrambled("R U F' L2 D B"))
    press(page, "Play")
    expect(page.locator("#position")).not_to_have_text("0 / 6")
    press(page, "Pause")
    wait_until(page, lambda: page.evaluate("document.getAnimations().length") == 0)
    assert 0 < int(page.get_by_label("Position in the solution").input_value()) < 6


@pytest.mark.sharp
def test_the_lesson_has_seven_chapters_and_marks_the_piece_that_it_names(page):
    page.get_by_text("Type moves or stickers").click()
    page.get_by_label("Moves or stickers").fill(letters(seeded_cube(2)))
    press(page, "Use as stickers")
    shows(page, seeded_cube(2))
    page.get_by_role("radio", name="Layer by layer").check()
    press(page, "Solve")
    expect(page.locator("#chapters li")).to_have_count(7)
    page.get_by_role("button", name="Middle edges").click()
    expect(page.locator("#chapters [aria-current]")).to_contain_text("Middle edges")
    expect(page.locator("#caption")).to_contain_text("centre on top and")
    assert not re.search(r"\(\d, ", page.locator("#cube-view").inner_text())
    marked = page.locator("#cube-scene .marked").evaluate_all("a => a.map(s => +s.dataset.number)")
    named = page.locator("#step-pieces").inner_text().split()[1].split("-")
    assert sorted(drawn_cube(page).colours[n].name for n in marked) == sorted(named)
    assert drawn_cube(page, "#far-side") == drawn_cube(page)
    expect(page.locator("#far-side .marked")).to_have_count(len(marked))
    assert faces_in_sight(page, "#cube-scene") == set("URF")
    assert faces_in_sight(page, "#far-side") == set("DLB")
    page.get_by_label("Position in the solution").press("End")
    wait_until(page, lambda: drawn_cube(page).is_solved)


@pytest.fixture
def midway(site, page):
    """At the seventh move of a lesson."""
    set_cube(site, seeded_cube(2))
    page.get_by_role("radio", name="Layer by layer").check()
    press(page, "Solve")
    page.get_by_role("button", name="Step forward").click(click_count=7)
    expect(page.locator("#position")).to_contain_text("7 /")
    cube = site.workspace.cube.value.solution.cubes[7]
    shows(page, cube)
    return cube


@pytest.mark.sharp
def test_the_place_in_a_solution_is_the_same_everywhere_and_solve_goes_on_from_it(
    site, page, visit, midway
):
    page.reload()
    phone = visit(site.url, "Cube", width=375)
    for each in (page, phone):
        expect(each.locator("#position")).to_contain_text("7 /")
        assert drawn_cube(each) == midway
    phone.evaluate("scrollTo(0, document.body.scrollHeight)")
    for part in ("#caption-words", "#step-forward"):
        expect(phone.locator(part)).to_be_in_viewport(ratio=1)
    press(page, "Solve")
    expect(phone.locator("#position")).to_contain_text(re.compile("^0 /"))
    assert drawn_cube(page) == drawn_cube(phone) == midway


def test_a_stray_key_a_refused_entry_or_a_scramble_loses_no_solution(page, midway):
    def is_back():
        shows(page, midway)
        expect(page.locator("#position")).to_contain_text("7 /")
        expect(page.locator("#caption")).to_be_visible()

    page.keyboard.press("s")
    expect(page.locator("#caption")).to_be_hidden()
    press(page, "Back to the solution")
    is_back()
    page.get_by_text("Type moves or stickers").click()
    page.get_by_label("Moves or stickers").fill("R Q")
    for control, words in (("Make these moves", "Q"), ("Solve", "is not used yet")):
        press(page, control)
        expect(page.get_by_role("alert")).to_contain_text(words)
        is_back()
    press(page, "Scramble")
    expect(page.locator("#solution")).to_be_hidden()
    press(page, "Undo")
    is_back()


@pytest.mark.usefixtures("first_answer")
def test_a_pattern_or_a_typed_goal_is_reached(page):
    goal = page.get_by_role("combobox", name="Goal")
    goal.select_option("One that I type")
    typed = page.get_by_role("textbox", name="Its moves from solved")
    typed.fill("checkers")
    press(page, "Solve")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'checkerboard'?")
    expect(page.locator("#solution")).to_be_hidden()
    for choose, text in ((typed.fill, "R U"), (goal.select_option, "six-spots")):
        choose(text)
        press(page, "Solve")
        expect(page.locator("#position")).to_have_text(re.compile("^0 /"))
        page.get_by_label("Position in the solution").press("End")
        shows(page, read_goal(text))


def test_an_impossible_cube_is_explained_and_changes_nothing(page):
    page.get_by_text("Type moves or stickers").click()
    page.get_by_label("Moves or stickers").fill("R" + letters(Cube())[1:])
    press(page, "Use as stickers")
    expect(page.get_by_role("alert")).to_contain_text("This cube cannot be solved")
    assert drawn_cube(page) == Cube()


def test_letters_can_be_shown_on_the_stickers(page):
    def letter():
        top = page.locator("#cube-scene [data-number='4']")
        return top.evaluate("sticker => getComputedStyle(sticker, '::after').content")

    assert letter() == "none"
    page.get_by_label("Letters").check()
    page.reload()
    assert letter() == '"W"'


def test_long_work_shows_its_progress_and_cancel_ends_it_on_the_server(page, monkeypatch):
    ended = Event()

    def endless(_request, listener):
        try:
            while not ended.wait(0.05):
                listener.progress("Building tables", 1, 4)
        finally:
            ended.set()

    monkeypatch.setattr("cuberig.web.workspace.cube.solve", endless)
    press(page, "Solve")
    expect(page.locator("#solve-progress")).to_contain_text("Building tables")
    expect(page.locator("#solve-progress progress")).to_have_js_property("value", 0.25)
    press(page, "Cancel")
    assert ended.wait(20)
    expect(page.locator("#solve-progress")).to_be_hidden()
