"""Rigs with a stepper motor on five or six faces. The cube never changes its orientation."""

from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import Self

from pydantic import model_validator

from cuberig.common.words import listed
from cuberig.robot.config.joints import Drive, StepperTable
from cuberig.robot.config.schema import Settings
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import WAKE, Action, Joint, Pose
from cuberig.solver.model.geometry import FACES, Face
from cuberig.solver.model.moves import format_moves, turn


class Motors(Settings):
    U: StepperTable | None = None
    R: StepperTable | None = None
    F: StepperTable | None = None
    D: StepperTable | None = None
    L: StepperTable | None = None
    B: StepperTable | None = None

    @model_validator(mode="after")
    def _five_or_six(self) -> Self:
        if len(missing := [face for face in FACES if face not in self.by_face()]) > 1:
            raise ValueError(f"{listed(missing)} are missing, and only one face may lack a motor")
        return self

    def by_face(self) -> dict[Face, StepperTable]:
        return {face: motor for face in FACES if (motor := getattr(self, face))}


class FaceDrive(Drive):
    opposite_faces_together: bool = True


class StepperRig(Rig):
    drive: FaceDrive
    motors: Motors

    @property
    def joints(self) -> tuple[Joint, ...]:
        return tuple(
            self.drive.joint(motor, motor_name(face), f"outside the {face.word} face")
            for face, motor in self.motors.by_face().items()
        )

    @property
    def undriven_face(self) -> Face | None:
        return next((face for face in FACES if face not in self.motors.by_face()), None)

    def covered(self, pose: Pose) -> frozenset[int]:
        return frozenset(
            n for n in self.shape.centres if self.shape.stickers[n].face in self.motors.by_face()
        )

    def homing(self) -> Action:
        return self._action("home", (), [WAKE], self.home)

    def actions(self, pose: Pose) -> Iterator[Action]:
        faces = self.motors.by_face()
        for face, quarters in product(faces, (1, -1, 2)):
            yield self._turning({face: quarters})
        for pair in combinations(faces, 2):
            if pair[0].axis == pair[1].axis and self.drive.opposite_faces_together:
                # A half turn can go either way, which matters to motors that share a DIR pin.
                for amounts in product((1, -1, 2, -2), repeat=2):
                    action = self._turning(dict(zip(pair, amounts, strict=True)))
                    if self.controller.can_make(action.segments[0], self.joints):
                        yield action

    def _turning(self, turns: Mapping[Face, int]) -> Action:
        moves = tuple(turn(face, quarters) for face, quarters in turns.items())
        segments = self.drive.segments({motor_name(face): n for face, n in turns.items()})
        return self._action(format_moves(moves), moves, segments, self.home)


def motor_name(face: Face) -> str:
    return f"motors.{face}"
