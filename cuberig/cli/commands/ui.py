"""`cuberig ui`."""

import sys
import time
from contextlib import suppress
from io import StringIO
from ipaddress import ip_address
from threading import Thread
from typing import Annotated

from rich.text import Text
from typer import Option

from cuberig.cli import options
from cuberig.cli.command import command
from cuberig.cli.terminal.listener import Terminal
from cuberig.common.cancel import INTERRUPTIONS
from cuberig.pipeline.solve import SolverOptions, warm_up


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
    from cuberig.web.server import listen, network_addresses, page_url, serving
    from cuberig.web.workspace.whole import open_workspace

    if rig_name is not None:
        load_rig(rig_name)
    with (
        listen(host, http_port) as listener,
        open_workspace(RigChoices(rig_name, port)) as workspace,
        suppress(*INTERRUPTIONS),
    ):
        address = listener.getsockname()[0]
        access = Access.for_address(address, always_token=token)
        with serving(listener, access, workspace):
            warm_up(SolverOptions(), shape=workspace.cube.value.own.cube.shape)
            workspace.robot.warm_up()
            url = page_url(listener, access)
            terminal.say(f"The page is at {url}", style="bold")
            if not ip_address(address).is_loopback:
                addresses = network_addresses(listener)
                _invite(terminal, [page_url(listener, access, each) for each in addresses])
            terminal.say("Ctrl-C stops the motors and closes it.")
            if not no_browser:
                # A browser that runs in the terminal would not return until it is closed.
                Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            while True:
                # On Windows only Ctrl-C cuts a sleep short, so the other signals wait for it.
                time.sleep(0.05)
    if workspace.runner.cut_short:
        # The terminal may be what was closed.
        with suppress(OSError):
            terminal.say(workspace.runner.last.message)


def _invite(terminal: Terminal, urls: list[str]) -> None:
    """Show other devices the way in, with a QR code for the first address."""
    import segno

    if urls:
        code = StringIO()
        segno.make_qr(urls[0]).terminal(code, compact=True)
        with suppress(UnicodeEncodeError):
            code.getvalue().encode(sys.stdout.encoding)
            # Its blocks are the light modules, so a light theme would invert it.
            terminal.say(Text(code.getvalue().removesuffix("\n"), "bright_white on black"))
        others = (f"Or, on another network: {url}" for url in urls[1:])
        terminal.say(f"From another device: {urls[0]}", *others)
    else:
        terminal.say("This computer is on no network. Join one, and start again.")
    terminal.say("Whoever has the address can move the rig. Use a network that you trust.")
