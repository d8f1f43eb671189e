"""Speak to a person or, with --json, to a program."""

import json
import re
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import IntEnum

import typer
from rich.console import Console
from rich.text import Text

from cuberig.cli.terminal.drawing import draw_net
from cuberig.cli.terminal.keyboard import cancelling_on_signals
from cuberig.common.cancel import INTERRUPTIONS, CancelToken
from cuberig.common.errors import AmbiguityError, CameraError, CuberigError, InputError, RigError
from cuberig.solver.model.validation import IllegalCubeError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class ExitStatus(IntEnum):
    DONE = 0
    NO_SOLUTION = 1
    BAD_INPUT = 2
    AMBIGUOUS = 3
    RIG_FAULT = 4
    INTERRUPTED = 130


class InterruptionError(CuberigError):
    def __init__(self) -> None:
        message = "Interrupted before the end. Any answer already given stands; run again for more."
        super().__init__("interrupted", message)


def _status_of(error: CuberigError) -> ExitStatus:
    if isinstance(error, InterruptionError):
        return ExitStatus.INTERRUPTED
    if isinstance(error, InputError):
        return ExitStatus.BAD_INPUT
    if isinstance(error, RigError | CameraError):
        return ExitStatus.RIG_FAULT
    return ExitStatus.AMBIGUOUS if isinstance(error, AmbiguityError) else ExitStatus.NO_SOLUTION


class Output:
    """`say` is the answer for people, `record` the answer for programs, and `note` is for both."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.cancel = CancelToken()
        self.status = ExitStatus.DONE
        self._answer = Console(soft_wrap=True)
        self.aside = Console(soft_wrap=True, stderr=True)

    def say(self, *parts: str | Text, style: str = "") -> None:
        if not self.as_json:
            _print(self._answer, parts, style)

    def note(self, *parts: str | Text, style: str = "") -> None:
        _print(self.aside, parts, style)

    def tell(self, *parts: str | Text, style: str = "") -> None:
        """Something a person must see, kept out of the JSON if there is any."""
        (self.note if self.as_json else self.say)(*parts, style=style)

    def record(self, **fields: object) -> None:
        if self.as_json:
            print(json.dumps(fields), flush=True)

    def fail(
        self, error: CuberigError, where: str = "", fields: Mapping[str, object] | None = None
    ) -> None:
        """Report an error and remember its exit status. A batch carries on afterwards."""
        self.status = max(self.status, _status_of(error))
        message = f"{where}: {error.message}" if where else error.message
        self.record(
            **(fields or {}),
            error={"code": error.code, "message": message, "stickers": error.stickers},
        )
        if self.as_json:
            return
        self.note(message, style="red")
        if isinstance(error, IllegalCubeError):
            self.note("", draw_net(error.colours, error.stickers), "")

    def ask(self, question: str) -> str | None:
        """The user's answer, or None when input has ended."""
        self.aside.print(Text(f"{_CONTROL.sub('', question)} ", "bold"), end="")
        try:
            answer = sys.stdin.readline() if sys.stdin else ""
        except UnicodeDecodeError:
            answer = "\N{REPLACEMENT CHARACTER}"
        if not answer.endswith("\n") or not sys.stdin.isatty():
            self.note()
        return answer.strip() if answer else None


@contextmanager
def reporting(as_json: bool) -> Iterator[Output]:
    """Run a command's body, and turn its errors, or Ctrl-C, into messages and an exit status."""
    output = Output(as_json)
    try:
        with cancelling_on_signals(output.cancel):
            yield output
    except CuberigError as error:
        output.fail(error)
    except INTERRUPTIONS:
        output.fail(InterruptionError())
    raise typer.Exit(output.status)


def _print(console: Console, parts: tuple[str | Text, ...], style: str) -> None:
    # A Text is never read as markup, and a file's name cannot smuggle in an escape sequence.
    for part in parts or ("",):
        if isinstance(part, str):
            plain = _CONTROL.sub(lambda control: f"\\x{ord(control[0]):02x}", part)
            part = Text(_wrapped(plain, console.width) if console.is_terminal else plain, style)
        console.print(part)


def _wrapped(text: str, width: int) -> str:
    return "\n".join(
        textwrap.fill(
            line,
            min(width, 100),
            subsequent_indent=" " * (len(line) - len(line.lstrip("- "))),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in text.split("\n")
    )
