"""What every command shares: option groups, --json, --verbose, Ctrl-C and the exit status."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import fields, is_dataclass
from inspect import Parameter, Signature, signature
from itertools import takewhile
from typing import Any

from typer import BadParameter, Context, Exit
from typer.core import TyperCommand

from cuberig.cli import options
from cuberig.cli.terminal.keyboard import cancelling_on_signals
from cuberig.cli.terminal.listener import Terminal
from cuberig.common.cancel import INTERRUPTIONS
from cuberig.common.errors import CuberigError
from cuberig.common.log import logging_to
from cuberig.solver.parsing.notation import looks_like_moves

Command = Callable[..., None]
_MOVES_OPTIONS = ("--scramble", "--goal")


def command(has_json: bool = True) -> Callable[[Command], Command]:
    """Make a Typer command of a function whose first parameter is the `Terminal`.

    A parameter whose type is a dataclass stands for that group of options.
    """

    def decorate(function: Command) -> Command:
        _, *own = signature(function).parameters.values()
        groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}

        def run(context: Context, as_json: bool = False, **values: Any) -> None:
            for name, group in groups.items():
                values[name] = group(**{f.name: values.pop(f.name) for f in fields(group)})
            verbose = values.pop("verbose") or context.find_root().params["verbose"]
            with _reporting(as_json, verbose) as terminal:
                function(terminal, **values)

        kind = Parameter.KEYWORD_ONLY
        flat = [Parameter("context", kind, annotation=Context)]
        for each in own:
            flat += (
                signature(each.annotation).parameters.values() if each.name in groups else [each]
            )
        flat += [Parameter("as_json", kind, default=False, annotation=options.Json)] * has_json
        flat.append(Parameter("verbose", kind, default=False, annotation=options.Verbose))
        run.__signature__ = Signature([each.replace(kind=kind) for each in flat])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in flat}
        run.__name__, run.__doc__ = function.__name__, function.__doc__
        return run

    return decorate


class WholeInput(TyperCommand):
    """Drops no input: unquoted moves are all one option's, and a second source is an error."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [part for word in args for part in _apart(word)]
        for at, option in enumerate(words):
            if option in _MOVES_OPTIONS and words[at + 2 :]:
                moves = [words[at + 1], *takewhile(_may_be_a_move, words[at + 2 :])]
                # A scramble leaves no place for a state, so a slip in it is reported as one.
                is_scramble = option == "--scramble" and len(moves) < 30
                if len(moves) == 1 or not (is_scramble or looks_like_moves(" ".join(moves))):
                    continue
                # A shell takes R' U' F for the two words "R U" and "F".
                if any(" " in word and not word.startswith("(") for word in moves):
                    cause = "the shell may have taken the primes for quotes."
                    advice = f"Put all the moves in double quotes: {option} \"R' U'\"."
                    raise BadParameter(f"{cause} {advice}", param_hint=option)
                words[at + 1 : at + 1 + len(moves)] = [" ".join(moves)]
        once = {name for each in self.params if not each.multiple for name in each.opts}
        for option in once & {"--camera", "--check", "--file", "--goal", "--scramble"}:
            if sum(word.partition("=")[0] == option for word in words) > 1:
                raise BadParameter("it takes one, and was given several.", param_hint=option)
        return super().parse_args(ctx, words)


def _apart(word: str) -> list[str]:
    return word.split("=", 1) if word.partition("=")[0] in _MOVES_OPTIONS else [word]


def _may_be_a_move(word: str) -> bool:
    return not word.startswith("-") and not re.search("[a-zA-Z0-9]{6}", word)


@contextmanager
def _reporting(as_json: bool, verbose: bool) -> Iterator[Terminal]:
    """Turn a command's errors, or Ctrl-C, into messages and an exit status."""
    terminal = Terminal(as_json)
    with logging_to(_Notes(terminal)) if verbose else nullcontext():
        try:
            with cancelling_on_signals(terminal.cancel):
                yield terminal
        except CuberigError as error:
            terminal.fail(error)
        except INTERRUPTIONS:
            hint = "Any answer already given stands; run again for more."
            terminal.fail(CuberigError("interrupted", "Interrupted before the end.", hint=hint))
        finally:
            terminal.hide_progress()
    raise Exit(terminal.status)


class _Notes(logging.Handler):
    def __init__(self, terminal: Terminal) -> None:
        super().__init__()
        self._terminal = terminal

    def emit(self, record: logging.LogRecord) -> None:
        # A closed terminal, or a closed pipe, on which Rich exits, must not prevent a stop.
        with suppress(OSError, SystemExit):
            self._terminal.note(self.format(record), style="dim")
