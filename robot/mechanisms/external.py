"""A rig that runs its builder's own sketch, and is sent face turns by name."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from cuberig.robot.config.joints import Joint
from cuberig.robot.config.schema import Seconds, Settings, Side
from cuberig.robot.mechanisms.base import Action, Pose, Rig
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.moves import Move, turn

Reply = Annotated[str, Field(pattern=r"^\S([^\r\n]*\S)?$")]


class Sketch(Settings):
    """In `reply`, {move} stands for the move that was sent."""

    baud: Annotated[int, Field(ge=300, le=2_000_000)] = 115_200
    line_end: Literal["\n", "\r", "\r\n"] = "\n"
    greeting: Reply | None = None
    reply: Reply
    boot_seconds: Seconds = 2.5
    timeout_seconds: Annotated[float, Field(gt=0, le=600)] = 10
    turn_seconds: Annotated[float, Field(gt=0, le=600)] = 0.5
    half_turns: bool = True
    undriven_face: Side | None = None

    def reply_to(self, move: Move) -> str:
        return self.reply.replace("{move}", str(move))


class ExternalRig(Rig):
    sketch: Sketch

    @property
    def joints(self) -> tuple[Joint, ...]:
        return ()

    @property
    def undriven_face(self) -> Face | None:
        return self.sketch.undriven_face

    def actions(self, pose: Pose) -> Iterator[Action]:
        amounts = (1, -1, 2) if self.sketch.half_turns else (1, -1)
        for face, quarters in product(FACES, amounts):
            if face != self.undriven_face:
                move = turn(face, quarters)
                yield Action(str(move), (move,), (), self.sketch.turn_seconds, self.home)
