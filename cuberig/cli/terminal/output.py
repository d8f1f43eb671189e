"""Speak to a person or, with --json, to a program."""

import json
import re
import sys
import textwrap
import time
from collections.abc import Mapping, Sequence
from enum import IntEnum
from math import inf

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn
from rich.text import Text

from cuberig.cli.hints import FLAGS
from cuberig.cli.terminal.drawing import draw_net
from cuberig.common.cancel import CancelToken
from cuberig.common.errors import AmbiguityError, CameraError, CuberigError, InputError, RigError
from cuberig.common.log import LOG
from cuberig.common.progress import Listener
from cuberig.common.words import listed
from cuberig.solver.model.validation import IllegalCubeError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PROGRESS_LINE_SECONDS = 10


class ExitStatus(IntEnum):
    DONE = 0
    NO_SOLUTION = 1
    BAD_INPUT = 2
    AMBIGUOUS = 3
    RIG_FAULT = 4
    INTERRUPTED = 130


def _status_of(error: CuberigError) -> ExitStatus:
    if error.code == "interrupted":
        return ExitStatus.INTERRUPTED
    if isinstance(error, InputError):
        return ExitStatus.BAD_INPUT
    if isinstance(error, RigError | CameraError):
        return ExitStatus.RIG_FAULT
    return ExitStatus.AMBIGUOUS if isinstance(error, AmbiguityError) else ExitStatus.NO_SOLUTION


class Output(Listener):
    """`say` is the answer for people, `record` the answer for programs, and `note` is for both."""

    def __init__(self, as_json: bool, cancel: CancelToken | None = None) -> None:
        super().__init__(cancel)
        self.as_json = as_json
        self.status = ExitStatus.DONE
        self._answer = Console(soft_wrap=True)
        self.aside = Console(soft_wrap=True, stderr=True)
        self._bar: Progress | None = None
        self._progress_due: float | None = None
        self.explain({})

    def say(self, *parts: str | Text, style: str = "") -> None:
        if not self.as_json:
            self._print(self._answer, parts, style)

    def note(self, *parts: str | Text, style: str = "") -> None:
        self._print(self.aside, parts, style)

    def tell(self, *parts: str | Text, style: str = "") -> None:
        """Something a person must see, kept out of the JSON if there is any."""
        (self.note if self.as_json else self.say)(*parts, style=style)

    def notice(self, text: str) -> None:
        self.tell(text, style="bold")

    def note_unused(self, options: Mapping[str, object], needed: str) -> None:
        """For options, None where not given, that mean nothing here but do no harm."""
        if given := [name for name, value in options.items() if value is not None]:
            self.note(f"Ignoring {listed(given)}: there is no use for that without {needed}.")

    def record(self, **fields: object) -> None:
        if self.as_json:
            self.hide_progress()
            print(json.dumps(fields), flush=True)

    def explain(self, fields: Mapping[str, object], notes: Sequence[str | Text] = ()) -> None:
        """Give the next failure these further `fields` in its JSON, or else these `notes`."""
        self._fields, self._notes = fields, notes

    def fail(self, error: CuberigError, where: str = "") -> None:
        """Report an error and remember its exit status. A batch carries on afterwards."""
        LOG.debug("error %s", error.code, exc_info=error)
        self.status = max(self.status, _status_of(error))
        message = f"{where}: " * bool(where) + error.worded(FLAGS)
        details = {"code": error.code, "message": message, "stickers": error.stickers}
        self.record(**self._fields, error=details)
        if not self.as_json:
            self.note(message, style="red")
            if isinstance(error, IllegalCubeError):
                self.note("", draw_net(error.colours, error.stickers), "")
            if self._notes:
                self.note(*self._notes)
        self.explain({})

    def progress(self, task: str, done: int, total: int) -> None:
        """A bar on a terminal. Into a log, a line now and then for a task that takes long."""
        if total and done == total:
            self.hide_progress()
        elif self.aside.is_terminal:
            if self._bar is None:
                columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn()
                self._bar = Progress(
                    *columns, console=self.aside, transient=True, redirect_stdout=False
                )
                self._bar.add_task(task, total=None)
                self._bar.start()
            self._bar.update(TaskID(0), description=task, completed=done, total=total or None)
        elif time.monotonic() >= (self._progress_due or inf):
            self.note(f"{task}: {done / total:.0%}" if total else task)
        elif self._progress_due is None:
            self._progress_due = time.monotonic() + _PROGRESS_LINE_SECONDS

    def hide_progress(self) -> None:
        bar, self._bar, self._progress_due = self._bar, None, None
        if bar:
            bar.stop()

    def ask(self, question: str) -> str | None:
        """The user's answer, or None when input has ended."""
        self.hide_progress()
        self.aside.print(Text(f"{_CONTROL.sub('', question)} ", "bold"), end="")
        try:
            answer = sys.stdin.readline() if sys.stdin else ""
        except UnicodeDecodeError:
            answer = "\N{REPLACEMENT CHARACTER}"
        if not answer.endswith("\n") or not sys.stdin.isatty():
            self.note()
        return answer.strip() if answer else None

    def _print(self, console: Console, parts: tuple[str | Text, ...], style: str) -> None:
        self.hide_progress()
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
