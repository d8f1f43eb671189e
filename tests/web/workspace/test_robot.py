"""What keeps the rig safe, tested without a browser."""

import time

import pytest

from cuberig.pipeline.record import stored_runs
from cuberig.robot.config.rig_file import load_rig, rig_text
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import TWO
from cuberig.solver.parsing.state import read_goal
from cuberig.web.calls import RefusalError
from tests.support import scrambled, seeded_cube
from tests.web.boards import PORT, LastingBoard, held_as_told
from tests.web.runs import answer, asked, ended, plan, set_cube, start, watch_until
from tests.web.sites import running_site

pytestmark = pytest.mark.usefixtures("first_answer")

QUICK = "sim://"
POCKET = "cubotino-pocket"


def moves_sent(site):
    return site.do("job/whole-log").count(" MOVE ")


def is_solved(stickers):
    return all(len({s["name"] for s in stickers[n : n + 9]}) == 1 for n in range(0, 54, 9))


def test_the_plan_that_was_shown_is_the_one_that_runs_and_it_runs_once(serve):
    site = serve(port=QUICK)
    offer = start(site, port=QUICK)
    assert ended(site)["message"] == "Solved, as checked by the simulator."
    assert f": {offer['plan']['moves']}\n" in site.do("job/whole-log")
    assert site.call("robot/start", offer=offer["id"]).error["code"] == "stale-plan"


def test_a_plan_lapses_with_anything_that_it_rests_on(site, tmp_path, cuberig):
    path = tmp_path / "mine.toml"
    path.write_text(rig_text("cubotino"))
    for spoil in (
        lambda: site.do("robot/plan"),
        lambda: site.do("job/stop"),
        lambda: site.do("cube/turn", moves="R"),
        lambda: site.do("robot/choose", goal="superflip"),
        lambda: cuberig("run", "--rig", path, "--port", "sim://?unplug=9", "--scramble", "R U F"),
        lambda: path.write_text(rig_text("cubotino").replace("1900", "1950")),
    ):
        offer = plan(site, str(path), cube=scrambled("R U"), goal="solved")
        spoil()
        assert site.call("robot/start", offer=offer["id"]).error["code"] == "stale-plan"
    assert site.view("job") == {"stops": 1, "now": None, "last": None}


def test_one_job_holds_the_rig_and_a_real_one_holds_the_cube(serve, real_port):
    site = serve(port=real_port)
    site.do("setup/create", robot="cubotino", name="mine")
    offer = start(site, site.view("robot")["rig"], real_port)
    for refused in (
        site.call("robot/plan"),
        site.call("robot/choose", rig="popsicle"),
        site.call("robot/start", offer=offer["id"]),
        site.call("setup/begin", step="motors"),
        site.call("cube/scramble"),
        site.call("cube/turn", moves="R"),
        site.call("cube/undo"),
    ):
        assert refused.error["code"] == "rig-busy"
    site.do("job/stop")
    assert ended(site)["code"] == "stopped"
    assert not site.view("cube")["lost"], "no layer had moved"
    site.do("robot/plan")


def test_a_run_pauses_when_no_page_watches_and_waits_to_be_resumed(site, monkeypatch):
    start(site)
    watch_until(site, lambda job: job["done"])
    with monkeypatch.context() as patch:
        patch.setattr("cuberig.web.jobs.runs.UNWATCHED_SECONDS", 0.1)
        time.sleep(0.6)
    paused = watch_until(site, lambda job: job["activity"] == "Paused")
    assert "no page was watching" in paused["notice"]
    assert {site.view("job")["now"]["done"] for _ in range(5)} == {paused["done"]}
    site.do("robot/pause", job=paused["id"], paused=False)
    assert watch_until(site, lambda job: job["done"] > paused["done"])["activity"] == "Turning"


def test_an_abandoned_question_ends_in_a_stop_and_never_in_a_yes(serve, real_port, monkeypatch):
    site = serve(port=real_port)
    start(site, "two-gripper", real_port)
    asked(site)
    monkeypatch.setattr("cuberig.web.jobs.job.ABANDONED_SECONDS", 0)
    assert (ended(site)["code"], " > " in site.do("job/whole-log")) == ("stopped", False)


def test_each_step_that_needs_hands_waits_for_its_own_answer(serve, real_port):
    site = serve(port=real_port)
    start(site, "two-gripper", real_port, scrambled("R"))
    previous = None
    for words in ("about to open", "Put the cube in the rig", "will let go"):
        job, sent = asked(site, previous), moves_sent(site)
        assert words in job["question"]["text"]
        if previous:
            assert answer(site, previous).error["code"] == "stale-question"
        assert answer(site, job, "Perhaps").error["code"] == "stale-question"
        assert moves_sent(site) == sent
        answer(site, previous := job)
    assert ended(site)["message"].endswith("No camera checked the cube.")
    assert is_solved(site.view("cube")["stickers"])
    assert site.view("cube")["undo"] is None, "what a real rig did cannot be undone on a screen"


@pytest.mark.parametrize("answered", [0, 1, 2])
def test_a_stop_at_any_question_moves_nothing_more(serve, real_port, answered):
    site, job = serve(port=real_port), None
    start(site, "two-gripper", real_port, scrambled("R"))
    for _ in range(answered):
        answer(site, job := asked(site, job))
    asked(site, job)
    sent = moves_sent(site)
    site.do("job/stop")
    after = ended(site)
    assert (after["code"], moves_sent(site), "--" in after["message"]) == ("stopped", sent, False)
    # Switching the grippers off would drop the cube that they hold by then.
    assert ("RELEASE" in site.do("job/whole-log")) == (answered == 1)
    assert is_solved(site.view("cube")["stickers"]) == (answered == 2)


def test_closing_the_server_stops_the_motors_and_takes_no_other_job(tmp_path):
    with running_site(tmp_path) as site:
        start(site)
        watch_until(site, lambda job: job["done"])
    runner = site.workspace.runner
    after_the_stop = runner.whole_log().partition("> !")[2]
    assert runner.last.code == "stopped"
    assert ("RELEASE" in after_the_stop, "MOVE" in after_the_stop) == (True, False)
    with pytest.raises(RefusalError):
        runner.require_free()


@pytest.mark.parametrize(("slips", "code"), [("3", None), ("1,2,3,4,5,6,7,8,9", "not-solved")])
def test_the_cube_is_as_the_rigs_camera_last_saw_it(serve, slips, code):
    site = serve(port=(port := f"sim://?slip={slips}"))
    start(site, port=port, cube=scrambled("R U F"), camera="check")
    assert ended(site)["code"] == code
    assert "must have slipped" in site.do("job/whole-log")
    robot = site.view("robot")
    seen = robot["unfinished"]["which"]["cube"] if code else robot["stickers"]
    assert is_solved(seen) == (code is None)


def test_a_run_that_stopped_in_a_terminal_is_picked_up_with_its_rig_and_goal(
    serve, real_port, cuberig
):
    site, port = serve(port=real_port), f"{real_port}?unplug=9"
    cuberig(
        "run", "--rig", "popsicle", "--port", port, "--yes", "--goal", "superflip", Cube().facelets
    )
    assert site.view("robot")["real_unfinished"]
    assert site.call("robot/plan").error["code"] == "cube-lost"
    while "question" in (which := (run := site.view("robot")["unfinished"])["which"]):
        given = {"run": run["run"], "asked": which["asked"], "colour": which["colours"][0]["name"]}
        site.do("robot/answer", **given)
        assert site.call("robot/answer", **given).error["code"] == "outdated"
    site.do("robot/pick-up", run=run["run"], asked=which["asked"])
    robot = site.view("robot")
    assert (robot["rig"], robot["goal"], robot["stickers"]) == (
        "popsicle",
        "superflip",
        which["cube"],
    )
    site.do("robot/plan")
    site.do("robot/start", offer=site.view("robot")["offer"]["id"])
    answer(site, asked(site))
    assert (ended(site)["code"], stored_runs()) == (None, [])
    assert site.workspace.cube.value.own.cube.facelets == read_goal("superflip").facelets


@pytest.mark.parametrize("is_real", [True, False])
def test_a_cube_that_a_terminal_left_part_way_is_lost_until_it_is_given_again(
    serve, real_port, cuberig, is_real
):
    site, unplugged = serve(port=real_port if is_real else QUICK), f"{real_port}?unplug=9"
    set_cube(site, scrambled("R U F"))
    cuberig("run", "--rig", "cubotino", "--port", unplugged, "--yes", "--scramble", "R U F")
    for is_discarded in (False, True):
        if is_discarded:
            site.do("robot/discard", run=site.view("robot")["unfinished"]["run"])
        assert not any(site.view("cube")["stickers"] + site.view("robot")["stickers"])
        for refused in (site.call("cube/make-moves", text="U"), site.call("robot/plan")):
            assert refused.error["code"] == "cube-lost"
    set_cube(site, scrambled("R"))
    site.do("robot/plan")
    assert site.view("robot")["offer"]["plan"]["moves"] == "R'"


def test_typed_moves_do_not_vouch_for_the_cube_that_they_start_from(site):
    set_cube(site, scrambled("R"))
    site.do("cube/turn", moves="U")
    site.do("cube/make-moves", text="F")
    assert site.call("robot/plan").error["code"] == "cube-in-doubt"
    site.do("cube/scramble")
    site.do("cube/make-moves", text="F")
    assert site.view("cube")["source"] == "screen"


def test_the_old_stack_is_not_built_while_another_is_being_scanned(site):
    assert plan(site, task="stack")
    site.do("stack/begin-scan")
    assert site.view("robot")["offer"] is None
    assert "scan of other cubes" in site.call("robot/plan").error["message"]


def test_a_new_rig_never_writes_over_another_file(site, tmp_path):
    (tmp_path / "mine.toml").write_text(rig_text("popsicle"))
    assert (
        site.call("setup/create", robot="cubotino", name="mine").error["code"] == "would-overwrite"
    )
    assert load_rig(tmp_path / "mine.toml").name == "popsicle"


def test_a_calibration_on_the_simulator_is_not_saved_in_the_rigs_file(serve, tmp_path):
    site = serve(port=QUICK)
    site.do("setup/create", robot="cubotino", name="mine")
    site.do("setup/begin", step="motors")
    job = asked(site)
    while job["activity"].endswith("lid"):
        answer(site, job, "Keep it")
        job = asked(site, job)
    site.do("job/stop")
    assert "Saved" not in ended(site)["message"]
    assert (tmp_path / "mine.toml").read_text() == rig_text("cubotino")


def test_undo_in_the_set_up_keeps_what_was_changed_in_an_editor(site, tmp_path):
    site.do("setup/create", robot="cubotino", name="mine")
    site.do("setup/wire", joints={"lid": {"pin": 3}})
    path = tmp_path / "mine.toml"
    path.write_text(edited := path.read_text() + "# mine\n")
    site.do("setup/undo")
    site.do("setup/redo")
    assert path.read_text() == edited


def test_a_cube_of_the_wrong_size_gets_no_plan(site):
    def refusal(**choices):
        site.do("robot/choose", **choices)
        error = site.call("robot/plan").error
        assert (error["code"], site.view("robot")["offer"]) == ("wrong-size", None)
        return error["message"]

    set_cube(site, scrambled("R").corners)
    for camera in ("scan", "none"):
        assert f"such as {POCKET}, or scan a 3x3, or choose that size" in refusal(camera=camera)
    site.do("robot/choose", rig=POCKET, task="stack")
    assert site.call("robot/plan").error["code"] == "wrong-size"

    site.do("cube/resize", size=3)
    site.workspace.cube.rig_moved(True, TWO, scrambled("R").corners)
    assert "Give the simulator your cube" in refusal(rig="cubotino", task="solve")
    site.do("robot/reload-simulator")
    site.do("robot/plan")


def test_a_2x2_that_was_stopped_is_picked_up_and_then_solved(serve, monkeypatch, tmp_path):
    def run_until(condition):
        site.do("robot/plan")
        site.do("robot/start", offer=site.view("robot")["offer"]["id"])
        job = asked(site)
        while "top front right" not in job["question"]["text"]:
            answer(site, job)
            job = asked(site, job)
        board.load_as_told(job["question"]["text"])
        answer(site, job)
        return watch_until(site, condition)

    cube = seeded_cube(1).corners
    # The Pocket has no serial port to put a board behind.
    (rig := tmp_path / "small.toml").write_text(f"size = 2\n{rig_text('cubotino')}")
    board = LastingBoard(monkeypatch, str(rig), cube)
    site = serve(rig=str(rig), port=PORT)
    set_cube(site, cube)
    site.do("robot/pause", job=run_until(lambda job: job["done"] > 5)["id"], paused=True)
    watch_until(site, lambda job: job["activity"] == "Paused")
    site.do("job/stop")
    assert ended(site)["code"] == "stopped"
    assert site.view("cube")["stickers"] == [None] * 24
    which = (unfinished := site.view("robot")["unfinished"])["which"]
    shown = [sticker["name"] for sticker in which["cube"]]
    assert shown == [colour.name for colour in held_as_told(board.cube, which["hold"]).colours]
    site.do("robot/pick-up", run=unfinished["run"], asked=which["asked"])
    board.faults = board.faults._replace(pace=200)
    assert "No camera checked" in run_until(lambda _: False)["message"]
    assert (board.is_solved, site.view("cube")["is_solved"], stored_runs()) == (True, True, [])
