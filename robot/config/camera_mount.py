"""Where a rig's camera is, and so which stickers it sees."""

from typing import Literal, Self

from pydantic import Field, model_validator

from cuberig.common.words import listed
from cuberig.robot.config.schema import Seconds, Settings, Side
from cuberig.solver.model.geometry import STICKERS, cross, face_towards, view

MOST_CAMERAS = 6


class CameraMount(Settings):
    """It looks at the `face` side of the rig, with the `top` side at the top of its picture.

    At a `corner` it has moved from there to the right, and up or down, and sees three sides.
    `hidden` names the stickers that something covers, such as U5 for the top centre. All this is
    as the rig is built, also where the camera's pictures are `mirrored`.
    """

    face: Side
    top: Side
    corner: Literal["above", "below"] | None = None
    hidden: list[str] = Field(default_factory=list)
    mirrored: bool = False
    settle_seconds: Seconds = 0.3

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.top.axis == self.face.axis:
            raise ValueError(f"top must be one of the four sides next to {self.face}")
        for name in self.hidden:
            if name not in map(_name, self.places):
                sides = [STICKERS[place].face for place in self.places[::9]]
                seen = listed(f"{side}1 to {side}9" for side in sides)
                raise ValueError(f"hidden has {name!r}, but this camera sees {seen}")
        return self

    @property
    def is_upside_down(self) -> bool:
        """A corner seen from below is read with its picture turned over, as one from above."""
        return self.corner == "below"

    @property
    def places(self) -> tuple[int, ...]:
        """The stickers in its frame, row by row: one face, or a corner's top, right and front."""
        top, front = self.top, self.face
        if self.corner is None:
            return view(front, top)
        right = face_towards(cross(top.normal, front.normal))
        if self.is_upside_down:
            top, right, front = top.opposite, front, right
        return (*view(top, front.opposite), *view(right, top), *view(front, top))

    @property
    def visible_places(self) -> tuple[int, ...]:
        return tuple(place for place in self.places if _name(place) not in self.hidden)


def _name(place: int) -> str:
    return f"{STICKERS[place].face}{place % 9 + 1}"
