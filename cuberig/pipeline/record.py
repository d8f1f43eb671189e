"""Where a run has got to, kept on disk so that it can be resumed."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from cuberig.common.errors import InputError
from cuberig.common.files import is_there, read_text, state_path, write_atomically
from cuberig.solver.model.colours import Colour
from cuberig.solver.model.cube import Cube
from cuberig.solver.model.validation import validate

FORMAT = 1
_MOST_BYTES = 100_000

_Facelets = Annotated[str, Field(pattern="^[URFDLB]{54}$")]


class _Versioned(BaseModel):
    format: Annotated[int, Field(ge=1)]


class RunRecord(_Versioned):
    """The cube is in one of the `candidates` states, or part way from one to the next.

    `goal` is the state that it was being turned to, if one was given.
    """

    rig: str
    scheme: Annotated[list[Colour], Field(min_length=6, max_length=6)]
    candidates: Annotated[list[_Facelets], Field(min_length=1)]
    in_doubt: list[str]
    goal: _Facelets | None = None

    @property
    def cubes(self) -> list[Cube]:
        return [self._cube(state) for state in self.candidates]

    @property
    def goal_cube(self) -> Cube | None:
        return None if self.goal is None else self._cube(self.goal)

    def _cube(self, facelets: str) -> Cube:
        return validate(Cube(facelets, tuple(self.scheme)).colours)

    def save(self, path: Path) -> None:
        # Written at every action, so it cannot wait for the disk.
        write_atomically(path, self.model_dump_json(indent=1) + "\n", durable=False)


def record_path(rig_name: str, simulated: bool) -> Path:
    """One for each rig, which holds one cube at a time, and another for its simulation."""
    return state_path("sim" if simulated else "run", rig_name, ".json")


def load_record(path: Path) -> RunRecord:
    if not is_there(path):
        cause = f"There is no unfinished run in {path}."
        raise InputError("nothing-to-resume", cause, hint="Scan the cube, or type its state.")
    text = read_text(path, _MOST_BYTES)
    try:
        if _Versioned.model_validate_json(text).format > FORMAT:
            raise InputError(
                "bad-record", f"{path} is from a newer cuberig.", hint="Upgrade to resume it."
            )
        return RunRecord.model_validate_json(text)
    except ValidationError as error:
        cause = f"{path} is damaged or is not a run record."
        raise InputError("bad-record", cause, hint="Scan the cube again instead.") from error
