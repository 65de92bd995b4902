"""Settings as people type them: in any letter case, and with a hint for an unknown key."""

from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator

from zombi_env.errors import one_of, suggest


def lowercase_keys(given: dict[Any, Any], model: type[BaseModel], noun: str) -> dict[str, Any]:
    """Return `given` under the model's field names. Refuse unknown keys, and stray booleans."""
    settings: dict[str, Any] = {}
    for key, value in given.items():
        if (name := str(key).lower()) not in model.model_fields:
            raise ValueError(f"unknown {noun} {key!r:.60}. {suggest(name, model.model_fields)}")
        if name in settings:
            raise ValueError(f"{noun} {name!r} is given twice")
        if isinstance(value, bool) and model.model_fields[name].annotation is not bool:
            raise ValueError(f"{name} is not a switch, so it cannot be {str(value).lower()}")
        settings[name] = value
    return settings


class Typed(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _accept_any_letter_case(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        settings = lowercase_keys(given, cls, "key")
        for name, value in settings.items():
            kind = cls.model_fields[name].annotation
            if get_origin(kind) is Literal and isinstance(value, str):
                settings[name] = one_of(name, value, get_args(kind))
        return settings
