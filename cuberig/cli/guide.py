"""Ask calibration's questions in the terminal."""

import re

from cuberig.cli.terminal.listener import Terminal
from cuberig.pipeline.calibrate import Guide
from cuberig.robot.config.joints import Joint

_JOG_HELP = "Type +20 or -20 to jog, a pulse width to go to it, Enter to keep it, or q to quit."


class QuitError(Exception):
    pass


class TerminalGuide(Terminal, Guide):
    def began(self, part: Joint) -> None:
        self._output.say("", part.table, style="bold underline")
        if part.stops:
            self._output.say(_JOG_HELP)

    def watch(self) -> None:
        self._answer("Watch it, and press Enter.")

    def turned_as_asked(self, question: str) -> bool | None:
        answer = self._answer(f"{question} (y, n, or Enter to see again)")
        return answer.startswith("y") if answer in ("y", "yes", "n", "no") else None

    def jog(self, aim: str, pulse_us: int) -> int | None:
        while answer := self._answer(f"{aim} Now {pulse_us}:"):
            if re.fullmatch(r"[+-]?[0-9]{1,4}", answer):
                return int(answer) + (pulse_us if answer[0] in "+-" else 0)
            self._output.say(_JOG_HELP)
        return None

    def _answer(self, question: str) -> str:
        answer = self._output.ask(question)
        if answer is None or answer.lower() in ("q", "quit"):
            raise QuitError
        return answer.lower()
