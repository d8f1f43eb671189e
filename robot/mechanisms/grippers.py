"""Rigs with two or four grippers, each a wrist that turns and a jaw that holds.

Grippers on one axis form a pair, whose jaws move together. One pair always holds the cube. With
both holding, a wrist turns its face; with only its own, it rotates the cube; with only the other,
it just rewinds. A wrist lies across its neighbours' path at its odd positions, so it moves only
while theirs are even. At its even positions its fingers lie on the two faces that no gripper holds,
so a camera there has a clear view only with one pair open and the other at odd positions.

Homing cannot know where the wrists are. It centres the first pair and then the second, which is
safe from every pose because the second pair moves only while the first is at its centre.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple, Self

from pydantic import model_validator

from cuberig.robot.config.joints import Pulse, RotaryServo, ServoTable
from cuberig.robot.config.schema import Seconds, Settings, Side
from cuberig.robot.mechanisms.base import Rig
from cuberig.robot.motion import HOMING_SECONDS, Action, Joint, Segment
from cuberig.solver.model.geometry import FACES, Face, Sticker, combine
from cuberig.solver.model.moves import format_moves, rotation, turn

AxisPair = tuple[Face, ...]


class GripPose(NamedTuple):
    """The position of each wrist, in the order of the rig file, and the pair that has let go."""

    wrists: tuple[int, ...]
    open_pair: AxisPair


class Jaw(ServoTable):
    open_us: Pulse
    closed_us: Pulse

    @model_validator(mode="after")
    def _positions_differ(self) -> Self:
        if abs(self.open_us - self.closed_us) < 50:
            raise ValueError("open_us and closed_us must be at least 50 apart")
        return self

    def joint(self, name: str) -> Joint:
        positions = {
            "open_us": (self.open_us, "clear of the cube"),
            "closed_us": (self.closed_us, "holding the cube"),
        }
        return Joint(name, self.servo((self.open_us, self.closed_us)), self.wiring, positions)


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
    rotates_cube = True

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
        jaws = [g.jaw.joint(jaw_name(face)) for face, g in grippers]
        wrists = [
            g.wrist.joint(wrist_name(face), "behind the gripper")
            for face, g in sorted(grippers, key=lambda gripper: gripper[0].axis)
        ]
        return (*jaws, *wrists)

    def _servo_waits(self) -> Iterator[tuple[str, float, str, int]]:
        for (key, wait), (face, gripper) in product(self.seconds, self.grippers.items()):
            jaw, wrist = gripper.jaw, gripper.wrist
            if key == "jaw":
                yield key, wait, jaw_name(face), jaw.open_us - jaw.closed_us
            elif key == "release":
                yield key, wait, wrist_name(face), wrist.overshoot_us
            elif key.endswith("quarter") or len(wrist.positions) > 2:
                yield key, wait, wrist_name(face), wrist.quarter_us * (1 + key.endswith("half"))

    @property
    def home(self) -> GripPose:
        return GripPose((0,) * len(self.grippers), ())

    def homing(self) -> Action:
        # Pair by pair, so that no two neighbours ever swing at once.
        opening = self._jaws(tuple(self.grippers), closed=False)
        centring = [self._wrists(dict.fromkeys(pair, 0)) for pair in self.axis_pairs]
        waits = (max(HOMING_SECONDS, self.seconds.jaw), HOMING_SECONDS, HOMING_SECONDS)
        return self._action("home", (), map(Segment.of, (opening, *centring), waits), self.home)

    def gripping(self) -> Action:
        return self._moving_jaws(self.home, "grip", tuple(self.grippers), closed=True)

    def parking(self, pose: GripPose) -> Action:
        return self._moving_jaws(pose, "let go", tuple(self.grippers), closed=False)

    def covered(self, pose: GripPose) -> frozenset[int]:
        first, second = (pair[0].axis for pair in self.axis_pairs)
        stickers = []
        for side, position in zip(self.grippers, pose.wrists, strict=True):
            axis = first + second - side.axis if position % 2 else 3 - first - second
            stickers.append(Sticker(side.normal, side))
            for face in (FACES[axis], FACES[axis].opposite):
                edge = combine((1, side.normal), (1, face.normal))
                stickers.append(Sticker(edge, side))
                if side not in pose.open_pair:
                    stickers.append(Sticker(edge, face))
        return frozenset(self.shape.number[each] for each in stickers if each in self.shape.number)

    def actions(self, pose: GripPose) -> Iterator[Action]:
        at = dict(zip(self.grippers, pose.wrists, strict=True))
        (first, second), before = self.axis_pairs, self._wrists(at)
        blocked = {first: any(at[face] % 2 for face in second), second: any(map(at.get, first))}
        for pair in (first, second):
            if pose.open_pair == pair:
                yield self._moving_jaws(pose, f"close {' '.join(pair)}", pair, closed=True)
            elif not pose.open_pair:
                yield self._moving_jaws(pose, f"open {' '.join(pair)}", pair, closed=False)
            if blocked[pair]:
                continue
            for positions in product(*(self.grippers[face].wrist.positions for face in pair)):
                travel = {
                    f: position - at[f]
                    for f, position in zip(pair, positions, strict=True)
                    if position != at[f]
                }
                if travel and max(map(abs, travel.values())) <= 2:
                    yield from self._swinging(pose, pair, at, travel, before)

    def _swinging(
        self,
        pose: GripPose,
        pair: AxisPair,
        at: Mapping[Face, int],
        travel: Mapping[Face, int],
        before: Mapping[str, int],
    ) -> Iterator[Action]:
        """What this movement of a pair's wrists does, if it is of any use. `before` is pulses."""
        waits, half = self.seconds, max(map(abs, travel.values())) == 2
        positions = {face: at[face] + quarters for face, quarters in travel.items()}
        after = pose._replace(wrists=tuple(positions.get(face, at[face]) for face in self.grippers))
        arrived = self._wrists(positions)
        if not pose.open_pair:
            moves = tuple(turn(face, quarters) for face, quarters in travel.items())
            overshot = {
                wrist_name(f): self.grippers[f].wrist.overshoot(at[f], positions[f])
                for f in positions
            }
            segments = [Segment.of(overshot, waits.turn_half if half else waits.turn_quarter)]
            if overshot != arrived:
                segments.append(Segment.of(arrived, waits.release))
            yield self._action(f"turn {format_moves(moves)}", moves, segments, after, before)
        elif pose.open_pair == pair:
            # Two wrists only ever rewind out of the way, which keeps the search small.
            if len(pair) == 1 or not any(position % 2 for position in positions.values()):
                wait = waits.rewind_half if half else waits.rewind_quarter
                name = "rewind " + " ".join(f"{face}{n:+}" for face, n in travel.items())
                yield self._action(name, (), [Segment.of(arrived, wait)], after, before)
        elif len(pair) == 1 or sum(travel.values()) == 0:
            moves = (rotation(pair[0], travel[pair[0]]),)
            segment = Segment.of(arrived, waits.rotate_half if half else waits.rotate_quarter)
            yield self._action(f"rotate {format_moves(moves)}", moves, [segment], after, before)

    def _moving_jaws(self, pose: GripPose, name: str, faces: AxisPair, closed: bool) -> Action:
        segment = Segment.of(self._jaws(faces, closed), self.seconds.jaw)
        after = pose._replace(open_pair=() if closed else faces)
        return self._action(name, (), [segment], after, self._jaws(faces, not closed))

    def _jaws(self, faces: AxisPair, closed: bool) -> dict[str, int]:
        jaws = {jaw_name(face): self.grippers[face].jaw for face in faces}
        return {name: jaw.closed_us if closed else jaw.open_us for name, jaw in jaws.items()}

    def _wrists(self, positions: Mapping[Face, int]) -> dict[str, int]:
        return {
            wrist_name(f): self.grippers[f].wrist.positions[position]
            for f, position in positions.items()
        }


def wrist_name(face: Face) -> str:
    return f"grippers.{face}.wrist"


def jaw_name(face: Face) -> str:
    return f"grippers.{face}.jaw"
