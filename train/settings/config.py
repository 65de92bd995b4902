"""A training run's settings. docs/training.md explains each.

Stored runs lack any setting added later, so a default that changes play needs a new version.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from zombi_env.agents.bots.shipped import FIRST_LEVELS, NAMES, is_held_out
from zombi_env.agents.loading import CLASS
from zombi_env.errors import ZombiError, explain, suggest
from zombi_env.files import check_version
from zombi_env.rules import Rules, make_seed
from zombi_env.sections import Typed

VERSION = 2
# What a config of version 1 means by the settings that it leaves out.
FIRST_DEFAULTS: dict[str, Any] = {
    "reports": 10,
    "report_deals": 100,
    "ppo.optimizer": "adam",
    "ppo.keep": 1.0,
    "ppo.learning_rate": (3e-3, 1e-4),
    "ppo.entropy": (0.02, 0.005),
    "tables.steps": 256,
    "league.exploiter_updates": 8, "league.strangers": 0.15, "league.defectors": 0.15,
    "league.mixed": 0.15, "league.mute": 0.05, "league.silent": 0.05, "league.field_dropout": 0.08,
    "ppo.minibatch": 2048,
    "league.opponents": {
        "self": 3, "snapshot": 1.5, "exploiter": 0.5, "bloc": 1, "tactician": 1.5, "diplomat": 1.5,
        "liar": 1, "trusting": 0.3, "staller": 0.1, "martyr": 0.1, "random": 0.1,
    },
}  # fmt: skip
SELF, SNAPSHOT, EXPLOITER = "self", "snapshot", "exploiter"
ALIASES = {
    "step_size": "learning_rate",
    "pull": "imitation_weight",
    "whims": "pledge_noise",
    "thought": "hidden",
    "rogues": "defectors",
    "hide": "field_dropout",
}

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, le=1000)]
# At the start and at the end. One number stands for both.
Schedule = Annotated[
    tuple[Amount, Amount], BeforeValidator(lambda v: (v, v) if type(v) in (int, float) else v)
]
Width = Annotated[int, Field(ge=4, le=2048)]


class Section(Typed):
    aliases = ALIASES


class Tables(Section):
    players: Annotated[list[Annotated[int, Field(ge=6, le=16)]], Field(max_length=100)] = []
    games: Annotated[int, Field(ge=2, le=16_384)] = 512
    steps: Annotated[int, Field(ge=64, le=2048)] = 128
    per_update: Annotated[int, Field(ge=1, le=16)] = 2
    variants: Share = 0.0
    frontends: Share = 0.0


class LeagueSettings(Section):
    opponents: dict[str, Amount] = {
        SELF: 3, SNAPSHOT: 1.9, EXPLOITER: 0.1, "bloc": 0.5, "tactician": 0.6, "diplomat": 1.2,
        "liar": 0.4,
    }  # fmt: skip
    teammates: dict[str, Amount] = {"diplomat": 4, SNAPSHOT: 1, "tactician": 1, "bloc": 0.3}
    strangers: Share = 0.05
    defectors: Share = 0.05
    mixed: Share = 0.3
    mute: Share = 0.02
    silent: Share = 0.02
    field_dropout: Share = 0.03
    snapshots: Annotated[int, Field(ge=1, le=100)] = 20
    averaged: Annotated[int, Field(ge=0, le=100)] = 0
    exploiters: Annotated[int, Field(ge=0, le=20)] = 2
    exploiter_updates: Annotated[int, Field(ge=1)] = 4

    @field_validator("opponents", "teammates")
    @classmethod
    def _check_pool(cls, given: dict[str, float]) -> dict[str, float]:
        pool: dict[str, float] = {}
        for typed, weight in given.items():
            word = typed.strip().lower()
            if (name := word if word in (SELF, SNAPSHOT, EXPLOITER, *NAMES) else typed) in pool:
                raise ValueError(f"{name!r:.60} is given twice")
            pool[name] = weight
        pool = {name: weight for name, weight in pool.items() if weight}
        if not pool:
            raise ValueError("needs a bot with a weight above 0")
        return pool

    @model_validator(mode="after")
    def _check_averaged(self) -> Self:
        if self.averaged > self.snapshots:
            raise ValueError(f"averaged is {self.averaged}, but snapshots only {self.snapshots}")
        return self

    def snapshots_due(self, share: float) -> int:
        """How many a run has taken once this share of its budget is spent."""
        return int(share * self.snapshots)

    def exploiters_due(self, share: float) -> int:
        """None comes at the very end, where the learner would never meet it."""
        return min(int(share * (self.exploiters + 1)), self.exploiters)


class NetworkSettings(Section):
    seat: Width = 40
    trunk: Width = 128
    hidden: Width = 64
    critic: Literal["hidden", "own"] = "hidden"
    grow: bool = False
    manners: bool = False
    module: Annotated[str, Field(pattern=f"^({CLASS})?$")] = ""


class PpoSettings(Section):
    optimizer: Literal["adam", "muon"] = "muon"
    learning_rate: Schedule = (1e-2, 2e-4)
    entropy: Schedule = (0.035, 0.005)
    gae_lambda: Share = 0.65
    clip: Annotated[float, Field(gt=0, le=1)] = 0.2
    value: Amount = 2.0
    routine: Annotated[float, Field(gt=0, le=1)] = 0.15
    keep: Annotated[float, Field(gt=0, le=1)] = 0.25
    minibatch: Annotated[int, Field(ge=16, le=1_000_000)] = 4096


class Guidance(Section):
    teacher: str = "diplomat"
    imitation: Annotated[float, Field(ge=0, lt=1)] = 0.04
    imitation_weight: Schedule = (0.005, 0.002)
    broken_promise: Amount = 0.3
    false_claim: Amount = 0.1
    stern_from: Share = 1.0
    silence: Amount = 0.03
    dissent: Amount = 0.06
    offer: Amount = 0.0
    hand_back: Amount = 0.0
    pledge_noise: Share = 0.02


class Config(Section):
    version: int = VERSION
    seed: Annotated[int, Field(ge=0), AfterValidator(make_seed)] = 0
    minutes: Annotated[float, Field(gt=0, le=1e6)] = 10.0
    samples: Annotated[int, Field(ge=0)] = 0
    start_from: str = ""
    use_held_out: bool = False
    device: Literal["cpu", "cuda"] = "cpu"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    threads: Annotated[int, Field(ge=1, le=256)] = 1
    workers: Annotated[int, Field(ge=0, le=256)] = 0
    reports: Annotated[int, Field(ge=0, le=1000)] = 5
    report_deals: Annotated[int, Field(ge=2, le=100_000)] = 50
    baselines: list[str] = ["random", "bloc"]
    rules: dict[str, Any] = {}
    tables: Tables = Tables()
    league: LeagueSettings = LeagueSettings()
    network: NetworkSettings = NetworkSettings()
    ppo: PpoSettings = PpoSettings()
    guidance: Guidance = Guidance()

    @model_validator(mode="before")
    @classmethod
    def _check_version(cls, given: Any) -> Any:
        """It runs before Section's check, since a newer version explains any unknown key."""
        for key, value in given.items() if isinstance(given, dict) else ():
            if key.lower() == "version":
                check_version("config", value, VERSION, ValueError)
        return given

    @field_validator("rules")
    @classmethod
    def _check_rules(cls, options: dict[str, Any]) -> dict[str, Any]:
        Rules(**options)
        return {name.lower(): value for name, value in options.items()}

    @model_validator(mode="after")
    def _check_tables(self) -> Self:
        if self.tables.players and self.rules.keys() & {"players", "teams"}:
            raise ValueError("give tables.players or the rules' players and teams, not both")
        pools = [*self.league.opponents, *self.league.teammates, self.guidance.teacher]
        held = [name for name in (*pools, self.start_from) if is_held_out(name)]
        if held and not self.use_held_out:
            raise ValueError(f"{held[0]} is held out; to train on it, set use_held_out = true")
        return self

    def bot(self, name: str) -> str:
        """What to load for a name. A level means the policy that it named at this version."""
        return FIRST_LEVELS.get(name.strip().lower(), name) if self.version == 1 else name

    def table_rules(self) -> list[Rules]:
        """The tables to draw from. The first is where reports are measured."""
        sizes = self.tables.players
        return [Rules(**self.rules, players=size) for size in sizes] or [Rules(**self.rules)]

    def changed(self, changes: dict[str, Any]) -> "Config":
        """With settings replaced, each named as `section.key` or `key`."""
        settings = self.model_dump()
        for name, value in changes.items():
            section, _, key = name.lower().rpartition(".")
            if section and not isinstance(settings.get(section), dict):
                sections = [name for name, part in settings.items() if isinstance(part, dict)]
                raise ZombiError(f"unknown section {section!r:.60}. {suggest(section, sections)}")
            (settings[section] if section else settings)[ALIASES.get(key, key)] = value
        return make_config(settings, "settings")


def differences(one: Config, other: Config) -> list[str]:
    """The settings that differ, each as `section.key` or `key`."""
    names = []
    for name, value in one:
        if isinstance(value, Section):
            theirs = getattr(other, name)
            names += [f"{name}.{key}" for key, mine in value if mine != getattr(theirs, key)]
        elif value != getattr(other, name):
            names.append(name)
    return names


def best_response(config: Config, target: str) -> Config:
    """Settings for one team that plays `target` alone, and cares for nothing but its score."""
    league = dict.fromkeys(
        ("strangers", "defectors", "mute", "silent", "field_dropout", "exploiters"), 0
    )
    guidance = {name: 0 for name, value in config.guidance if isinstance(value, float)}
    return config.changed(
        {
            "league": league | {"opponents": {target: 1}},
            "guidance": guidance | {"imitation_weight": (0, 0)},
            "network.manners": False,
            "tables.frontends": 0,
            "ppo.learning_rate": (2e-3, 5e-5),
            "ppo.entropy": (0.02, 0.002),
            "baselines": [] if target == SNAPSHOT else [target],
            "use_held_out": True,
        }
    )


def make_config(settings: dict[str, Any], source: str) -> Config:
    try:
        config = Config.model_validate(settings)
    except ValidationError as error:
        raise ZombiError(f"{source}: {explain(error)}") from None
    given = set(config.model_fields_set)
    for section, part in config:
        given |= {f"{section}.{key}" for key in getattr(part, "model_fields_set", ())}
    left_out = {
        name: value
        for name, value in (FIRST_DEFAULTS if config.version == 1 else {}).items()
        if name not in given
    }
    return config.changed(left_out) if left_out else config
