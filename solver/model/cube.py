"""The facelet model: a cube as its 54 stickers."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from cuberig.common.errors import InputError
from cuberig.solver.model.colours import WESTERN_SCHEME, Colour, Scheme
from cuberig.solver.model.geometry import CENTRES, FACES, Face
from cuberig.solver.model.moves import Move, permute
from cuberig.solver.model.orientation import Orientation

SOLVED_FACELETS = "".join(face * 9 for face in FACES)


def name_by_centres(stickers: Sequence[Hashable]) -> str:
    """Write each sticker as the face whose centre it matches, or "?" if it matches none."""
    faces = {stickers[centre]: face.value for centre, face in zip(CENTRES, FACES, strict=True)}
    return "".join([faces.get(sticker, "?") for sticker in stickers])


@dataclass(frozen=True)
class Cube:
    """A cube as it is held: 54 face letters in URFDLB order, and the colour each letter means.

    Only the format is checked here. `validation.validate` says whether it can be solved.
    """

    facelets: str = SOLVED_FACELETS
    scheme: Scheme = WESTERN_SCHEME

    def __post_init__(self) -> None:
        if (
            len(self.facelets) != 54
            or self.facelets[4::9] != "URFDLB"
            or self.facelets.strip("URFDLB")
        ):
            cause = "A Cube takes 54 letters of URFDLB with the centres in that order."
            hint = "Use read_state for any other way of writing a cube."
            raise InputError("bad-facelets", cause, hint=hint)

    @classmethod
    def from_colours(cls, colours: Sequence[Colour]) -> "Cube":
        return cls(name_by_centres(colours), tuple(colours[centre] for centre in CENTRES))

    @property
    def colours(self) -> tuple[Colour, ...]:
        by_letter: dict[str, Colour] = dict(zip(FACES, self.scheme, strict=True))
        return tuple(by_letter[letter] for letter in self.facelets)

    @property
    def is_solved(self) -> bool:
        return self.facelets == SOLVED_FACELETS

    def colour_of(self, face: Face) -> Colour:
        return self.scheme[face.number]

    def apply(self, moves: Iterable[Move]) -> "Cube":
        """The cube after any moves. Letters follow the centres, so U is always the top."""
        return Cube.from_colours(permute(self.colours, moves))

    def held(self, orientation: Orientation) -> "Cube":
        return self.apply(orientation.rotations)
