"""The building blocks of a rig file's tables."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from cuberig.solver.model.geometry import Face

Seconds = Annotated[float, Field(ge=0, le=20)]
Side = Annotated[Face, Field(strict=False)]


class Settings(BaseModel):
    """A table in a rig file. A key that nothing reads is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def milliseconds(seconds: float) -> int:
    return round(1000 * seconds)
