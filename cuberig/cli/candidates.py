"""Have the user say which of several cubes is theirs."""

import sys
from collections.abc import Sequence

from cuberig.cli.terminal.drawing import draw_net, grip
from cuberig.cli.terminal.output import Output
from cuberig.common.errors import InputError
from cuberig.solver.model.colours import WESTERN_SCHEME, is_same_scheme
from cuberig.solver.model.cube import Cube

# With more than this, those whose colours are arranged unusually are shown only on request.
_FEW = 6


def chosen(output: Output, candidates: Sequence[Cube], pick: int | None) -> Cube | None:
    """The only candidate, the one picked, or the one that the user chooses when asked."""
    count = len(candidates)
    pick = pick or (1 if count == 1 else None if output.as_json else _ask(output, candidates))
    if pick and pick > count:
        advice = f"Pick from 1 to {count}" if count > 1 else "Only one cube fits: leave out --pick"
        raise InputError("usage", f"There is no candidate {pick}. {advice}.")
    return candidates[pick - 1] if pick else None


def _ask(output: Output, candidates: Sequence[Cube]) -> int | None:
    """Show the nets and, at a terminal, ask for the number of one."""
    numbered = {str(number): cube for number, cube in enumerate(candidates, 1)}
    usual = {n: cube for n, cube in numbered.items() if is_same_scheme(cube.scheme, WESTERN_SCHEME)}
    shown = usual if usual and len(numbered) > _FEW else numbered
    _show(output, shown)
    if rest := {n: cube for n, cube in numbered.items() if n not in shown}:
        output.say(
            f"The other {len(rest)} do not have the usual arrangement of colours. To see them, "
            'answer "all" at a terminal, or use --json.'
        )
    question = "Which is your cube? (its number, or Enter for none)"
    while sys.stdin and sys.stdin.isatty() and (answer := output.ask(question)):
        if answer in numbered:
            return int(answer)
        if answer.lower() == "all":
            _show(output, rest)
    return None


def _show(output: Output, numbered: dict[str, Cube]) -> None:
    for number, cube in numbered.items():
        output.say(f"Candidate {number}, with {grip(cube)}:", "", draw_net(cube.colours), "")
