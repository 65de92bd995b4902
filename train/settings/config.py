"""A training run's settings. To change a default, give config_file.py a new version."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from zombi_env.agents.bots.shipped import NAMES, is_held_out
from zombi_env.agents.loading import CLASS
from zombi_env.errors import ZombiError, explain, suggest
from zombi_env.rules import Rules, make_seed
from zombi_env.sections import Typed

SELF, SNAPSHOT, EXPLOITER = "self", "snapshot", "exploiter"
WIDTHS = "network.seat", "network.trunk", "network.hidden", "network.critic_width"
OWN_CODE = {"network": "network.module", "reward": "guidance.reward"}  # by their flags
BUDGETS = "minutes", "samples", "games"
HARDWARE = "workers", "threads", "device"
COSTS = (
    "broken_promise",
    "false_claim",
    "silence",
    "dissent",
    "offer",
    "hand_back",
    "refusal",
    "disloyalty",
)
USUAL_SIZES = 9, 9, 9, 9, 9, 9, 9, 9, 8, 8, 6, 12

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0, le=1000)]
# At the start and at the end. One number stands for both.
Schedule = Annotated[
    tuple[Amount, Amount], BeforeValidator(lambda v: (v, v) if type(v) in (int, float) else v)
]
Width = Annotated[int, Field(ge=4, le=2048)]


class Tables(Typed, use_attribute_docstrings=True):
    players: Annotated[list[Annotated[int, Field(ge=6, le=16)]], Field(max_length=100)] = []
    """Table sizes to draw from; repeat one to weight it. Empty: the size in `rules`."""
    other_sizes: bool = True
    """If neither names a size, a third of the seat network's rollouts are at sizes besides 9."""
    games: Annotated[int, Field(ge=2, le=16_384)] = 1024
    """Games played side by side in one rollout."""
    steps: Annotated[int, Field(ge=64, le=2048)] = 64
    """Actions taken in each game of a rollout, at least 64. Unfinished games go on in the next."""
    per_update: Annotated[int, Field(ge=1, le=16)] = 2
    """Rollouts for each update. They run in parallel, so raise it to use more cores."""
    variants: Share = 0.05
    """Share of games whose options (talk, ballots, victory and so on) are drawn at random."""
    frontends: Share = 0.05
    """Share of games that mimic playing with people in another app: house rules, views that lack
    optional parts, and `league.teammates` in the other seats, some with a whim for one room."""


class LeagueSettings(Typed, use_attribute_docstrings=True):
    opponents: dict[str, Amount] = {
        SELF: 5, SNAPSHOT: 2, "bloc": 0.4, "tactician": 0.3, "diplomat": 0.6, "liar": 0.2,
    }  # fmt: skip
    """Who plays the other teams, by weight: `self`, `snapshot`, `exploiter` or any bot. Your
    table replaces this one, so name all that should play."""
    teammates: dict[str, Amount] = {"diplomat": 4, SNAPSHOT: 1, "tactician": 1, "bloc": 0.3}
    """Who joins the learner's team in a game with `strangers`, by weight."""
    strangers: Share = 0.15
    """Share of games in which a bot from `teammates` takes some seats of the learner's team."""
    defectors: Share = 0
    """Share of games that are self-play with one team that may break its word at no cost."""
    mixed: Share = 0.3
    """Share of games in which each opposing team's bot is drawn separately."""
    mute: Share = 0.02
    """Chance that a team of the learner's cannot speak in a game."""
    scrambled: bool = False
    """What the learner and its past selves say reaches every other seat as noise."""
    silent: Share = 0.02
    """Share of games in which only one team, the learner's, can speak."""
    field_dropout: Share = 0.03
    """Chance that a team of the learner's plays a game without optional parts of its views."""
    forgetful: Share = 0.4
    """Chance that it plays one without the seats' habits, which few frontends send."""
    snapshots: Annotated[int, Field(ge=1, le=100)] = 20
    """Frozen copies of the learner, taken evenly over the run, that it then plays against."""
    averaged: Annotated[int, Field(ge=0, le=100)] = 0
    """Above 0, the final policy has the mean weights of this many last snapshots."""
    exploiters: Annotated[int, Field(ge=0, le=20)] = 2
    """If `opponents` gives `exploiter` a weight: how many best responses to the learner are
    trained, evenly over the run."""
    exploiter_updates: Annotated[int, Field(ge=1)] = 4
    """PPO updates spent on each exploiter."""

    @field_validator("opponents", "teammates")
    @classmethod
    def _check_pool(cls, given: dict[str, float]) -> dict[str, float]:
        """Put built-in names in lower case, and drop the bots of weight 0."""
        pool: dict[str, float] = {}
        for typed, weight in given.items():
            word = typed.strip().lower()
            if (name := word if word in (SELF, SNAPSHOT, EXPLOITER, *NAMES) else typed) in pool:
                raise ValueError(f"{name!r:.60} is given twice")
            pool[name] = weight
        if not any(pool.values()):
            raise ValueError("needs a bot with a weight above 0")
        return {name: weight for name, weight in pool.items() if weight}

    @model_validator(mode="after")
    def _refuse_averaging_more_snapshots_than_are_kept(self) -> Self:
        if self.averaged > self.snapshots:
            raise ValueError(f"averaged is {self.averaged}, but snapshots only {self.snapshots}")
        return self

    def snapshots_due(self, share: float) -> int:
        """How many snapshots a run has taken once this share of its budget is spent."""
        return int(share * self.snapshots)

    def exploiters_due(self, share: float) -> int:
        """The same for exploiters. None is trained at the very end, where it would never play."""
        return min(int(share * (self.exploiters + 1)), self.exploiters)


class NetworkSettings(Typed, use_attribute_docstrings=True):
    seat: Width = 64
    """Width of the layer that encodes each seat."""
    trunk: Width = 128
    """Width of the layer that joins the table's features with the pooled seats."""
    hidden: Width = 128
    """Width of the last hidden layer, which feeds the action heads and the critic."""
    critic_width: Width = 64
    """Width of the critic's own layer."""
    critic: Literal["hidden", "own"] = "hidden"
    """`hidden`: the critic also sees the game's secrets. `own`: only what the policy sees."""
    grow: bool = False
    """Widen the `start_from` policy to the widths above, in place of keeping its own."""
    manners: bool = True
    """Mask the actions that break [fixed norms](champion.md#manners), in training and in play."""
    module: Annotated[str, Field(pattern=f"^({CLASS})?$")] = ""
    """A torch module of your own, as `module:Class`. `--network` sets it."""


class PpoSettings(Typed, use_attribute_docstrings=True):
    optimizer: Literal["adam", "muon"] = "muon"
    """`muon` for the hidden matrices with Adam for the rest, or `adam` for all."""
    learning_rate: Schedule = (7e-3, 5e-5)
    """The optimisers' learning rate."""
    entropy: Schedule = (0.03, 0.0)
    """Weight of the entropy bonus."""
    gae_lambda: Share = 0.75
    """GAE's lambda, applied from each decision of a seat to that seat's next."""
    clip: Annotated[float, Field(gt=0, le=1)] = 0.2
    """PPO's clipping range for the probability ratio."""
    value: Amount = 2.0
    """Weight of the critic's loss."""
    routine: Annotated[float, Field(gt=0, le=1)] = 0.15
    """Subsampling: the chance to learn from a sample whose action was all but certain. Those that
    are kept are weighted up, so the gradient stays unbiased. 1 keeps them all."""
    keep: Annotated[float, Field(gt=0, le=1)] = 0.25
    """Subsampling: the largest share of all samples to learn from. To get under it, samples with
    small advantages are dropped most often. 1 sets no limit."""
    minibatch: Annotated[int, Field(ge=16, le=1_000_000)] = 4096
    """Samples for each gradient step, over all processes and before subsampling."""


class Guidance(Typed, use_attribute_docstrings=True):
    reward: Annotated[str, Field(pattern=f"^({CLASS})?$")] = ""
    """[A reward of your own](methods.md#a-reward), as `module:function`. `--reward` sets it."""
    teacher: str = "diplomat"
    """The built-in bot or policy file that the learner imitates."""
    imitation: Annotated[float, Field(ge=0, lt=1)] = 0.04
    """Share of the budget, at its start, spent imitating the teacher and ignoring the score."""
    imitation_weight: Schedule = (0.005, 0.002)
    """Weight of the imitation loss after that."""
    broken_promise: Amount = 0.3
    """Cost of a ballot against the seat's own pledge or truce."""
    false_claim: Amount = 0.1
    """Cost of claiming or whispering another attic card than the true one."""
    stern_from: Share = 1.0
    """Share of the budget after which `broken_promise` and `false_claim` double."""
    silence: Amount = 0.03
    """Cost of passing in talk without having pledged, or of making no claim as the scout."""
    dissent: Amount = 0.06
    """Cost of not joining a teammate's pledge when the vote is for one place."""
    offer: Amount = 0.03
    """Cost of offering a deal."""
    hand_back: Amount = 0.6
    """Cost of giving a card straight back to the seat that gave it."""
    refusal: Amount = 0
    """Cost of declining a teammate's offer."""
    disloyalty: Amount = 0
    """Cost of naming a teammate as the victim while an opponent could be named, or of declining a
    teammate's offer for the seat's own pledge."""
    pledge_noise: Share = 0.02
    """Share of the learner's pledges made at random, so that its teammates have to listen."""


class Config(Typed, use_attribute_docstrings=True):
    seed: Annotated[int, Field(ge=0), AfterValidator(make_seed)] = 0
    """Seeds the first weights, the games and every random draw."""
    minutes: Annotated[float, Field(gt=0, le=1e6)] = 10.0
    """The budget in minutes, not counting compilation."""
    samples: Annotated[int, Field(ge=0)] = 0
    """Above 0, the budget in samples, in place of `minutes`."""
    games: Annotated[int, Field(ge=0)] = 0
    """Above 0, the budget in finished games, in place of `minutes`."""
    start_from: str = ""
    """A shipped policy or a policy file to train on from. It sets the network's widths."""
    use_held_out: bool = False
    """Allow training on the bots that the suite holds out for testing."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where gradients are computed: `cpu` or `cuda`. Games are always played on the CPU."""
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """`fp32`, `bf16`, or `auto`: bf16 on a GPU or processor (AMX) that has it built in. On a
    processor it bears only on a network of your own."""
    threads: Annotated[int, Field(ge=1, le=256)] = 1
    """Torch's threads in each worker."""
    workers: Annotated[int, Field(ge=0, le=256)] = 0
    """Threads that play rollouts and compute gradients. 0: one for each core."""
    reports: Annotated[int, Field(ge=0, le=1000)] = 5
    """How many times in a run the policy is evaluated, at the first table size, besides once at the
    start."""
    report_deals: Annotated[int, Field(ge=2, le=100_000)] = 50
    """Deals in each match of such an evaluation."""
    baselines: list[str] = ["random", "bloc"]
    """The bots that it is evaluated against."""
    rules: dict[str, Any] = {}
    """Any [options of the game](rules.md), such as `rules.talk`."""
    tables: Tables = Tables()
    league: LeagueSettings = LeagueSettings()
    network: NetworkSettings = NetworkSettings()
    ppo: PpoSettings = PpoSettings()
    guidance: Guidance = Guidance()

    @field_validator("rules")
    @classmethod
    def _check_rules(cls, options: dict[str, Any]) -> dict[str, Any]:
        Rules(**options)
        return {name.lower(): value for name, value in options.items()}

    @model_validator(mode="after")
    def _refuse_contradictions_and_held_out_bots(self) -> Self:
        if self.samples and self.games:
            raise ValueError("give a budget in samples or in games, not both")
        if self.tables.players and self.rules.keys() & {"players", "teams"}:
            raise ValueError("give tables.players or the rules' players and teams, not both")
        pools = [*self.league.opponents, *self.league.teammates, self.guidance.teacher]
        held = [name for name in (*pools, self.start_from) if is_held_out(name)]
        if held and not self.use_held_out:
            raise ValueError(f"{held[0]} is held out; to train on it, set use_held_out = true")
        return self

    def table_rules(self) -> list[Rules]:
        """The rules at each table size to draw from. Reports use the first."""
        named = self.rules.keys() & {"players", "teams"}
        # A user's network may fit only one size.
        usual = (
            USUAL_SIZES if self.tables.other_sizes and not (named or self.network.module) else ()
        )
        sizes = self.tables.players or usual
        return [Rules(**self.rules, players=size) for size in sizes] or [Rules(**self.rules)]

    def changed(self, changes: dict[str, Any]) -> "Config":
        """Return a copy with settings replaced, each named as `section.key` or `key`."""
        settings = self.model_dump()
        for name, value in changes.items():
            section, _, key = name.lower().rpartition(".")
            if section in ("league.opponents", "league.teammates"):
                raise ZombiError(f"give all of {section} at once, as in {section}={{a=1, b=2}}")
            if section and not isinstance(settings.get(section), dict):
                sections = [name for name, part in settings.items() if isinstance(part, dict)]
                raise ZombiError(f"unknown section {section!r:.60}. {suggest(section, sections)}")
            (settings[section] if section else settings)[key] = value
        return make_config(settings, "settings")

    def flat(self) -> dict[str, Any]:
        """Every setting's value, by its name as `changed` takes it."""
        plain = {name: value for name, value in self if not isinstance(value, Typed)}
        sections = ((name, part) for name, part in self if name not in plain)
        return plain | {f"{name}.{key}": value for name, part in sections for key, value in part}

    def differences(self, other: "Config") -> list[str]:
        theirs = other.flat()
        return [name for name, value in self.flat().items() if value != theirs[name]]


def best_response(config: Config, target: str) -> Config:
    """Settings for one team that plays `target` alone, and cares for nothing but its score."""
    league = "strangers", "defectors", "mute", "silent", "field_dropout", "forgetful", "exploiters"
    return config.changed(
        {
            "league": dict.fromkeys(league, 0) | {"opponents": {target: 1}},
            "guidance": {
                name: 0 for name, _ in config.guidance if name not in ("teacher", "reward")
            },
            "tables.frontends": 0,
            "tables.other_sizes": False,
            "ppo.learning_rate": (2e-3, 5e-5),
            "ppo.entropy": (0.02, 0.002),
            "baselines": [] if target == SNAPSHOT else [target],
            "use_held_out": True,
        }
    )


def make_config(settings: dict[str, Any], source: str) -> Config:
    """Check today's settings. An error begins with `source`, which says where they came from."""
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise ZombiError(f"{source}: {explain(error)}") from None
