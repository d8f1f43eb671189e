"""Where a rig's camera is, and so which stickers it sees; its device; and what it was taught."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from cuberig.common.words import listed
from cuberig.robot.config.schema import Seconds, Settings, Side
from cuberig.solver.model.geometry import SHAPES, THREE, Face, Shape, cross, face_towards

MOST_CAMERAS = 6
# The key under which the rig passes its size to a camera's table. No TOML key is likely to be so.
RIG_SIZE = "[size]"
# By the number of sides in view.
_CORNERS_IN_VIEW = {1: 4, 2: 6, 3: 7}

# Fractions of the picture, across and down from its top left. The cube may reach beyond it.
_Point = Annotated[list[Annotated[float, Field(ge=-1, le=2)]], Field(min_length=2, max_length=2)]
_Polygon = Annotated[list[_Point], Field(min_length=3)]
_Size = Annotated[list[Annotated[int, Field(ge=16, le=4096)]], Field(min_length=2, max_length=2)]


class CameraMount(Settings):
    """It looks at the `face` side of the rig, with the `top` side at the top of its picture.

    At an `edge` it has moved from there in one direction, and sees two sides. At a `corner` it has
    moved to the right, and up or down, and sees three. `hidden` names the stickers that something
    covers, such as U5 for the top centre. All this is as the rig is built, also where the camera's
    pictures are `mirrored`.

    Teaching gives the `outline`, the lens's `distortion` and what is always `covered`, in pictures
    of `picture_size` that are no longer mirrored.
    """

    face: Side
    top: Side
    edge: Literal["left", "right", "above", "below"] | None = None
    corner: Literal["above", "below"] | None = None
    hidden: list[str] = Field(default_factory=list)
    device: Annotated[str, Field(min_length=1)] | None = None
    mirrored: bool = False
    exposure: float | None = None
    white_balance: Annotated[float, Field(ge=0)] | None = None
    settle_seconds: Seconds = 0.3
    picture_size: _Size | None = None
    outline: list[_Point] | None = None
    distortion: Annotated[float, Field(ge=-0.5, le=2)] = 0
    covered: list[_Polygon] = Field(default_factory=list)
    size: int = Field(default=3, validation_alias=RIG_SIZE, exclude=True)

    @field_validator("device", mode="before")
    @classmethod
    def _number_as_text(cls, device: object) -> object:
        return str(device) if type(device) is int else device

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.top.axis == self.face.axis:
            raise ValueError(f"top must be one of the four sides next to {self.face}")
        if self.edge and self.corner:
            raise ValueError("give edge or corner, not both")
        for name in self.hidden:
            if name not in (place_name(place, self.shape) for place in self.places):
                seen = listed(f"{side}1 to {side}{self.shape.cells}" for side in self.sides)
                raise ValueError(f"hidden has {name!r}, but this camera sees {seen}")
        return self

    @model_validator(mode="after")
    def _teaching_is_whole(self) -> Self:
        again = "delete what was taught, and teach the camera again"
        if self.outline is None and (self.covered or self.distortion or self.picture_size):
            raise ValueError(f"outline is missing; {again}")
        if self.outline is not None and self.picture_size is None:
            raise ValueError(f"picture_size is missing; {again}")
        corners = _CORNERS_IN_VIEW[len(self.sides)]
        if self.outline is not None and len(self.outline) != corners:
            found = len(self.outline)
            raise ValueError(
                f"outline has {found} corners, but this camera sees {corners}; {again}"
            )
        return self

    @property
    def shape(self) -> Shape:
        return SHAPES[self.size]

    @property
    def sides(self) -> tuple[Face, ...]:
        """Those in its frame."""
        right = face_towards(cross(self.top.normal, self.face.normal))
        way = {
            "left": right.opposite,
            "right": right,
            "above": self.top,
            "below": self.top.opposite,
        }
        if self.corner:
            return (way[self.corner], self.face, right)
        return (self.face, way[self.edge]) if self.edge else (self.face,)

    @property
    def places(self) -> tuple[int, ...]:
        """The stickers in its frame: each side's, as on the net."""
        return tuple(place for side in self.sides for place in self.shape.on(side))

    @property
    def hidden_places(self) -> tuple[int, ...]:
        return tuple(n for n in self.places if place_name(n, self.shape) in self.hidden)

    @property
    def visible_places(self) -> tuple[int, ...]:
        hidden = self.hidden_places
        return tuple(place for place in self.places if place not in hidden)


def place_name(place: int, shape: Shape = THREE) -> str:
    return f"{shape.stickers[place].face}{place % shape.cells + 1}"
