import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import Mock

import pytest

from cuberig.pipeline.record import load_record
from cuberig.web.server import listen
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
    assert "Stopped. The rig was turning" in out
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


def test_an_address_beyond_loopback_gets_a_token_and_a_warning(cuberig, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    # Only its address is made up: nothing listens, and nothing is served.
    listener = Mock(**{"getsockname.return_value": ("0.0.0.0", 8333)})
    serving = Mock(return_value=nullcontext())
    monkeypatch.setattr("cuberig.web.server.listen", lambda *_: nullcontext(listener))
    monkeypatch.setattr("cuberig.web.server.serving", serving)
    monkeypatch.setattr("cuberig.cli.commands.ui.time", Mock(sleep=interrupt))
    ran = cuberig("ui", "--no-browser", "--host", "0.0.0.0")
    token = serving.call_args.args[1].token
    assert token
    assert f"http://localhost:8333/#token={token}" in ran.out
    assert "can move the rig" in " ".join(ran.out.split())
