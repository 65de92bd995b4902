"""The results of a tournament, as results.json holds them."""

import os
import pkgutil
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from zombi_env.errors import ZombiError, explain
from zombi_env.eval.pairing import Condition
from zombi_env.files import check_version, parse_json, read_text
from zombi_env.rules import ENV_NAME, Rules

VERSION = 1
MAX_BYTES = 200_000_000


class Figure(BaseModel):
    """A mean and its 95% interval over deals."""

    value: float
    low: float
    high: float


class Forfeits(BaseModel):
    """The games that a bot lost by one kind of fault, and what the first one was."""

    bot: str
    fault: Literal["raised", "illegal", "hung", "crashed", "abandoned"]
    games: int
    first: str


class Delegated(BaseModel):
    """The bot that answered all but a model's `questions`, and its own score on the same deals."""

    bot: str
    questions: list[str]
    score: Figure
    difference: Figure  # the model's score less that one, paired by deal


class Score(BaseModel):
    """One match. `change` is an intervention's score less the same deals' without it."""

    bot: str
    field: str
    players: int
    condition: Condition
    score: float
    low: float
    high: float
    fair: float
    games: int
    deals: int
    stopped_early: bool
    larger_team: Figure | None  # the bot's score when its team has four, at an uneven table
    change: Figure | None = None
    without_forfeits: Figure | None = None  # where there were any, and other games too
    delegated: Delegated | None = None
    faults: list[Forfeits]


class CrossPlay(Score):
    """One team of `bot` and `teammate`, who take its seats by turns, against the `field`."""

    teammate: str

    @property
    def figure(self) -> Figure:
        return Figure(value=self.score, low=self.low, high=self.high)


class Place(BaseModel):
    """`rating` is a multiple of the fair share. The true place is from `best` to `worst`."""

    bot: str
    rating: Figure
    best: int
    worst: int
    without_forfeits: Figure | None = None


class Deviation(BaseModel):
    """A bot's deviation rating at one table of three teams."""

    bot: str
    players: int
    rating: Figure
    without_forfeits: Figure | None


class Usage(BaseModel):
    """What a language model was asked. `unusable` answers led to `fallbacks`, or to a new try."""

    bot: str
    requests: int
    prompt_tokens: int
    completion_tokens: int
    unusable: int
    fallbacks: int
    unusable_rate: float


class Conduct(BaseModel):
    bot: str
    players: int
    against: Literal["others", "itself"]
    counts: dict[str, int]
    rates: dict[str, Figure | None]


class Listening(BaseModel):
    bot: str
    players: int
    measures: dict[str, Figure | None]


class Results(BaseModel):
    """A tournament's figures: its ranking, matches, conduct, listening and forfeits."""

    format: Literal["zombi-tournament"] = "zombi-tournament"
    version: int = VERSION
    env: str = ENV_NAME
    seed: int
    stop_early: bool
    bots: dict[str, str]  # a name, and its file's hash or the scripts' version
    tables: list[Rules]
    ranking: list[Place]
    matches: list[Score]
    conduct: list[Conduct]
    listening: list[Listening]
    faults: list[Forfeits]
    deviation: list[Deviation] = []
    cross_play: list[CrossPlay] = []
    usage: list[Usage] = []
    notes: list[str] = []  # figures that are missing, and what else a reader must know

    def _in_short(self, how: str) -> str:
        """Call that function of the module `wording`, which is built on this one."""
        return str(pkgutil.resolve_name(f"zombi_env.eval.reports.wording:{how}")(self))

    def __str__(self) -> str:
        return self._in_short("standings_as_text")

    def _repr_html_(self) -> str:
        return self._in_short("standings_as_html")

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Open a tournament's results.json. Raises ZombiError if it is damaged or too new."""
        text = read_text(path, MAX_BYTES, ZombiError)
        try:
            data = parse_json(text)
        except (ValueError, RecursionError) as error:
            raise ZombiError(f"{path} is not JSON that can be read: {error}") from None
        if not isinstance(data, dict) or data.get("format") != "zombi-tournament":
            raise ZombiError(f"{path} does not hold a tournament's results")
        check_version("results file", data.get("version"), VERSION, ZombiError)
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise ZombiError(f"{path} is damaged: {explain(error)}") from None
