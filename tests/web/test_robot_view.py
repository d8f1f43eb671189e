import re

import pytest
from playwright.sync_api import expect

from cuberig.pipeline.record import stored_runs
from cuberig.robot.config.rig_file import load_rig
from cuberig.web.rig_jobs import UNWATCHED_SECONDS
from tests.web.pages import colours_of, drawn_cube, go_to, press, tab_to, type_moves, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("first_answer")]

SCRAMBLE = "R U F' L2 D B"


def start_run(page, port="Simulator, sped up", scramble=SCRAMBLE, rig="cubotino"):
    type_moves(page, scramble)
    go_to(page, "Robot")
    page.get_by_role("combobox", name="Rig", exact=True).select_option(rig)
    page.get_by_role("combobox", name="Port").select_option(port)
    press(page, "Plan the run")
    expect(page.locator("#plan-title")).to_have_text(re.compile(r"[\d.]+ s on this rig"))
    press(page, "Start")


def progress(page):
    return tuple(map(int, page.locator("#run-count").inner_text().split("/")))


def answer(page, choice):
    expect(page.locator("#answers")).to_have_attribute("aria-disabled", "false")
    press(page, choice)


def test_a_simulated_run_is_stopped_halfway_and_resumed(serve, visit):
    page = visit(serve(port="sim://?pace=3").url)
    start_run(page, "sim://?pace=3")
    wait_until(page, lambda: progress(page)[0] >= progress(page)[1] // 2 - 1)
    press(page, "Stop")
    expect(page.locator("#job-news")).to_contain_text("Stopped. The rig was turning")
    done, total = progress(page)
    assert 0 < done < total
    expect(page.locator("#job-news")).to_contain_text(f"{done} of {total} actions were finished")
    expect(page.get_by_role("button", name="Start", exact=True)).to_be_disabled()
    page.get_by_text("Serial log").click()
    expect(page.locator("#log")).to_contain_text("MOVE")

    page.reload()
    recorded = stored_runs()[-1].record.cubes
    candidates = page.locator("#unfinished-cubes button")
    expect(candidates).to_have_count(len(recorded))
    assert colours_of(candidates.first.locator(".sticker")) == recorded[0].colours
    candidates.first.click()
    expect(page.locator("#robot-caption")).to_contain_text("Press Start")
    assert drawn_cube(page, "#robot-scene") == recorded[0]
    press(page, "Start")
    expect(page.locator("#job-news")).to_have_text("Solved, as checked by the simulator.")
    wait_until(page, lambda: drawn_cube(page, "#robot-scene").is_solved)
    expect(page.locator("#unfinished")).to_be_hidden()
    assert not drawn_cube(page).is_solved, "a simulated run leaves the user's own cube as it was"


def test_a_second_tab_cannot_start_a_run_but_can_stop_it_from_any_view(site, visit):
    first, second = visit(site.url), visit(site.url, "Robot")
    start_run(first, "Simulator")
    wait_until(first, lambda: progress(first)[0] > 0)
    press(first, "Pause")
    expect(second.locator("#rig-status")).to_have_text("Paused")
    expect(second.get_by_role("button", name="Plan the run")).to_be_hidden()
    expect(second.locator("#robot-caption")).to_contain_text("cubotino on the simulator")
    paused_at = progress(second)
    press(second, "Resume")
    wait_until(second, lambda: progress(second) > paused_at)
    go_to(second, "Stack")
    second.keyboard.press("Escape")
    expect(first.locator("#job-news")).to_contain_text("Stopped.")


def test_a_run_whose_page_is_closed_pauses_until_a_page_resumes_it(site, visit, monkeypatch):
    page = visit(site.url)
    start_run(page, "Simulator")
    wait_until(page, lambda: progress(page)[0] > 0)
    page.close()
    monkeypatch.setattr("cuberig.web.rig_jobs.UNWATCHED_SECONDS", 0.2)
    page = visit("about:blank")
    wait_until(page, lambda: site.runner.job.unwatched_seconds > 1)
    page.goto(f"{site.url}#robot")
    expect(page.locator("#rig-status")).to_have_text("Paused")
    expect(page.locator("#job-news")).to_contain_text("no page was watching")
    monkeypatch.setattr("cuberig.web.rig_jobs.UNWATCHED_SECONDS", UNWATCHED_SECONDS)
    press(page, "Resume")
    expect(page.locator("#rig-status")).to_have_text("Turning")


def test_a_key_that_is_held_down_does_not_start_the_plan_that_it_made(site, visit):
    page = visit(site.url, "Robot")
    tab_to(page, page.get_by_role("button", name="Plan the run"))
    page.keyboard.down("Enter")
    start = page.get_by_role("button", name="Start", exact=True)
    expect(start).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    expect(start).to_be_enabled()
    assert site.runner.job is None
    page.keyboard.press("Enter")
    wait_until(page, lambda: site.runner.job)


def test_a_real_rig_asks_for_hands_and_its_result_becomes_the_cube(serve, visit, real_port):
    page = visit(serve(port=real_port).url)
    start_run(page, real_port, "R U", "two-gripper")
    for words in ("about to open", "white centre on top", "will let go"):
        expect(page.locator("#question-text")).to_contain_text(words)
        # A key that is still held down from Start must not answer.
        page.keyboard.press("Enter")
        answer(page, "Done, go on")
    expect(page.locator("#job-news")).to_contain_text("Every move was made")
    assert drawn_cube(page).is_solved


def test_calibration_jogs_a_servo_and_saves_it(serve, visit, tmp_path):
    page = visit(serve(port="sim://").url, "Robot")
    page.get_by_text("Calibrate the motors").click()
    press(page, "Start calibrating")
    for jog, pulse in (("+20", 1620), ("+20", 1640), ("-5", 1635)):
        answer(page, jog)
        expect(page.locator("#question-text")).to_contain_text(f"{pulse} µs")
    for _ in range(4):
        answer(page, "Keep it")
    expect(page.locator("#question-title")).to_have_text("Motor 2 of 2: holder")
    press(page, "Stop")
    expect(page.locator("#job-news")).to_contain_text("Saved lid in")
    saved = tmp_path / "my-rig.toml"
    assert load_rig(saved).lid.open_us == 1635
    expect(page.get_by_role("combobox", name="Rig", exact=True)).to_have_value(str(saved))
