"""From photos to a solved cube, the stack and the set-up, in each browser and over a network."""

import pytest

from cuberig.robot.config.rig_file import load_rig
from cuberig.web.guards import Access
from cuberig.web.server import listen, network_addresses
from tests.robot.config.test_importing import BASE
from tests.support import face_pictures, jumbled, save_pictures, scrambled
from tests.web.boards import PORT, LastingBoard
from tests.web.browsers import Chromium, eventually, firefox

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("first_answer")]


@pytest.fixture(scope="module")
def started_firefox(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox") / "profile") as started:
        yield started


@pytest.fixture
def window(request):
    if request.param == "firefox":
        return request.getfixturevalue("started_firefox")
    return Chromium(request.getfixturevalue("visit")("about:blank"))


def own_address():
    """This computer's own on its network, where a browser does not count the page as secure."""
    with listen("0.0.0.0", 0) as listener:
        return next(iter(network_addresses(listener)), None) or pytest.skip("needs a network")


@pytest.mark.parametrize(
    ("window", "over_network"),
    [("chromium", True), ("firefox", True), ("firefox", False)],
    indirect=["window"],
)
def test_scan_solve_run_stack_and_set_up(window, serve, monkeypatch, tmp_path, over_network):
    def text(css):
        return window.value_of(f"document.querySelector({css!r})?.innerText") or ""

    def reads(css, words):
        eventually(lambda: words in text(css))

    cube = scrambled("R U F' L2 D B R2 D' F L U2")
    board = LastingBoard(monkeypatch, "six-stepper", cube)
    host = own_address() if over_network else "127.0.0.1"
    window.open(serve(access=Access.for_address(host), host=host, port=PORT).url)
    reads("#scan-title", "0 of 6 faces")
    assert window.value_of("isSecureContext") != over_network

    photos = save_pictures(jumbled(face_pictures(cube.colours)), tmp_path / "photos")
    window.give_files("#scan-view [type=file]", sorted(photos.iterdir()))
    window.click("#use-scan")
    window.click("#solve")
    window.click("#step-forward")
    reads("#position", "1 /")
    window.reload()
    reads("#position", "1 /")

    window.click("nav [href='#robot']")
    window.click("#turned-cubes button")
    window.select("[name=rig]", "six-stepper")
    eventually(lambda: not text("#turned:not([hidden])"))
    window.click("#make-plan")
    window.click("#start")
    reads("#answers[aria-disabled=false]", "Done")
    board.load_as_told(text("#question-text"))
    window.click("#answers button")
    reads("#job-news", "Every move was made")
    assert board.is_solved

    window.click("nav [href='#stack']")
    window.click("#stack-solve")
    reads("#stack-title", "Solved")

    window.click("nav [href='#setup']")
    window.select("#setup-robot", "cubotino")
    window.click("#create-form button")
    reads("#setup-title", "my-rig.toml")
    (settings := tmp_path / "settings.txt").write_text(BASE.replace("54,", "52,"))
    window.give_files("#settings-file", [settings])
    reads("#step-calibration .result", "settings.txt")
    assert load_rig(tmp_path / "my-rig.toml").lid != load_rig("cubotino").lid
