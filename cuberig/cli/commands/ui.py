"""`cuberig ui`."""

import socket
import time
from contextlib import suppress
from ipaddress import ip_address
from threading import Thread
from typing import Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.terminal.listener import Terminal
from cuberig.common.cancel import INTERRUPTIONS


@command(has_json=False)
def ui(
    terminal: Terminal,
    rig_name: Annotated[
        str | None, Option("--rig", metavar="RIG", help="The rig to offer first: a name or a path.")
    ] = None,
    port: options.OptionalPort = None,
    http_port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="By default 8333, or any that is free."),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Listen here. 0.0.0.0 lets a phone in, with a token.")
    ] = "127.0.0.1",
    token: Annotated[
        bool, Option("--token", help="Need a token on this computer too, if others use it.")
    ] = False,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Print the address, but do not open it.")
    ] = False,
) -> None:
    """Open a page on which to scan, solve, watch and drive the rig.

    Example: cuberig ui --rig my-rig.toml
    """
    import webbrowser

    from cuberig.robot.config.rig_file import load_rig
    from cuberig.web.choices import RigChoices
    from cuberig.web.guards import Access
    from cuberig.web.jobs import JobRunner
    from cuberig.web.server import listen, page_url, serving

    if rig_name is not None:
        load_rig(rig_name)
    runner = JobRunner()
    with listen(host, http_port) as listener, suppress(*INTERRUPTIONS):
        address = listener.getsockname()[0]
        access = Access.for_address(address, always_token=token)
        with serving(listener, access, RigChoices(rig_name, port), runner):
            url = page_url(listener, access)
            terminal.say(f"The page is at {url}", style="bold")
            if not ip_address(address).is_loopback:
                terminal.say(
                    f"From another device: {page_url(listener, access, socket.gethostname())}",
                    "Whoever has that address can move the rig. Use a network that you trust.",
                )
            terminal.say("Ctrl-C stops the motors and closes it.")
            if not no_browser:
                # A browser that runs in the terminal would not return until it is closed.
                Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            while True:
                time.sleep(1)
    if runner.cut_short and runner.cut_short.outcome:
        # The terminal may be what was closed.
        with suppress(OSError):
            terminal.say(str(runner.cut_short.outcome["message"]))
