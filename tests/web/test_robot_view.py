import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from cuberig.pipeline.record import stored_runs
from cuberig.solver.model.cube import Cube
from cuberig.solver.parsing.state import read_goal
from cuberig.web.jobs.runs import UNWATCHED_SECONDS
from tests.robot.controllers.sketch.stand_ins import Marlin, on_a_pty
from tests.support import scrambled, seeded_cube
from tests.web.boards import PORT, LastingBoard
from tests.web.pages import (
    answer,
    drawn_cube,
    go_to,
    is_grey,
    press,
    tab_to,
    tell_apart,
    type_moves,
    wait_until,
)
from tests.web.runs import ended, set_cube, start
from tests.web.sites import Site

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("first_answer")]

SCRAMBLE = "R U F' L2 D B"


def choose(page, **choices):
    for name, value in choices.items():
        page.get_by_role("combobox", name=name, exact=True).select_option(value)


def plan_and_start(page):
    press(page, "Plan the run")
    expect(page.locator("#robot-caption")).to_contain_text(re.compile("press Start", re.I))
    press(page, "Start")


def start_run(page, port="Simulator, sped up", scramble=SCRAMBLE, rig="cubotino"):
    type_moves(page, scramble)
    go_to(page, "Robot")
    choose(page, Rig=rig, Port=port)
    plan_and_start(page)


def load(page, board):
    expect(page.locator("#question-text")).to_contain_text("centre on top")
    board.load_as_told(page.locator("#question-text").inner_text())
    answer(page, "Done, go on")


def done(page):
    return int(page.locator("#run-count").inner_text().partition("/")[0] or 0)


def news(page):
    return expect(page.locator("#job-news"))


def pick_up(page, cube):
    tell_apart(page, "#unfinished-which", cube)
    press(page, "My cube looks like this")
    expect(page.locator("#unfinished")).to_be_hidden()


@pytest.fixture
def stopped(serve, visit, monkeypatch):
    """A page whose run on a real rig has been stopped after some turns, and that rig."""
    board = LastingBoard(monkeypatch, "cubotino", scrambled(SCRAMBLE), pace=6)
    page = visit(serve(port=PORT).url)
    start_run(page, PORT)
    load(page, board)
    wait_until(page, lambda: done(page) > 5)
    press(page, "Stop")
    news(page).to_contain_text("Stopped.")
    board.faults = board.faults._replace(pace=50)
    return page, board


def test_a_stopped_run_is_picked_up_whatever_is_changed_before_it_goes_on(stopped):
    page, board = stopped
    wait_until(page, lambda: is_grey(page, "#robot-scene"))
    assert not re.search(r"(turn|spin) [+-]?\d", page.locator("#robot-view").inner_text())
    press(page, "Plan the run")
    expect(page.locator("#messages")).to_contain_text("Pick that run up first")

    pick_up(page, board.cube)
    page.reload()
    choose(page, Solution="layered")
    press(page, "Plan the run")
    choose(page, Solution="fast")
    plan_and_start(page)
    load(page, board)
    news(page).to_contain_text("Every move was made")
    assert (board.is_solved, stored_runs()) == (True, [])
    assert drawn_cube(page).is_solved


def test_a_discarded_run_does_not_bring_back_the_old_scramble(stopped):
    page, _ = stopped
    press(page, "Discard this run")
    expect(page.locator("#robot-cube")).to_contain_text("where it ended is not known")
    page.reload()
    press(page, "Plan the run")
    expect(page.locator("#messages")).to_contain_text("scan the cube again")
    assert is_grey(page, "#cube-scene")
    page.locator("#robot-cube").get_by_role("button", name="Undo").click()
    expect(page.locator("#unfinished")).to_be_visible()


@contextmanager
def ui_process(folder, *flags):
    command = [sys.executable, "-m", "cuberig", "ui", "--no-browser", *flags]
    options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | {"NO_COLOR": "1"}}
    with subprocess.Popen(command, cwd=folder, **options) as ui:
        try:
            yield Site(ui.stdout.readline().split()[-1])
        finally:
            ui.kill()


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_run_outlives_the_killing_of_the_server(visit, tmp_path):
    board = Marlin(seeded_cube(4))
    with on_a_pty(board, speed=4) as port:
        with ui_process(tmp_path, "--http-port", "0", "--port", port) as site:
            start(site, "marlin-six-stepper", port, board.cube)
            page = visit(site.url, "Robot")
            answer(page, "Done, go on")
            wait_until(page, lambda: done(page) > 2)
        expect(page.locator("#rig-status")).to_have_text("No connection")
        expect(page.locator("#robot-view")).not_to_contain_text(
            re.compile("turning", re.I), use_inner_text=True
        )

        with ui_process(tmp_path, "--http-port", str(site.port)):
            news(page).to_contain_text("ended in the middle")
            page.reload()
            expect(page.get_by_role("combobox", name="Rig", exact=True)).to_have_value(
                "marlin-six-stepper"
            )
            assert board.cube != seeded_cube(4)
            wait_until(page, lambda: is_grey(page, "#robot-scene"))
            pick_up(page, board.cube)
            plan_and_start(page)
            answer(page, "Done, go on")
            news(page).to_contain_text("Every move was made")
    assert board.cube.is_solved


def test_how_a_run_ended_is_kept_for_a_page_that_comes_later(serve, visit):
    site = serve(port="sim://?unplug=9")
    start(site, port="sim://?unplug=9")
    assert ended(site)["code"] == "link-lost"
    page = visit(site.url, "Stack")
    page.reload()
    page.get_by_role("status").get_by_text("Stopped").first.click()
    news(page).to_contain_text("cable")
    page.get_by_text("Log", exact=True).click()
    with page.expect_download() as download:
        press(page, "Download the whole log")
    log = download.value.path().read_text("utf-8")
    assert all(words in log for words in ("MOVE", "actions were finished", seeded_cube(1).facelets))
    press(page, "Dismiss")
    expect(page.locator("#rig-status")).to_be_hidden()


def test_a_cube_that_is_not_solved_is_not_drawn_as_solved(serve, visit):
    page = visit(serve(port="sim://?slip=2").url)
    start_run(page, "sim://?slip=2")
    news(page).to_contain_text("The cube is not solved")
    wait_until(page, lambda: is_grey(page, "#robot-scene"))


def test_the_simulator_goes_on_with_its_own_cube_and_leaves_the_users(serve, visit):
    page = visit(serve(port="sim://?pace=3").url)
    start_run(page, "sim://?pace=3")
    wait_until(page, lambda: done(page) > 5)
    press(page, "Stop")
    news(page).to_contain_text("Stopped.")
    left = stored_runs()[-1].record.cubes[0]
    pick_up(page, left)
    choose(page, Port="Simulator, sped up")
    press(page, "Plan the run")
    expect(page.locator("#robot-caption")).to_contain_text("Press Start")
    assert drawn_cube(page, "#robot-scene") == left != scrambled(SCRAMBLE)
    choose(page, Port="Find my board")
    wait_until(page, lambda: drawn_cube(page, "#robot-scene") == scrambled(SCRAMBLE))
    assert drawn_cube(page) == scrambled(SCRAMBLE)


@pytest.mark.parametrize(("reply", "moves"), [("No, it is as it was", ""), ("Yes, I made", " F")])
def test_a_turn_on_the_screen_is_asked_about_before_a_rig_moves(
    serve, visit, monkeypatch, reply, moves
):
    board = LastingBoard(monkeypatch, "six-stepper", scrambled(SCRAMBLE + moves))
    page = visit(serve(rig="six-stepper", port=PORT).url)
    type_moves(page, SCRAMBLE)
    page.keyboard.press("f")
    go_to(page, "Robot")
    press(page, "Plan the run")
    expect(page.locator("#messages")).to_contain_text("Say which of the two is yours")
    page.get_by_role("button", name=reply).click()
    plan_and_start(page)
    load(page, board)
    news(page).to_contain_text("Every move was made")
    assert board.is_solved


def test_a_rig_scrambles_a_cube_and_then_makes_a_pattern_of_it(serve, visit, monkeypatch):
    board = LastingBoard(monkeypatch, "six-stepper", Cube())
    page = visit(serve(rig="six-stepper", port=PORT).url, "Robot")
    choose(page, Task="Scramble")
    plan_and_start(page)
    load(page, board)
    expect(page.locator("#job-title")).to_have_text("Scrambling: finished")
    assert drawn_cube(page) == board.cube != Cube()
    choose(page, Task="solve", Goal="Checkerboard")
    plan_and_start(page)
    load(page, board)
    expect(page.locator("#job-title")).to_have_text("Making the pattern: finished")
    assert board.cube == read_goal("checkerboard")


def test_a_rig_builds_the_stack(serve, visit):
    page = visit(serve(port="sim://").url, "Stack")
    press(page, "Find the stack")
    press(page, "Have the rig turn them")
    plan_and_start(page)
    news(page).to_have_text("The stack is built, as checked by the simulator.")


def test_a_second_tab_cannot_start_a_run_but_can_stop_it_from_any_view(site, visit):
    first, second = visit(site.url), visit(site.url, "Robot", width=375)
    start_run(first, "Simulator")
    wait_until(first, lambda: done(first) > 0)
    press(first, "Pause")
    expect(second.locator("#rig-status")).to_have_text("Paused")
    expect(second.get_by_role("button", name="Plan the run")).to_be_hidden()
    expect(second.locator("#robot-caption")).to_contain_text("cubotino on the simulator")
    paused_at = done(second)
    press(second, "Resume")
    wait_until(second, lambda: done(second) > paused_at)
    go_to(second, "Stack")
    second.keyboard.press("Escape")
    news(first).to_contain_text("Stopped.")


def test_a_run_whose_page_is_closed_pauses_until_a_page_resumes_it(site, visit, monkeypatch):
    page = visit(site.url)
    start_run(page, "Simulator")
    wait_until(page, lambda: done(page) > 0)
    page.close()
    monkeypatch.setattr("cuberig.web.jobs.runs.UNWATCHED_SECONDS", 0.2)
    page = visit("about:blank")
    wait_until(page, lambda: site.workspace.runner.job.unwatched_seconds > 1)
    page.goto(f"{site.url}#robot")
    expect(page.locator("#rig-status")).to_have_text("Paused")
    news(page).to_contain_text("no page was watching")
    monkeypatch.setattr("cuberig.web.jobs.runs.UNWATCHED_SECONDS", UNWATCHED_SECONDS)
    press(page, "Resume")
    expect(page.locator("#rig-status")).to_have_text("Turning")


def test_no_rig_starts_while_the_page_shows_what_it_was_not_told(serve, visit, real_port):
    site = serve(port=real_port)
    page = visit(site.url, "Cube")
    page.get_by_text("Type moves or stickers").click()
    page.get_by_label("Moves or stickers").fill("R U")
    go_to(page, "Robot")
    press(page, "Plan the run")
    expect(page.locator("#messages")).to_contain_text("What you typed in Cube")

    page.route("**/api/robot/choose", lambda route: route.abort(), times=1)
    choose(page, Port="Simulator")
    expect(page.locator("#messages")).to_contain_text("did not answer")
    expect(page.get_by_role("combobox", name="Port", exact=True)).to_have_value(real_port)

    site.do("setup/create", robot="cubotino", name="mine")
    go_to(page, "Set up")
    page.get_by_text("Check the wiring").click()
    page.get_by_label("lid pin").fill("3")
    page.get_by_text("Calibrate the motors").click()
    press(page, "Calibrate")
    expect(page.locator("#messages")).to_contain_text("What you typed in Set up")
    assert site.view("job")["now"] is None


def test_a_key_that_is_held_down_does_not_start_the_plan_that_it_made(site, visit):
    set_cube(site, scrambled(SCRAMBLE))
    page = visit(site.url, "Robot")
    tab_to(page, page.get_by_role("button", name="Plan the run"))
    page.keyboard.down("Enter")
    start = page.get_by_role("button", name="Start", exact=True)
    expect(start).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(start).to_be_enabled()
    assert site.view("job")["now"] is None
    page.keyboard.press("Enter")
    wait_until(page, lambda: site.view("job")["now"])


def test_grippers_ask_for_hands_each_time(serve, visit, real_port):
    page = visit(serve(port=real_port).url)
    start_run(page, real_port, "R U", "two-gripper")
    for words in ("about to open", "white centre on top", "will let go"):
        expect(page.locator("#question-text")).to_contain_text(words)
        # A key that is still held down from Start must not answer.
        page.keyboard.press("Enter")
        answer(page, "Done, go on")
    news(page).to_contain_text("Every move was made")
    assert drawn_cube(page).is_solved


def test_a_2x2_in_doubt_is_drawn_as_one_whichever_rig_is_chosen(site, visit):
    set_cube(site, seeded_cube(1).corners)
    site.do("cube/turn", moves="R")
    page = visit(site.url, "Robot")
    expect(page.locator("#turned")).to_be_visible()
    expect(page.locator("#robot-scene .sticker.unknown")).to_have_count(24)
