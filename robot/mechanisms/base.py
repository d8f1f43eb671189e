"""What every rig has: its settings, and a state machine for the planner to search."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from cuberig.common.errors import InputError
from cuberig.robot.config.camera_mount import MOST_CAMERAS, RIG_SIZE, CameraMount
from cuberig.robot.config.joints import LampTable
from cuberig.robot.config.schema import Settings
from cuberig.robot.controllers.base import Controller
from cuberig.robot.motion import LAMP, QUICKEST_SERVO, Action, Joint, Motor, Pose, Segment
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import SHAPES, Face, Shape
from cuberig.solver.model.moves import Moves

FORMAT = 1


class Rig(Settings):
    """A whole rig file. Its controller's class is the context of the validation."""

    default_controller: ClassVar[str] = "firmware"
    # Whether a run can leave the cube another way round than it was loaded.
    rotates_cube: ClassVar[bool] = False

    format: int
    mechanism: str
    name: str = Field(min_length=1)
    size: Literal[2, 3] = 3
    front: str = "the front of the rig"
    controller: Controller = Field(default={}, validate_default=True)
    camera: CameraMount | None = None
    cameras: list[CameraMount] = Field(default_factory=list, max_length=MOST_CAMERAS)
    lamp: LampTable | None = None
    _file: str = ""

    @field_validator("controller", mode="plain")
    @classmethod
    def _read_controller(cls, table: object, info: ValidationInfo) -> Controller:
        assert info.context is not None
        controller: Controller = info.context.model_validate(table)
        return controller

    @field_validator("camera", "cameras", mode="before")
    @classmethod
    def _tell_cameras_the_size(cls, value: object, info: ValidationInfo) -> object:
        def told(table: object) -> object:
            return (
                table | {RIG_SIZE: info.data.get("size", 3)} if isinstance(table, dict) else table
            )

        return list(map(told, value)) if isinstance(value, list) else told(value)

    @model_validator(mode="after")
    def _controller_can_drive_it(self) -> Self:
        self.controller.check(self.outputs)
        return self

    @model_validator(mode="after")
    def _every_camera_has_a_device_or_none(self) -> Self:
        if len({mount.device is None for mount in self.cameras}) > 1:
            raise ValueError("give a device in every [[cameras]] table, or in none")
        return self

    @property
    def shape(self) -> Shape:
        return SHAPES[self.size]

    def require_size(self, cube: Cube) -> None:
        if cube.shape is not self.shape:
            cause = (
                f"The {self.name} rig takes a {self.shape.name}, and this is a {cube.shape.name}."
            )
            hint = (
                f"Choose another, or put `size = {cube.shape.size}` in its file if it can hold one."
            )
            raise InputError("wrong-size", cause, hint=hint)

    @property
    def has_camera(self) -> bool:
        return bool(self.camera or self.cameras)

    @property
    def devices(self) -> tuple[str, ...]:
        """Those of the [[cameras]] or else of the [camera], which is preferred to just one."""
        several = tuple(mount.device for mount in self.cameras if mount.device)
        if len(several) > 1 or not self.camera:
            return several
        return (self.camera.device,) if self.camera.device else ()

    @property
    def file(self) -> str:
        """What tells it from a copy of the same name: its file's path, or a shipped rig's name."""
        return self._file or self.name

    def loaded_from(self, file: str) -> Self:
        self._file = file
        return self

    @property
    def warnings(self) -> list[str]:
        """Settings that are allowed, but that no real rig could keep to."""
        least: dict[str, float] = {}
        for key, wait, joint, travel_us in self._servo_waits():
            needed = abs(travel_us) / QUICKEST_SERVO - self._motors[joint].seconds(travel_us)
            if needed > wait:
                least[key] = max(needed, least.get(key, 0))
        return [
            f"seconds.{key} is too short: the quickest servos need {needed:.3f} s for that "
            "movement, and most need several times as long. Raise it in the rig file."
            for key, needed in least.items()
        ]

    def _servo_waits(self) -> Iterator[tuple[str, float, str, int]]:
        """For each wait in [seconds]: its key and value, a joint that it is for, and its µs."""
        return iter(())

    @property
    @abstractmethod
    def joints(self) -> tuple[Joint, ...]:
        """In an order that is safe for calibrating them."""

    @property
    def outputs(self) -> tuple[Joint, ...]:
        """All that the controller drives: the joints, and any lamp."""
        return (*self.joints, self.lamp.joint) if self.lamp else self.joints

    @cached_property
    def _motors(self) -> Mapping[str, Motor]:
        return {joint.name: joint.motor for joint in self.outputs}

    @property
    def home(self) -> Pose:
        """The pose once a cube has been loaded."""
        return ()

    @abstractmethod
    def actions(self, pose: Pose) -> Iterable[Action]:
        """Everything that is safe to do next. A pause can follow any one of them."""

    @property
    def undriven_face(self) -> Face | None:
        """A face that no action can turn, so that the others must do its work."""
        return None

    def may_end(self, pose: Pose) -> bool:
        """Whether a plan may finish here."""
        return True

    def homing(self) -> Action:
        """Get ready to take a cube, from wherever the motors are."""
        return self._action("home", (), (), self.home)

    def gripping(self) -> Action | None:
        """Take the cube from the user's hand. None if the cube simply rests in the rig."""
        return None

    def parking(self, pose: Pose) -> Action:
        """Let the cube be taken out, from a pose in which a plan may end."""
        return self._action("park", (), (), self.home)

    def covered(self, pose: Pose) -> frozenset[int]:
        """The places of the stickers that the mechanism itself lies over."""
        return frozenset()

    def camera_pose(self, pose: Pose) -> Action:
        """Let the camera see the cube, without moving the cube."""
        return self._action("look", (), [self._camera_wait()], pose)

    @property
    def camera_seconds(self) -> float:
        """The wait before a picture."""
        return max((c.settle_seconds for c in (self.camera, *self.cameras) if c), default=0)

    def _camera_wait(self) -> Segment:
        # With a lamp, the wait comes once it is lit.
        return Segment.of({}, 0 if self.lamp else self.camera_seconds)

    def lighting(self, lit: bool) -> Action | None:
        """The lamp is lit only for a picture, so that it never shares the supply with a motor."""
        if self.lamp is None:
            return None
        segment = Segment.of({LAMP: self.lamp.brightness_percent * lit}, self.camera_seconds * lit)
        return self._action("light" if lit else "unlight", (), [segment], None)

    def _action(
        self,
        name: str,
        moves: Moves,
        segments: Iterable[Segment],
        pose: Pose,
        pulses: Mapping[str, int] | None = None,
    ) -> Action:
        """An action, timed from its segments and the servos' `pulses` before it."""
        segments, pulses = tuple(segments), dict(pulses or {})
        seconds = 0.0
        for segment in segments:
            seconds += segment.travel_seconds(self._motors, pulses) + segment.settle_ms / 1000
            pulses.update(segment.targets)
        return Action(name, moves, segments, seconds, pose)
