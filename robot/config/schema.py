"""The building blocks of a rig file's tables."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from cuberig.solver.model.geometry import Face

Seconds = Annotated[float, Field(ge=0, le=20)]
Side = Annotated[Face, Field(strict=False)]


class Settings(BaseModel):
    """A table in a rig file. A key that nothing reads is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


# No TOML key is likely to be spelt so. It is left out of the paths that errors give.
WIRING = "[wiring]"


class JointTable(Settings):
    """A joint's table. Keys that are not its own say how it is wired, and are the controller's.

    The controller's class is the context of the validation.
    """

    motor_kind: ClassVar[str]
    wiring: Any = Field(validation_alias=WIRING)

    @model_validator(mode="before")
    @classmethod
    def _set_wiring_apart(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        own = cls.model_fields.keys() - {"wiring"}
        wiring = {key: value for key, value in table.items() if key not in own}
        return {key: table[key] for key in own & table.keys()} | {WIRING: wiring}

    @field_validator("wiring")
    @classmethod
    def _read_wiring(cls, keys: object, info: ValidationInfo) -> object:
        if (model := getattr(info.context, f"{cls.motor_kind}_wiring")) is None:
            raise ValueError(f"this rig's controller cannot drive a {cls.motor_kind}")
        return model.model_validate(keys)
