"""`cuberig runs`."""

from typing import Annotated

from typer import Option

from cuberig.cli.command import command
from cuberig.cli.terminal.listener import Terminal
from cuberig.common.errors import InputError


@command()
def runs(
    terminal: Terminal,
    discard: Annotated[
        list[str] | None,
        Option(metavar="ID", help='Delete this one, or with "replaced" all that are.'),
    ] = None,
) -> None:
    """List the unfinished runs. `cuberig run --resume-id ID` goes on with any of them.

    Example: cuberig runs --discard run-cubotino
    """
    from cuberig.pipeline.record import discard_runs, stored_runs

    discard_runs(discard or ())
    listing = []
    for run in stored_runs():
        (rig_file, port), is_bad = run.place, isinstance(run.content, InputError)
        listing.append(
            {
                "id": run.id,
                "saved": run.saved.astimezone().isoformat(timespec="seconds"),
                "rig": None if is_bad else rig_file or run.record.rig,
                "port": port,
                "replaced": run.is_replaced,
                "problem": str(run.content) if is_bad else None,
            }
        )
        terminal.say(f"{run.id}  {run}")
    terminal.record(runs=listing)
    if not listing:
        terminal.say("There are no unfinished runs.")
