"""What came of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cuberig.common.errors import AmbiguityError, ScanError
from cuberig.solver.model.colours import ORANGE, RED, WESTERN_SCHEME, WHITE, YELLOW, Colour
from cuberig.solver.model.cube import Cube

_CONFUSED_WITH = {RED: ORANGE, ORANGE: RED, WHITE: YELLOW, YELLOW: WHITE}


@dataclass(frozen=True)
class ScanResult:
    """Every distinct cube that could have been seen; nearly always just one.

    With one candidate, `confidence` is the chance that each sticker has its colour by its looks
    alone, and 0 for one that was hidden. `doubtful` are those that looked like another colour.
    The pieces have settled both kinds.
    """

    candidates: tuple[Cube, ...]
    doubtful: tuple[int, ...] = ()
    confidence: tuple[float, ...] = ()

    @property
    def cube(self) -> Cube:
        """The one candidate. Raises `AmbiguousScanError` if there are more."""
        if len(self.candidates) > 1:
            raise AmbiguousScanError(self)
        return self.candidates[0]


class AmbiguousScanError(AmbiguityError):
    def __init__(self, scan: ScanResult) -> None:
        self.scan = scan
        super().__init__(
            "ambiguous-scan",
            f"These faces fit together in {len(scan.candidates)} ways. Find the net that matches "
            "your cube and give its number with --pick, or take the photos upright and in a known "
            "order and give that with --order.",
        )


class SeenFace(NamedTuple):
    """A face as it lay in the view called `name`, and which of its cells are in doubt."""

    name: str
    colours: tuple[Colour, ...]
    doubtful: tuple[int, ...] = ()


class Origin(NamedTuple):
    """One cell of one of the faces that were seen."""

    face: int
    cell: int


@dataclass(frozen=True)
class ScanStatus:
    """How a scan stands: the faces seen, where each lies on a net, and the cube or its refusal."""

    faces: tuple[SeenFace, ...]
    origins: tuple[Origin | None, ...]
    outcome: ScanResult | ScanError

    @property
    def scan(self) -> ScanResult | None:
        return self.outcome if isinstance(self.outcome, ScanResult) else None

    @property
    def code(self) -> str | None:
        """Why the scan is refused, if it is."""
        return self.outcome.code if isinstance(self.outcome, ScanError) else None

    @property
    def needs_no_more_pictures(self) -> bool:
        """More cannot settle a choice of cubes, or whether the camera mirrors."""
        return self.scan is not None or self.code == "mirrored"

    @property
    def net(self) -> tuple[Colour | None, ...]:
        """54 colours in URFDLB order, with None for what has not been seen."""
        return tuple(at and self.faces[at.face].colours[at.cell] for at in self.origins)

    @property
    def marked(self) -> tuple[int, ...]:
        """The stickers of `net` that are in doubt."""
        return tuple(
            n for n, at in enumerate(self.origins) if at and at.cell in self.faces[at.face].doubtful
        )

    def require_scan(self) -> ScanResult:
        if isinstance(self.outcome, ScanError):
            raise self.outcome
        return self.outcome


def provisional_net(faces: Sequence[SeenFace]) -> tuple[Origin | None, ...]:
    """Faces that do not yet make a cube, each where its centre belongs on a usual one."""
    slots: dict[Colour, int] = {}
    for number, face in enumerate(faces):
        slots.setdefault(face.colours[4], number)
    for number, face in enumerate(faces):
        if number not in slots.values():
            preferences = (_CONFUSED_WITH.get(face.colours[4], WHITE), *WESTERN_SCHEME)
            slots[next(colour for colour in preferences if colour not in slots)] = number
    return tuple(
        Origin(slots[colour], cell) if colour in slots else None
        for colour in WESTERN_SCHEME
        for cell in range(9)
    )
