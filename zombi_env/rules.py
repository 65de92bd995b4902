"""The game's options."""

import numbers
import secrets
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from zombi_env.errors import RulesError, ZombiError, explain, suggest

ENV_NAME = "zombipocalypse-v0"
MAX_SEED = 2**63 - 1


def _house_rule(default: Any) -> Any:
    """It is written out only if it is in force, so that what a plain game writes never changes."""
    return Field(default, exclude_if=lambda value: value == default)


class Rules(BaseModel):
    """Every option of the game. `teams` and `max_days` follow from `players` if left out."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    players: Annotated[int, Field(ge=6, le=16)] = 9
    """How many seats there are."""
    teams: Annotated[tuple[int, ...], Field(max_length=5)] = ()
    """Each team's size."""
    seating: Literal["drawn", "fixed"] = "drawn"
    """Whether seats fall into teams by lot, or in order."""
    attic_deck: Literal["reshuffled", "drawn_down"] = "reshuffled"
    """Whether the attic cards are shuffled daily, or only once all are used."""
    ballots: Literal["sealed", "open"] = "sealed"
    """Whether ballots are shown together, or as they are cast."""
    talk: Literal["none", "public", "whispers"] = "public"
    """Whether there are claims, pledges and deals, and whispers too."""
    talk_rounds: Annotated[int, Field(ge=1, le=3)] = 1
    """Laps of talk before each ballot."""
    binding: bool = False
    """Whether accepted deals limit the legal ballots."""
    victory: Literal["plurality", "majority"] = "plurality"
    """Whether a team needs the most evacuees, or over half."""
    max_days: Annotated[int, Field(ge=1, le=MAX_SEED)] = 90
    """The last day."""
    applications: Literal["open", "sealed"] = _house_rule("open")
    """Whether rooms are asked for in sight, or shown only after the last."""
    revote: Literal["all", "tied"] = _house_rule("all")
    """Whether all the candidates left stand in a re-vote, or only the tied."""
    ledger: bool = _house_rule(True)
    """Whether seats are shown the ledger."""

    @model_validator(mode="before")
    @classmethod
    def _read_as_typed(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        options: dict[str, Any] = {}
        for key, value in given.items():
            name = str(key).lower()
            if name not in cls.model_fields:
                raise ValueError(f"unknown option {key!r:.60}. {suggest(name, cls.model_fields)}")
            if name in options:
                raise ValueError(f"option {name!r} is given twice")
            if isinstance(value, bool) and name not in ("binding", "ledger"):
                raise ValueError(f"{name} cannot be {value}")
            if value is not None:
                options[name] = value.strip().lower() if isinstance(value, str) else value
        if isinstance(options.get("teams"), str):
            options["teams"] = options["teams"].replace("+", ",").split(",")
        return options

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given, values = self.model_fields_set, self.__dict__
        if any(size not in (3, 4) for size in self.teams):
            raise ValueError(f"teams must have 3 or 4 players each, not {list(self.teams)}")
        if "teams" not in given:
            count = -(-self.players // 4)
            fours = self.players - 3 * count
            values["teams"] = (4,) * fours + (3,) * (count - fours)
        elif "players" not in given and 6 <= sum(self.teams) <= 16:
            values["players"] = sum(self.teams)
        if sum(self.teams) != self.players:
            wanted = f"players ({self.players})" if "players" in given else "between 6 and 16"
            raise ValueError(f"teams {list(self.teams)} must add up to {wanted}")
        if "max_days" not in given:
            values["max_days"] = 10 * self.players
        return self


def make_rules(rules: Rules | None = None, /, **options: Any) -> Rules:
    """Rules from an object or from keywords, with a plain error for an impossible option."""
    if rules is not None:
        if options or not isinstance(rules, Rules):
            raise RulesError("give either a Rules object or options as keywords, such as players=9")
        options = vars(rules)  # model_copy skips the checks, and compiled code relies on them
    try:
        return Rules(**options)
    except ValidationError as error:
        raise RulesError(explain(error)) from None


def make_seed(seed: int | None) -> int:
    """The seed, checked, or a fresh one from the system. One over 63 bits is hashed down."""
    if seed is None:
        return secrets.randbits(63)
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral) or seed < 0:
        raise RulesError(f"seed must be a whole number, 0 or more, not {seed!r:.60}")
    if seed > MAX_SEED:
        return int(np.random.SeedSequence(int(seed)).generate_state(1, np.uint64)[0]) >> 1
    return int(seed)


def check_seat(seat: Any, rules: Rules) -> int:
    """The seat as a plain number, if the table has it."""
    last = rules.players - 1
    if type(seat) is bool or not isinstance(seat, int | np.integer) or not 0 <= seat <= last:
        over = " (the game is over)" if seat is None else ""
        raise ZombiError(f"seat must be a number from 0 to {last}, not {seat!r:.40}{over}")
    return int(seat)
