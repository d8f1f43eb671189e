"""The puzzle, its validation, the symmetries of a stack, and RGB values for its colours."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cuberig.common.errors import InputError
from cuberig.common.words import counted, listed
from cuberig.solver.model.colours import RGB
from cuberig.solver.model.geometry import Face
from cuberig.solver.model.legend import legend

MOST_CUBES = 200

# The order in which a cube's colours are written. The first four are the stack's sides.
FACE_ORDER = (Face.F, Face.B, Face.L, Face.R, Face.U, Face.D)
FACE_WORDS = tuple(face.word for face in FACE_ORDER)

# A cube's six colours, and the four of them that show in a stack.
Faces = tuple[str, ...]
Sides = tuple[str, ...]
# What each cube shows, in the puzzle's order.
Stack = tuple[Sides, ...]


@dataclass(frozen=True)
class Puzzle:
    """A set of cubes, as many as there are colours. `labels` are the user's own names for them."""

    cubes: tuple[Faces, ...]
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_size(len(self.cubes))
        for number, cube in enumerate(self.cubes):
            if len(cube) != 6:
                raise face_count_error(self.name_of(number).capitalize(), cube)
        if len(self.colours) != len(self.cubes):
            raise _colour_count_error(self.cubes)

    @property
    def colours(self) -> tuple[str, ...]:
        return tuple(colour_counts(self.cubes))

    def name_of(self, cube: int) -> str:
        return f"cube {self.labels[cube] if self.labels else cube + 1}"


def colour_counts(cubes: Sequence[Faces]) -> Counter[str]:
    return Counter(colour for cube in cubes for colour in cube)


def is_right(stack: Sequence[Sides]) -> bool:
    """Whether no side shows a colour twice."""
    return all(len(set(side)) == len(stack) for side in zip(*stack, strict=True))


def symmetries(stack: Stack) -> Iterator[Stack]:
    """The stack turned to each of its sides, and the same with every cube upside down."""
    for _ in range(4):
        yield stack
        yield tuple((front, back, right, left) for front, back, left, right in stack)
        stack = tuple((right, left, front, back) for front, back, left, right in stack)


def check_size(cubes: int) -> None:
    if cubes < 1:
        hint = "Write one on each line, such as RBGYBY."
        raise InputError("no-cubes", "There are no cubes.", hint=hint)
    if cubes > MOST_CUBES:
        cause = f"There are {cubes:,} cubes, and the limit is {MOST_CUBES}."
        raise InputError("too-many-cubes", cause, hint="Check the input.")


def face_count_error(where: str, faces: Sequence[str]) -> InputError:
    shown = ", ".join(face[:20] for face in faces[:9]) + (", ..." if len(faces) > 9 else "")
    cause = f"{where} has {counted(len(faces), 'face')} ({shown}), and a cube has 6."
    hint = f"Write its {listed(FACE_WORDS)}, as in RBGYBY or red,blue,green,yellow,blue,yellow."
    return InputError("face-count", cause, hint=hint)


def _colour_count_error(cubes: Sequence[Faces]) -> InputError:
    counts = colour_counts(cubes).most_common()
    tally = [f"{colour[:20]} on {count}" for colour, count in counts]
    if len(tally) > 12:
        tally[4:-7] = ["..."]
    if len(counts) < len(cubes):
        hint = "Check for a cube that is there twice, or for two colours written alike."
    else:
        rarest = [repr(colour[:20]) for colour, _ in counts[len(cubes) :]][-6:]
        hint = f"Check for a missing cube, or for a slip in {listed(rarest, 'or')}."
    return InputError(
        "colour-count",
        f"The puzzle needs as many colours as cubes, but the cubes number {len(cubes)} and the "
        f"colours {len(counts)} (faces of each: {', '.join(tally)}).",
        hint=hint,
    )


def paints(colours: Sequence[str]) -> dict[str, RGB]:
    return {symbol: colour.rgb for symbol, colour in legend(colours, len(colours)).items()}
