"""Review a camera's outline in the terminal, with a picture in a file, so it needs no display."""

import re

import numpy as np
from PIL import Image

from cuberig.cli.terminal.guide import reply
from cuberig.cli.terminal.listener import Terminal
from cuberig.common.errors import InputError
from cuberig.common.files import state_path, write_atomically
from cuberig.common.words import listed
from cuberig.pipeline.cameras.teach import CameraGuide, findings
from cuberig.robot.config.camera_mount import place_name
from cuberig.vision.draw.outlines import draw_proposal
from cuberig.vision.fixed.proposal import Proposal

_HELP = """\
The grid should lie on the cube's seams, and each label on that side of the rig. Places are in
percent across and down, as on the picture's scale, and need only be rough.
  3 62,40                    moves corner 3 there
  20,15 70,15 70,85 20,85    gives every corner, in the order of their numbers
  turn                       moves the labels one step clockwise
  hide F1 R3, show F1        says which stickers cannot be seen, or can
  Enter keeps the outline, and q quits."""
_NUMBER = re.compile(r"-?[0-9]{1,4}(?:\.[0-9]+)?")
_BETWEEN = re.compile(r"[\s,;%()]+")


class TerminalCameraGuide(Terminal, CameraGuide):
    _camera = ""

    def review(self, camera: str, proposal: Proposal) -> Proposal | None:
        path = state_path("outline", camera, ".png")
        picture = Image.fromarray(draw_proposal(proposal))
        write_atomically(
            path, lambda file: picture.save(file, "PNG", compress_level=1), durable=False
        )
        if camera != self._camera:
            self.say("", camera, style="bold underline")
        if not self._camera:
            self.say(_HELP)
        self._camera = camera
        corners = " ".join(f"{x:.0f},{y:.0f}" for x, y in 100 * proposal.outline.corners)
        self.say(*findings(proposal), f"Look at {path}")
        while (answer := reply(self, f"The corners are at {corners}:")) or not proposal.fits:
            try:
                return _corrected(proposal, answer)
            except InputError as error:
                self.say(error.message)
        return None


def _corrected(proposal: Proposal, answer: str) -> Proposal:
    if answer == "turn":
        return proposal.turned()
    words, corners = _BETWEEN.sub(" ", answer).split(), proposal.outline.corners.copy()
    if words and words[0] in ("hide", "show"):
        return proposal.with_hidden(_stickers(proposal, words[1:]), words[0] == "hide")
    numbers = [float(word) for word in words if _NUMBER.fullmatch(word)]
    if len(words) == len(numbers) == 3 and numbers[0] in range(1, len(corners) + 1):
        corners[int(numbers[0]) - 1] = np.divide(numbers[1:], 100)
        return proposal.with_corners(corners)
    if words and len(words) == len(numbers) and len(numbers) % 2 == 0:
        return proposal.with_corners(np.reshape(numbers, (-1, 2)) / 100)
    if not answer:
        raise InputError("usage", "Move the corners onto the cube, or type q to quit.")
    raise InputError("usage", _HELP)


def _stickers(proposal: Proposal, names: list[str]) -> list[int]:
    sides, shape = proposal.outline.view.sides, proposal.outline.view.shape
    places = {place_name(n, shape).lower(): n for n in proposal.outline.view.stickers}
    if not names or not places.keys() >= set(names):
        seen = listed(f"{side}1 to {side}{shape.cells}" for side in sides)
        raise InputError("usage", f"Name stickers that this camera sees: {seen}.")
    return [places[name] for name in names]
