"""What keeps the rig safe, tested without a browser."""

import time

import pytest

from cuberig.robot.config.rig_file import load_rig, rig_text
from cuberig.web.calls import RefusalError
from cuberig.web.jobs import Seen
from tests.support import scrambled
from tests.web.runs import WATCHABLE, plan, start, watch_until
from tests.web.sites import running_site

pytestmark = pytest.mark.usefixtures("first_answer")

QUICK = "sim://"


def ended(site):
    return watch_until(site, lambda job: job["outcome"])


def asked(site):
    return watch_until(site, lambda job: job["question"] or job["outcome"])


def answer(site, job, choice="Done, go on"):
    return site.call("robot/answer", question=job["question"]["id"], choice=choice)


def moves_sent(job):
    return sum(" MOVE " in line for line in job["log"])


def test_the_plan_that_was_shown_is_the_one_that_runs_and_it_runs_once(serve):
    site = serve(port=QUICK)
    offer = start(site, port=QUICK)
    job = ended(site)
    assert job["outcome"] == {"message": "Solved, as checked by the simulator."}
    assert (job["plan"], job["done"]) == (offer["plan"], len(offer["plan"]["actions"]))
    assert site.call("robot/start", offer=offer["id"]).error["code"] == "stale-plan"


def test_a_plan_is_withdrawn_by_another_by_a_stop_or_by_a_change_to_the_rig(site, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(rig_text("cubotino"))
    for spoil in (
        lambda: plan(site),
        lambda: site.call("robot/stop"),
        lambda: path.write_text(rig_text("cubotino").replace("1900", "1950")),
    ):
        offer = plan(site, str(path)).result
        spoil()
        assert site.call("robot/start", offer=offer["id"]).error["code"] == "stale-plan"
    assert site.call("robot/watch").result is None


def test_one_job_holds_the_rig_at_a_time(site):
    offer = start(site)
    for refused in (
        plan(site),
        site.call("robot/start", offer=offer["id"]),
        site.call("robot/calibrate", rig="cubotino", port=WATCHABLE, save_as="mine.toml"),
    ):
        assert refused.error["code"] == "rig-busy"
    site.call("robot/stop")
    assert ended(site)["outcome"]["code"] == "stopped"
    assert plan(site).result


def test_a_run_pauses_when_no_page_watches_and_waits_to_be_resumed(site, monkeypatch):
    start(site)
    watch_until(site, lambda job: job["done"])
    with monkeypatch.context() as patch:
        patch.setattr("cuberig.web.rig_jobs.UNWATCHED_SECONDS", 0.1)
        time.sleep(0.6)
    paused = watch_until(site, lambda job: job["activity"] == "Paused")
    assert "no page was watching" in paused["notice"]
    assert {site.call("robot/watch").result["done"] for _ in range(5)} == {paused["done"]}
    site.call("robot/pause", job=paused["id"], paused=False)
    assert watch_until(site, lambda job: job["done"] > paused["done"])["activity"] == "Turning"


def test_an_abandoned_question_ends_in_a_stop_and_never_in_a_yes(serve, real_port, monkeypatch):
    site = serve(port=real_port)
    start(site, "two-gripper", real_port)
    asked(site)
    monkeypatch.setattr("cuberig.web.jobs.ABANDONED_SECONDS", 0)
    job = ended(site)
    assert (job["outcome"]["code"], job["log"]) == ("stopped", [])


def test_each_step_that_needs_hands_waits_for_its_own_answer(serve, real_port):
    site = serve(port=real_port)
    start(site, "two-gripper", real_port, scrambled("R"))
    previous = None
    for words in ("about to open", "Put the cube in the rig", "will let go"):
        job = asked(site)
        assert words in job["question"]["text"]
        if previous:
            assert answer(site, previous).error["code"] == "stale-question"
        assert answer(site, job, "Perhaps").error["code"] == "stale-question"
        assert moves_sent(site.call("robot/watch").result) == moves_sent(job)
        answer(site, previous := job)
    job = ended(site)
    assert job["outcome"]["message"].endswith("No camera checked the cube.")
    assert all(job["stickers"]), "the cube is still known after the grippers have let go"


@pytest.mark.parametrize("answered", [0, 1, 2])
def test_a_stop_at_any_question_moves_nothing_more(serve, real_port, answered):
    site = serve(port=real_port)
    start(site, "two-gripper", real_port, scrambled("R"))
    for _ in range(answered):
        answer(site, asked(site))
    before = asked(site)
    site.call("robot/stop")
    after = ended(site)
    assert (after["outcome"]["code"], moves_sent(after)) == ("stopped", moves_sent(before))
    assert "--" not in after["outcome"]["message"]
    # Switching the grippers off would drop the cube that they hold by then.
    assert any("RELEASE" in line for line in after["log"]) == (answered == 1)


def test_closing_the_server_stops_the_motors_and_takes_no_other_job(tmp_path):
    with running_site(tmp_path) as site:
        start(site)
        watch_until(site, lambda job: job["done"])
    job = site.runner.job.report(Seen())
    assert job["outcome"]["code"] == "stopped"
    after_the_stop = " ".join(job["log"][job["log"].index("> !") :])
    assert "RELEASE" in after_the_stop
    assert "MOVE" not in after_the_stop
    with pytest.raises(RefusalError):
        site.runner.require_free()


def test_the_rigs_camera_scans_and_a_slipped_turn_is_solved_again(serve):
    port = "sim://?slip=3"
    site = serve(port=port)
    offer = site.call("robot/plan", rig="cubotino", port=port, stickers=None, cameras=[]).result
    site.call("robot/start", offer=offer["id"])
    job = ended(site)
    assert job["outcome"] == {"message": "Solved, as checked by the simulator."}
    assert "must have slipped" in job["notice"]
    assert all(len({s["name"] for s in job["stickers"][n : n + 9]}) == 1 for n in range(0, 54, 9))


def test_calibration_never_writes_over_another_file(site, tmp_path):
    (tmp_path / "mine.toml").write_text(rig_text("popsicle"))
    error = site.call("robot/calibrate", rig="cubotino", port=WATCHABLE, save_as="mine.toml").error
    assert error["code"] == "would-overwrite"
    assert error["message"].endswith("or save under another name.")
    assert load_rig(tmp_path / "mine.toml").name == "popsicle"


def test_a_page_gets_each_line_and_action_once(serve):
    site = serve(port=QUICK)
    start(site, port=QUICK, cube=scrambled("R U"))
    job = ended(site)
    seen = {"job": job["id"], "logged": job["logged"] - 2, "acknowledged": job["acknowledged"] - 1}
    rest = site.call("robot/watch", **seen).result
    assert (rest["log"], rest["motions"]) == (job["log"][-2:], job["motions"][-1:])
