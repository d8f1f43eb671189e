"""The estimator's output types."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cuberig.common.errors import AmbiguityError, Remedy, ScanError
from cuberig.solver.model.colours import Colour, letters_of
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.geometry import Shape, shape_of
from cuberig.vision.colour.provisional import COVERED

IF_MIRRORED = (
    "This reading holds only if the pictures are not mirrored: "
    "another cube fits if the camera mirrors them."
)


@dataclass(frozen=True)
class ScanResult:
    """Every distinct cube that fits the scan; nearly always just one.

    With one candidate, `confidence` is each facelet's probability from its colour alone, or 0 if it
    was hidden, and `doubtful` lists those that looked like another colour. The constraints of a
    legal cube have resolved both kinds. `if_mirrored` are the other cubes that fit if the pictures
    are mirrored, while that is not known. `hidden_centres` says that covered centres are why there
    are several candidates. `faces` are those that were seen.
    """

    candidates: tuple[Cube, ...]
    doubtful: tuple[int, ...] = ()
    confidence: tuple[float, ...] = ()
    if_mirrored: tuple[Cube, ...] = ()
    hidden_centres: bool = False
    faces: tuple["SeenFace", ...] = ()

    @property
    def cube(self) -> Cube:
        """The one candidate. Raises `AmbiguousScanError` if there are more."""
        if len(self.candidates) > 1:
            raise AmbiguousScanError(self)
        return self.candidates[0]


class AmbiguousScanError(AmbiguityError):
    def __init__(self, scan: ScanResult) -> None:
        self.scan = scan
        cause = f"These faces fit together in {len(scan.candidates)} ways."
        if scan.hidden_centres:
            cause = f"Centres are covered, and {len(scan.candidates)} cubes fit what is in view."
        super().__init__("ambiguous-scan", cause, hint=Remedy.PICK_SCANNED)
        if scan.if_mirrored:
            self.add_hints(IF_MIRRORED, Remedy.SAY_IF_MIRRORED)


class MaybeMirroredError(AmbiguityError):
    """One cube fits the pictures as they are, and another fits their mirror image."""

    def __init__(self, scan: ScanResult) -> None:
        self.scan = scan
        cause = f"{IF_MIRRORED} Nothing moves until that is settled."
        super().__init__("maybe-mirrored", cause, hint=Remedy.SAY_IF_MIRRORED)


class SeenFace(NamedTuple):
    """A face as it lies in the observation called `name`, and which of its cells are in doubt.

    A `covered` cell has the colour that its piece gives it, or else `COVERED`.
    """

    name: str
    colours: tuple[Colour, ...]
    doubtful: tuple[int, ...] = ()
    covered: tuple[int, ...] = ()

    @property
    def letters(self) -> str:
        """What was seen, row by row, with ? for a covered sticker."""
        return letters_of(COVERED if n in self.covered else c for n, c in enumerate(self.colours))


class Origin(NamedTuple):
    """Where a facelet was seen: an index into `ScanStatus.faces`, and a cell of that face."""

    face: int
    cell: int


@dataclass(frozen=True)
class ScanStatus:
    """A scan so far: the faces seen, the origin of each facelet, and the result or refusal.

    `if_mirrored` is as for a result, but a refusal may have some too. `contradicted` names the
    observations that a later one of the same face has replaced, and that do not show this cube.
    """

    faces: tuple[SeenFace, ...]
    origins: tuple[Origin | None, ...]
    outcome: ScanResult | ScanError
    if_mirrored: tuple[Cube, ...] = ()
    contradicted: tuple[str, ...] = ()

    @property
    def shape(self) -> Shape:
        return shape_of(self.origins)

    @property
    def scan(self) -> ScanResult | None:
        return self.outcome if isinstance(self.outcome, ScanResult) else None

    @property
    def code(self) -> str | None:
        """The refusal's error code, if there is one."""
        return self.outcome.code if isinstance(self.outcome, ScanError) else None

    @property
    def needs_no_more_pictures(self) -> bool:
        """Whether the scan is read, or needs only the user's choice or word on mirroring."""
        return self.scan is not None or self.code == "mirrored"

    @property
    def net(self) -> tuple[Colour | None, ...]:
        """Each sticker's colour in URFDLB order, with None for what has not been seen."""
        return tuple(at and self.faces[at.face].colours[at.cell] for at in self.origins)

    @property
    def marked(self) -> tuple[int, ...]:
        """The facelets of `net` that are in doubt."""
        return marked_facelets(self.faces, self.origins)

    def require_scan(self) -> ScanResult:
        if isinstance(self.outcome, ScanError):
            raise self.outcome
        return self.outcome


def marked_facelets(faces: Sequence[SeenFace], origins: Sequence[Origin | None]) -> tuple[int, ...]:
    return tuple(n for n, at in enumerate(origins) if at and at.cell in faces[at.face].doubtful)
