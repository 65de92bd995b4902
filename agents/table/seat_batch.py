"""Games in which a learner has a seat, and bots play on until it has a choice."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike, NDArray

from zombi_env import spaces
from zombi_env.agents.interface.agent import Caller, derive_seed
from zombi_env.agents.interface.names import distinct_names
from zombi_env.agents.loading import Entrant
from zombi_env.agents.table.arena import Arena
from zombi_env.agents.table.line_up import as_list, load_for, number_entrants
from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.batch import Batch
from zombi_env.errors import BotError, IllegalMoveError, RulesError, ZombiError
from zombi_env.rules import Rules, check_keywords, make_seed
from zombi_env.views.from_sight import view_of
from zombi_env.views.view import View

Pool = Entrant | Sequence[Entrant] | Mapping[str, Entrant]
LEARNER = 0  # its index among the arena's bots


def read_pool(pool: Pool) -> tuple[list[Entrant], list[int], list[str]]:
    """Return a pool's distinct entrants, each entry's index among them, and their names."""
    if isinstance(pool, Mapping):
        entrants, names = as_list([*pool.values()]), list(map(str, pool))
        numbers = list(range(len(entrants)))
    else:
        entrants, numbers = number_entrants(as_list(pool))
        names = distinct_names(entrants)
    if "learner" in names:
        raise BotError("the name `learner` is taken: give that bot another label")
    return entrants, numbers, names


def check_places(rules: Rules, seat: int | None, whole_team: bool, teammates: Pool | None) -> None:
    """Refuse a learner's seat that the table lacks, or teammates that it cannot have."""
    whole = isinstance(seat, int | np.integer) and not isinstance(seat, bool)
    if seat is not None and not (whole and 0 <= seat < rules.players):
        raise RulesError(f"seat must be from 0 to {rules.players - 1}, not {seat!r:.40}")
    if whole_team not in (False, True):
        raise RulesError(f"whole_team must be True or False, not {whole_team!r:.40}")
    if teammates is not None and whole_team:
        raise RulesError("with whole_team=True the learner has no bots as teammates")


class SeatBatch(Batch):
    """A `Batch` in which every row is a decision of the learner's. Bots move in between.

    An action that is the learner's only legal one is taken for it.

    Args:
        opponents: Anything that `load` takes, or a list of such. Each team draws one for a game.
        teammates: The same for the learner's team. By default, the opponents' pool.
        seat: The learner's seat. By default it is drawn for each game.
        whole_team: The learner decides for every seat of its team.

    The other arguments are those of `Batch`, without `seeds` and `threads`.
    """

    def __init__(
        self,
        games: int,
        *,
        opponents: Pool = "bloc",
        teammates: Pool | None = None,
        seat: int | None = None,
        whole_team: bool = False,
        seed: int | None = None,
        autoreset: bool = True,
        dtype: Any = "int8",
        illegal: str = "raise",
        record: bool = False,
        rules: Rules | None = None,
        _waits_for_reset: bool = False,
        **options: Any,
    ) -> None:
        check_keywords(SeatBatch, options)
        shown: dict[str, Any] = {"dtype": dtype, "illegal": illegal, "record": record}
        super().__init__(games, seed=seed, autoreset=False, rules=rules, **shown, **options)
        players = self.rules.players
        check_places(self.rules, seat, whole_team, teammates)
        self._seat, self._whole_team, self._autoreset = seat, whole_team, autoreset
        # The core's own arrays show the bots' secrets while they move.
        self._observations, self._masks = self._observations.copy(), self.core.masks.copy()
        self._done, self._rewards = self.core.done.copy(), self.core.rewards.copy()
        self._final_bots = np.full((games, players), "", object)
        self._own_seats = np.zeros(games, np.int64)  # of a whole team, the last asked
        self._arena, self._names, self._ready = Arena(self.core, [Caller()]), ["learner"], False
        self._replaced = np.zeros(games, np.int64)  # illegal actions so far in each game
        self._rng = np.random.default_rng(make_seed(seed))
        self.set_opponents(opponents)
        self.set_teammates(teammates)
        if not _waits_for_reset:
            self.reset(seed)

    @property
    def observations(self) -> NDArray[Any]:
        """The learner's observation in each game, shape (games, features). See `named`."""
        self._check_ready()
        return self._observations

    @property
    def masks(self) -> Bytes:
        """The learner's action mask, int8 of shape (games, actions), with 1 for legal."""
        self._check_ready()
        return self._masks

    @property
    def done(self) -> Flags:
        """Whether each game just ended (without `autoreset`, is over), bool of shape (games,)."""
        return self._done

    @property
    def rewards(self) -> Floats:
        """Each seat's reward, float32 of shape (games, players). 0 unless the game just ended."""
        return self._rewards

    @property
    def final_bots(self) -> NDArray[Any]:
        """Where a game is `done`, each seat's bot by name, or "learner". Shape (games, players)."""
        return np.where(self._done[:, None], self._final_bots, "")

    def set_opponents(self, pool: Pool) -> None:
        """Change the opponents' pool for games that start from now on."""
        self._opponents = self._load_pool(pool)

    def set_teammates(self, pool: Pool | None) -> None:
        """Change the teammates' pool for games that start from now on."""
        check_places(self.rules, self._seat, self._whole_team, pool)
        self._teammates = np.zeros(0, np.int64) if pool is None else self._load_pool(pool)

    def reset(self, seed: int | None = None, _rng: np.random.Generator | None = None) -> None:
        """Start every game anew, as is needed after a bot has failed. A seed repeats the games."""
        self._ready, arena = False, self._arena
        arena.seating[:], self._done[:], self._rewards[:] = LEARNER, False, 0
        self._drop_unused_bots()
        if seed is not None:
            self._rng = np.random.default_rng(make_seed(seed))
            seeds = (derive_seed(make_seed(seed), number) for number in range(len(arena.bots)))
            arena.bots = [bot.seeded(own) for bot, own in zip(arena.bots, seeds, strict=True)]
            arena.steps[:] = 0
        self._rng = _rng or self._rng
        self._deal(np.arange(len(self)))

    def step(self, actions: ArrayLike) -> None:
        """Take the learner's action in each game. On an IllegalMoveError no game changes."""
        self._check_ready()
        core, arena = self.core, self._arena
        legal, illegal = core.made_legal(actions)
        if illegal.any() and not self._replaces:
            game = int(illegal.argmax())
            refusal = core.refusal(game, np.ravel(actions)[game].item())
            raise IllegalMoveError(f"game {game}: {refusal}" if len(illegal) > 1 else refusal)
        self._replaced += illegal
        self.illegal_actions += int(illegal.sum())
        playing, kept, self._ready = ~core.done, len(core.finished), False
        arena.actions[playing] = legal[playing]
        arena.advance()
        self._play_to_learner()
        ended = np.flatnonzero(playing & core.done)
        if core.finished[kept:]:  # in the order of their rows, and not of the bots' last moves
            core.finished[kept:] = [core.histories[game] for game in ended.tolist()]
        self._done[:], self._rewards[:] = core.done, 0
        self._rewards[ended] = arena.rewards[ended]
        self._final_bots[ended] = self._seated(ended)
        for game in ended.tolist():
            self._observations[game] = core.look(game, self._own_seats.item(game))[1]
        if self._autoreset:
            self.restart(ended)

    def random_actions(self) -> Ints:
        """Return a uniformly random legal action for each game, int64 of shape (games,)."""
        self._check_ready()
        return super().random_actions()

    # For `SeatEnv` and `SeatVecEnv`, and private to the project

    def restart(self, games: Ints) -> None:
        """Deal these finished games again. `done` and the like go on showing how they ended."""
        if len(games):
            self._deal(games)

    def spaces(self) -> tuple[Space[Any], Space[Any]]:
        """Return the observation and action spaces of one game."""
        observed = spaces.observation_space(self.rules.players, self._dtype)["observation"]
        return observed, spaces.action_space(self.rules.players)

    def info(self, game: int) -> dict[str, Any]:
        """Return the learner's seat, any count of illegal actions, and how the game has ended."""
        info: dict[str, Any] = {"seat": self._own_seats.item(game)}
        if self._replaces:
            info["illegal_actions"] = self._replaced.item(game)
        if self.core.done[game]:
            info |= self.core.ending(game) | {"bots": self._final_bots[game].copy()}
        return info

    def score(self, game: int) -> float:
        """Return what the learner's team scored if the game is over, without float32's error."""
        result = self.core.result(game)
        return result.rewards[self._own_seats.item(game)] if result else 0.0

    def view(self, game: int) -> View:
        """Return what the learner's seat knows of one game."""
        self._check_ready()
        return view_of(self.core, game, self._own_seats.item(game))

    def _check_ready(self) -> None:
        """Refuse to go on before a reset or after a bot failed: `core` shows another's secrets."""
        if not self._ready:
            raise ZombiError("no game is under way: call reset() first")

    def _deal(self, games: Ints) -> None:
        """Deal these games, and draw the learner's seat and a bot for each team."""
        rng, rules, rows = self._rng, self.rules, np.arange(len(games))
        self._ready = False
        self.core.restart(games, rng.integers(2**63, size=len(games)))
        seats = rng.integers(rules.players, size=len(games))
        if self._seat is not None:
            seats[:] = self._seat
        own_teams = self.core.seat_teams()[games, seats]
        bots = rng.choice(self._opponents, (len(games), len(rules.teams)))
        if self._whole_team:
            bots[rows, own_teams] = LEARNER
        elif len(self._teammates):
            bots[rows, own_teams] = rng.choice(self._teammates, len(games))
        self._own_seats[games], self._replaced[games] = seats, 0
        self._arena.seat(bots[:, :, None], games=games, own_seats=seats)
        self.core.name_bots(games, self._seated(games))
        self._drop_unused_bots()
        self._play_to_learner()

    def _seated(self, games: Ints) -> NDArray[Any]:
        """Return the names of these games' bots, games x seats."""
        return np.array(self._names, object)[self._arena.seating[games]]

    def _play_to_learner(self) -> None:
        """Let the bots move until each game is over or the learner has a choice in it."""
        self._arena.finish()
        core, playing = self.core, ~self.core.done
        np.copyto(self._own_seats, core.seats, where=playing)
        np.copyto(self._observations, core.observations, where=playing[:, None])
        self._masks[:], self._ready = core.masks, True

    def _load_pool(self, pool: Pool) -> Ints:
        """Add a pool's bots to the arena, and return each entry's index among the arena's bots."""
        entrants, numbers, names = read_pool(pool)
        first = len(self._arena.bots)
        self._arena.bots += [load_for(each, [self.rules]) for each in entrants]
        self._names += names
        return np.array([first + number for number in numbers])

    def _drop_unused_bots(self) -> None:
        """Remove the bots that are in no pool and at no table, and renumber the rest."""
        arena = self._arena
        kept = np.zeros(len(arena.bots), np.bool_)
        kept[arena.seating] = kept[self._opponents] = kept[self._teammates] = True
        if not kept.all():
            numbers = kept.cumsum() - 1
            arena.seating = numbers[arena.seating]
            self._opponents, self._teammates = numbers[self._opponents], numbers[self._teammates]
            arena.bots = [arena.bots[at] for at in np.flatnonzero(kept)]
            self._names = [self._names[at] for at in np.flatnonzero(kept)]
