"""The game's options."""

import inspect
import numbers
import secrets
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from zombi_env.errors import RulesError, ZombiError, explain, suggest
from zombi_env.sections import lowercase_keys

ENV_NAME = "zombipocalypse-v0"
MAX_SEED = 2**63 - 1
DERIVED_DEFAULTS = ("teams", "max_days")  # the options whose defaults follow from `players`


def _house_rule(default: Any) -> Any:
    """Declare an option that is serialised only if it differs from its default."""
    return Field(default, exclude_if=lambda value: value == default)


class Rules(BaseModel):
    """The game's options, validated and immutable, as in `Rules(players=6, talk="none")`."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    players: Annotated[int, Field(ge=6, le=16)] = 9
    """The number of players, from 6 to 16."""
    teams: Annotated[tuple[int, ...], Field(max_length=5)] = ()
    """Team sizes, each 3 or 4, such as 4+3+3. By default there are as few teams as possible."""
    seating: Literal["drawn", "fixed"] = "drawn"
    """`drawn`: seats join teams at random. `fixed`: each team has consecutive seats, from 0."""
    attic_deck: Literal["reshuffled", "drawn_down"] = "reshuffled"
    """`reshuffled`: any attic card may come each day. `drawn_down`: none repeats until all have."""
    ballots: Literal["sealed", "open"] = "sealed"
    """`sealed`: ballots are revealed after the last one. `open`: each is seen as it is cast."""
    talk: Literal["none", "public", "whispers"] = "public"
    """`public`: claims, pledges and deals. `whispers`: also a team-only claim. `none`: no talk."""
    talk_rounds: Annotated[int, Field(ge=1, le=3)] = 1
    """How many turns to talk each voter gets before a ballot, from 1 to 3."""
    binding: bool = False
    """Whether a ballot that would break an accepted deal is illegal."""
    victory: Literal["plurality", "majority"] = "plurality"
    """`plurality`: the team with most survivors wins. `majority`: it needs over half of them."""
    max_days: Annotated[int, Field(ge=1, le=MAX_SEED)] = 90
    """The game ends after this many days at the latest. By default it is 10 for each player."""
    applications: Literal["open", "sealed"] = _house_rule("open")
    """`open`: each application for a room is public. `sealed`: all are secret until the last."""
    revote: Literal["all", "tied"] = _house_rule("all")
    """Who stands in a re-vote: `all` the remaining candidates, or only the `tied` ones."""
    ledger: bool = _house_rule(True)
    """Whether seats see the ledger, which counts each seat's kept and broken promises."""

    @model_validator(mode="before")
    @classmethod
    def _normalise_user_input(cls, given: Any) -> Any:
        """Accept any letter case, None for a default, and teams as text such as "4+3"."""
        if not isinstance(given, dict):
            return given
        options: dict[str, Any] = {}
        for name, value in lowercase_keys(given, cls, "option").items():
            if value is not None:
                options[name] = value.strip().lower() if isinstance(value, str) else value
        if isinstance(options.get("teams"), str):
            options["teams"] = options["teams"].replace("+", ",").split(",")
        return options

    @model_validator(mode="after")
    def _derive_teams_and_days(self) -> Self:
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


def check_keywords(
    function: Callable[..., Any], options: Iterable[str], more: Iterable[str] = ()
) -> None:
    """Refuse a keyword that is no rule and not in `more`, and suggest the function's own too."""
    own = inspect.signature(function).parameters.values()
    known = [*Rules.model_fields, *more]
    for name in options:
        if name.lower() not in known:
            named = [
                each.name for each in own if each.kind == each.KEYWORD_ONLY and each.name[0] != "_"
            ]
            raise RulesError(f"unknown keyword {name!r:.60}. {suggest(name, [*named, *known])}")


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
