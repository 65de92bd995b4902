"""What one seat knows, typed and ready for JSON. It checks itself as it is read."""

from typing import Any, Self

from pydantic import ValidationInfo, field_validator, model_validator

from zombi_env.files import check_version, parse_json
from zombi_env.views.checks import check_possible
from zombi_env.views.loose import json_text, read_moves, read_rules
from zombi_env.views.parts import VERSION, Position
from zombi_env.views.to_sight import legal_moves, to_sight


class View(Position):
    """Everything that one seat knows, with its legal moves, as a pydantic model.

    Seats are indices into `players`. An optional part that is None is unknown to the viewer.
    """

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        """Parse a view from JSON. A byte-order mark is accepted, and a repeated key is refused."""
        view = super().model_validate_json(text := json_text(json_data), **options)
        parse_json(text)
        return view

    @field_validator("legal_moves", mode="before")
    @classmethod
    def _read_moves(cls, moves: Any) -> Any:
        return read_moves(moves)

    @field_validator("rules", mode="before")
    @classmethod
    def _read_rules(cls, rules: Any, info: ValidationInfo) -> Any:
        return read_rules(rules, [player.team for player in info.data.get("players", ())])

    @field_validator("version")
    @classmethod
    def _check_version(cls, version: Any) -> Any:
        check_version("view", version, VERSION, ValueError)
        return version

    @model_validator(mode="after")
    def _check_and_list_moves(self) -> Self:
        check_possible(self)
        if not self.legal_moves:
            vars(self)["legal_moves"] = legal_moves(to_sight(self))  # the model is frozen
        return self
