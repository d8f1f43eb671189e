"""A rig whose controller is sent face turns by name, such as one with its builder's own sketch."""

from collections.abc import Iterator
from itertools import product
from typing import Self

from pydantic import AliasChoices, Field, model_validator

from cuberig.robot.controllers.base import TurnController
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import Action, Joint, Pose
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.moves import turn


class ExternalRig(Rig):
    default_controller = "sketch"

    controller: TurnController = Field(validation_alias=AliasChoices("sketch", "controller"))

    @model_validator(mode="after")
    def _controller_takes_turns(self) -> Self:
        if not isinstance(self.controller, TurnController):
            raise ValueError("this mechanism needs a controller that takes face turns")
        return self

    @property
    def joints(self) -> tuple[Joint, ...]:
        return ()

    @property
    def undriven_face(self) -> Face | None:
        return self.controller.undriven_face

    def actions(self, pose: Pose) -> Iterator[Action]:
        amounts = (1, -1, 2) if self.controller.half_turns else (1, -1)
        for face, quarters in product(FACES, amounts):
            if face != self.undriven_face:
                move = turn(face, quarters)
                yield Action(str(move), (move,), (), self.controller.turn_seconds, self.home)
