import io
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import Mock

import cv2
import ifaddr
import numpy as np
import pytest

from cuberig.common.cancel import Cancelled
from cuberig.pipeline.record import load_record
from cuberig.pipeline.warmup import WARM_UPS
from cuberig.solver.model.geometry import TWO
from cuberig.web.choices import RigChoices
from cuberig.web.server import listen
from cuberig.web.workspace.whole import open_workspace
from tests.web.runs import start, watch_until
from tests.web.sites import Site


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")
@pytest.mark.parametrize(
    ("flags", "ending", "fragment"),
    [([], "SIGINT", ""), (["--token"], "SIGTERM", r"#token=[\w-]{24}"), ([], "SIGHUP", "")],
)
def test_it_serves_on_loopback_and_its_end_stops_a_run(tmp_path, flags, ending, fragment):
    command = [sys.executable, "-m", "cuberig", "ui", "--no-browser", "--http-port", "0", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    own = {"NO_COLOR": "1", "HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path)}
    # The test runner may have been started with this signal ignored, which a child inherits.
    before = signal.signal(getattr(signal, ending), signal.default_int_handler)
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | own, **pipes) as ui:
        signal.signal(getattr(signal, ending), before)
        try:
            site = Site(ui.stdout.readline().split()[-1])
            assert re.fullmatch(rf"http://127\.0\.0\.1:\d+/{fragment}", site.url)
            assert b"<title>cuberig</title>" in site.request("/", None, "GET").body
            start(site, method="layered")
            watch_until(site, lambda job: job["done"])
            ui.send_signal(getattr(signal, ending))
            out, err = ui.communicate(timeout=30)
        finally:
            ui.kill()
    assert (err, ui.returncode) == ("", 0)
    assert "Stopped. Take the cube out" in out
    [record] = tmp_path.rglob("sim-cubotino.json")
    assert load_record(record).cubes


def test_a_port_in_use_is_an_error_only_if_it_was_asked_for(cuberig, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ran = cuberig("ui", "--no-browser", "--http-port", port)
        assert ran.status == 2
        assert "Choose another --http-port" in ran.err
        monkeypatch.setattr("cuberig.web.server.USUAL_PORT", port)
        with listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port


def test_a_misspelt_rig_is_refused_before_the_page_opens(cuberig):
    ran = cuberig("ui", "--no-browser", "--rig", "cubotin")
    assert ran.status == 2
    assert "Did you mean 'cubotino'?" in ran.err


@pytest.fixture
def ui_on(cuberig, monkeypatch):
    """Start on a computer with these addresses. They are made up: nothing listens or is sent."""

    def start_ui(host, *addresses):
        ips = [ifaddr.IP((ip, 0, 0) if ":" in ip else ip, 24, "net") for ip in addresses]
        monkeypatch.setattr("ifaddr.get_adapters", lambda: [ifaddr.Adapter("net", "net", ips)])
        listener = Mock(**{"getsockname.return_value": (host, 8333)})
        monkeypatch.setattr("cuberig.web.server.listen", lambda *_: nullcontext(listener))
        ran = cuberig("ui", "--no-browser", "--host", host)
        return ran.out, serving.call_args.args[1].token

    # OpenCV's detector misses a few codes, so a random token would fail now and then.
    monkeypatch.setattr("secrets.token_urlsafe", lambda _: "k3Jx9_QmT0vLr7-bYcW2hZe5")
    serving = Mock(return_value=nullcontext())
    monkeypatch.setattr("cuberig.web.server.serving", serving)
    monkeypatch.setattr("cuberig.cli.commands.ui.time", Mock(**{"sleep.side_effect": Cancelled}))
    monkeypatch.setattr("socket.socket", Mock(side_effect=AssertionError("A socket was opened.")))
    return start_ui


def test_the_solver_is_loaded_for_the_size_that_the_page_was_left_with(ui_on, monkeypatch):
    with open_workspace(RigChoices("cubotino-pocket", None)) as workspace:
        workspace.cube.resize(size=2)
    started = []
    for key, warm_up in WARM_UPS.items():
        monkeypatch.setattr(warm_up, "start", lambda *_, key=key: started.append(key))
    ui_on("127.0.0.1")
    assert set(started) == {("fast", TWO)}


def decoded(out):
    """The QR code in this output, as a camera sees it on a dark terminal."""
    lines = [line for line in out.splitlines() if "█" in line]
    light = [[cell in half for cell in line] for line in lines for half in ("█▀", "█▄")]
    picture = np.kron(light, np.full((8, 8), 255)).astype(np.uint8)
    return cv2.QRCodeDetector().detectAndDecode(picture)[0]


@pytest.mark.parametrize(
    ("host", "offered"),
    [
        ("0.0.0.0", ["192.168.1.23", "10.8.0.6", "192.168.56.1", "172.17.0.1"]),
        ("::", ["[2001:db8::7]"]),
        ("10.8.0.6", ["10.8.0.6"]),
    ],
)
def test_a_phone_gets_a_numeric_address_a_token_and_a_code(ui_on, host, offered):
    local = ("127.0.0.1", "::1", "169.254.3.4", "fe80::7")
    virtual = ("172.17.0.1", "192.168.56.1", "10.8.0.6")
    out, token = ui_on(host, *local, *virtual, "192.168.1.23", "2001:db8::7")
    urls = [f"http://{address}:8333/#token={token}" for address in offered]
    assert token
    assert re.findall(r"http://\S+", out)[1:] == urls
    assert decoded(out) == urls[0]
    assert "can move the rig" in out


def test_with_no_network_only_the_local_address_is_given(ui_on):
    out, token = ui_on("0.0.0.0", "127.0.0.1")
    assert re.findall(r"http://\S+", out) == [f"http://localhost:8333/#token={token}"]
    assert "no network" in out


def test_output_that_has_no_blocks_gets_the_address_alone(ui_on, monkeypatch):
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    ui_on("0.0.0.0", "192.168.1.23")
    assert out.buffer.getvalue().splitlines()[1].startswith(b"From another device: http://192.")
