"""`cuberig tables`."""

from contextlib import suppress
from typing import Annotated

from typer import Option

from cuberig.cli import options
from cuberig.cli.terminal.output import reporting
from cuberig.common.errors import CuberigError
from cuberig.solver.registry import FAST, load_solver


def tables(
    remove: Annotated[
        bool, Option("--remove", help="Delete them. The next solve builds them again.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Check the fast solver's tables, and build them now if need be.

    Example: cuberig tables
    """
    from cuberig.cli.terminal.listener import Terminal

    with reporting(as_json) as output, Terminal(output) as terminal:
        load_solver(FAST)
        from cuberig.solver.twophase.search import prepare
        from cuberig.solver.twophase.table_cache import remove_tables, tables_path

        path, size = tables_path(), 0
        if remove:
            remove_tables()
            output.say(f"There are now no tables in {path.parent}.")
        else:
            prepare(terminal)
            with suppress(OSError):
                size = path.stat().st_size
            if not size:
                raise CuberigError("tables-not-kept", f"The tables could not be saved as {path}.")
            output.say(f"The tables are ready: {size / 1e6:.0f} MB in {path}")
        output.record(path=str(path), bytes=size)
