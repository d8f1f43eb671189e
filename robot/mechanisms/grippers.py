"""Rigs with two or four grippers, each a wrist that turns and a jaw that holds.

Grippers on one axis form a team, whose jaws move together. One team always holds the cube. With
both holding, a wrist turns its face; with only its own, it rotates the cube; with only the other,
it just rewinds. A wrist lies across its neighbours' path at its odd stops, so it moves only while
theirs are even.

Homing cannot know where the wrists are. It centres the first team and then the second, which is
safe from every pose because the second team moves only while the first is at its centre.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple, Self

from pydantic import model_validator

from cuberig.robot.config.joints import (
    HOMING_SECONDS,
    Joint,
    Pulse,
    RotaryServo,
    ServoSettings,
    servo_segment,
)
from cuberig.robot.config.schema import Seconds, Settings, Side
from cuberig.robot.mechanisms.base import Action, Rig
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.moves import format_moves, rotation, turn

AxisPair = tuple[Face, ...]


class GripPose(NamedTuple):
    """The stop of each wrist, in the order of the rig file, and the team that has let go."""

    wrists: tuple[int, ...]
    open_pair: AxisPair


class Jaw(ServoSettings):
    open_us: Pulse
    closed_us: Pulse

    @model_validator(mode="after")
    def _stops_differ(self) -> Self:
        if abs(self.open_us - self.closed_us) < 50:
            raise ValueError("open_us and closed_us must be at least 50 apart")
        return self

    def part(self, table: str, channel: str) -> Joint:
        stops = {
            "open_us": (self.open_us, "clear of the cube"),
            "closed_us": (self.closed_us, "holding the cube"),
        }
        return Joint(table, channel, self.servo((self.open_us, self.closed_us)), stops)


class Gripper(Settings):
    wrist: RotaryServo
    jaw: Jaw


class GripperTimings(Settings):
    """Servos report nothing back, so each movement is followed by a wait."""

    jaw: Seconds
    turn_quarter: Seconds
    turn_half: Seconds
    rotate_quarter: Seconds
    rotate_half: Seconds
    rewind_quarter: Seconds
    rewind_half: Seconds
    release: Seconds


class GripperRig(Rig):
    grippers: dict[Side, Gripper]
    seconds: GripperTimings

    @model_validator(mode="after")
    def _pairs_match(self) -> Self:
        if len(self.axis_pairs) != 2 or len(self.axis_pairs[0]) != len(self.axis_pairs[1]):
            raise ValueError("grippers must be on two neighbouring faces, or on four in a ring")
        return self

    @property
    def axis_pairs(self) -> list[AxisPair]:
        axes = sorted({face.axis for face in self.grippers})
        return [tuple(face for face in self.grippers if face.axis == axis) for axis in axes]

    @property
    def joints(self) -> tuple[Joint, ...]:
        grippers = self.grippers.items()
        jaws = [g.jaw.part(f"grippers.{face}.jaw", self._jaw(face)) for face, g in grippers]
        wrists = [
            g.wrist.part(f"grippers.{face}.wrist", self._wrist(face), "behind the gripper")
            for face, g in sorted(grippers, key=lambda gripper: gripper[0].axis)
        ]
        return (*jaws, *wrists)

    @property
    def home(self) -> GripPose:
        return GripPose((0,) * len(self.grippers), ())

    @property
    def rotates_cube(self) -> bool:
        return True

    def homing(self) -> Action:
        # Team by team, so that no two neighbours ever swing at once.
        opening = self._jaws(tuple(self.grippers), closed=False)
        centring = [self._wrists(dict.fromkeys(pair, 0)) for pair in self.axis_pairs]
        waits = (max(HOMING_SECONDS, self.seconds.jaw), HOMING_SECONDS, HOMING_SECONDS)
        return self._action("home", (), map(servo_segment, (opening, *centring), waits), self.home)

    def gripping(self) -> Action:
        return self._moving_jaws(self.home, "grip", tuple(self.grippers), closed=True)

    def parking(self, pose: GripPose) -> Action:
        return self._moving_jaws(pose, "let go", tuple(self.grippers), closed=False)

    def actions(self, pose: GripPose) -> Iterator[Action]:
        at = dict(zip(self.grippers, pose.wrists, strict=True))
        first, second = self.axis_pairs
        blocked = {first: any(at[face] % 2 for face in second), second: any(map(at.get, first))}
        for pair in (first, second):
            if pose.open_pair == pair:
                yield self._moving_jaws(pose, f"close {' '.join(pair)}", pair, closed=True)
            elif not pose.open_pair:
                yield self._moving_jaws(pose, f"open {' '.join(pair)}", pair, closed=False)
            if blocked[pair]:
                continue
            for stops in product(*(self.grippers[face].wrist.stops for face in pair)):
                travel = {
                    f: stop - at[f] for f, stop in zip(pair, stops, strict=True) if stop != at[f]
                }
                if travel and max(map(abs, travel.values())) <= 2:
                    yield from self._swinging(pose, pair, at, travel)

    def _swinging(
        self, pose: GripPose, pair: AxisPair, at: Mapping[Face, int], travel: Mapping[Face, int]
    ) -> Iterator[Action]:
        """What this movement of a team's wrists does, if it is of any use."""
        waits, half = self.seconds, max(map(abs, travel.values())) == 2
        stops = {face: at[face] + quarters for face, quarters in travel.items()}
        after = pose._replace(wrists=tuple(stops.get(face, at[face]) for face in self.grippers))
        arrived, before = self._wrists(stops), self._wrists(at)
        if not pose.open_pair:
            moves = tuple(turn(face, quarters) for face, quarters in travel.items())
            beyond = {
                self._wrist(f): self.grippers[f].wrist.overshoot(at[f], stops[f]) for f in stops
            }
            segments = [servo_segment(beyond, waits.turn_half if half else waits.turn_quarter)]
            if beyond != arrived:
                segments.append(servo_segment(arrived, waits.release))
            yield self._action(f"turn {format_moves(moves)}", moves, segments, after, before)
        elif pose.open_pair == pair:
            # A pair only ever rewinds out of the way, which keeps the search small.
            if len(pair) == 1 or not any(stop % 2 for stop in stops.values()):
                wait = waits.rewind_half if half else waits.rewind_quarter
                name = "rewind " + " ".join(f"{face}{n:+}" for face, n in travel.items())
                yield self._action(name, (), [servo_segment(arrived, wait)], after, before)
        elif len(pair) == 1 or sum(travel.values()) == 0:
            moves = (rotation(pair[0], travel[pair[0]]),)
            segment = servo_segment(arrived, waits.rotate_half if half else waits.rotate_quarter)
            yield self._action(f"rotate {format_moves(moves)}", moves, [segment], after, before)

    def _moving_jaws(self, pose: GripPose, name: str, faces: AxisPair, closed: bool) -> Action:
        segment = servo_segment(self._jaws(faces, closed), self.seconds.jaw)
        after = pose._replace(open_pair=() if closed else faces)
        return self._action(name, (), [segment], after, self._jaws(faces, not closed))

    def _jaws(self, faces: AxisPair, closed: bool) -> dict[str, int]:
        jaws = {self._jaw(face): self.grippers[face].jaw for face in faces}
        return {channel: jaw.closed_us if closed else jaw.open_us for channel, jaw in jaws.items()}

    def _wrists(self, stops: Mapping[Face, int]) -> dict[str, int]:
        return {self._wrist(f): self.grippers[f].wrist.stops[stop] for f, stop in stops.items()}

    def _wrist(self, face: Face) -> str:
        return f"s{2 * list(self.grippers).index(face)}"

    def _jaw(self, face: Face) -> str:
        return f"s{2 * list(self.grippers).index(face) + 1}"
