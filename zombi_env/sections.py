"""Settings as people type them: in any letter case, and with a hint for an unknown key."""

from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

from zombi_env.errors import one_of, suggest


class Typed(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _normalise_user_input(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        settings: dict[str, Any] = {}
        for key, value in given.items():
            if (name := key.lower()) not in cls.model_fields:
                raise ValueError(f"unknown key {key!r:.60}. {suggest(name, cls.model_fields)}")
            if name in settings:
                raise ValueError(f"key {name!r} is given twice")
            kind = cls.model_fields[name].annotation
            if get_origin(kind) is Literal and isinstance(value, str):
                value = one_of(name, value, get_args(kind))
            if isinstance(value, bool) and kind is not bool:
                raise ValueError(f"{name} is not a switch, so it cannot be {str(value).lower()}")
            settings[name] = value
        return settings
