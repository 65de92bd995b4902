"""Playing a match: one chunk of its deals, or all of them in this process."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from zombi_env.agents.interface.agent import Agent, derive_seed
from zombi_env.agents.interface.guard import Fault
from zombi_env.agents.interface.player import USAGE
from zombi_env.agents.loading import Entrant, find_factory, load
from zombi_env.agents.table.line_up import as_list, load_for
from zombi_env.agents.table.seeding import seeded_globals
from zombi_env.arrays import Ints
from zombi_env.compiled import NONE, Handicap
from zombi_env.core.games import Core
from zombi_env.errors import RulesError
from zombi_env.eval.measures.counter import ConductCounter
from zombi_env.eval.measures.listening import SHAPE, measure_listening
from zombi_env.eval.pairing import HANDICAPS, MAX_DEALS, Entry, Pairing, deal_seeds
from zombi_env.eval.played import ARRAYS, Match, join
from zombi_env.eval.watchdog import Forfeit, GuardedArena, Heartbeat
from zombi_env.rules import Rules, make_rules, make_seed

Team: TypeAlias = Entrant | Sequence[Entrant]  # one bot, or one for each seat
LOST_WORKERS = 2  # in one chunk, after which its match is abandoned
_HANDICAPS = Handicap.BARE | Handicap.MUTE | Handicap.NO_DEALS | Handicap.FORGETFUL


class Chunk:
    """Some consecutive deals of a match, each once for each rotation of the teams.

    The rotations of a deal share their cards, so no bot may link them: the games are shuffled, and
    a bot that might remember anything is built anew for each rotation.
    """

    def __init__(self, pairing: Pairing, index: int, heartbeat: Heartbeat | None = None) -> None:
        self._pairing, self._heartbeat, self._source = pairing, heartbeat, (pairing.seed, index)
        teams, deals = len(pairing.rules.teams), pairing.deals_in(index)
        self._shape = deals, teams
        rng = np.random.default_rng(derive_seed("order", *self._source))
        order = rng.permutation(deals * teams)
        self._unshuffle, self._rotations = order.argsort(), order % teams
        self._seeds = deal_seeds(pairing.seed, index * pairing.chunk_size, deals)[order // teams]
        self._scored = int(pairing.line_up.places[0].max()) + 1  # entrants on the bot's side

    def _load_bots(self) -> tuple[list[Agent], Ints, Ints]:
        """Load the entrants, once for each rotation if they could remember a deal's cards.

        Returns the bots, the index of each one's entrant, and bots' indices, rotations x entrants.
        """
        bots: dict[tuple[int, Agent], int] = {}
        by_entrant = []
        for entrant, spec in enumerate(self._pairing.line_up.entrants):
            first, *seeds = (derive_seed(*self._source, entrant, r) for r in range(self._shape[1]))
            bot = load(spec, first)
            copies = bot, *(bot if bot.pure else bot.seeded(seed) for seed in seeds)
            by_entrant.append([bots.setdefault((entrant, each), len(bots)) for each in copies])
        entrants = np.array([entrant for entrant, _ in bots])
        return [bot for _, bot in bots], entrants, np.transpose(by_entrant)

    def _entrants_by_place(self) -> Ints:
        """Return each game's entrants, games x teams x places. Rotation `t` scores team `t`."""
        places, rotations = self._pairing.line_up.places, self._rotations
        games, teams = np.arange(len(rotations)), np.arange(len(places))
        line_ups: Ints = places[(teams - rotations[:, None]) % len(teams)]
        if self._pairing.condition == "adhoc":
            guests = self._seeds % np.array(self._pairing.rules.teams)[rotations]
            line_ups[games, rotations] = places[1]
            line_ups[games, rotations, guests] = 0
        return line_ups

    def play(self, earlier: Sequence[Forfeit] = ()) -> Match:
        """Play the games. Those that hung or crashed an `earlier` try are forfeited."""
        pairing, line_ups = self._pairing, self._entrants_by_place()
        with seeded_globals(pairing.line_up.entrants, *self._source):
            bots, entrants, by_rotation = self._load_bots()
            remember = pairing.listen or pairing.keep
            core = Core(pairing.rules, self._seeds, remember=remember, observed=False)
            arena, teams = GuardedArena(core, bots, self._heartbeat), core.seat_teams()
            for forfeit in earlier:
                arena.forfeit(forfeit)
            for game in range(len(core) if len(earlier) >= LOST_WORKERS else 0):
                why = f"not played, after {LOST_WORKERS} games of one chunk hung or crashed"
                arena.forfeit(Forfeit(game, earlier[-1].bot, Fault.ABANDONED, why))
            own = pairing.handicaps[0] | HANDICAPS.get(pairing.condition, 0)
            handicaps = np.where(line_ups < self._scored, own, pairing.handicaps[1])
            arena.seat(by_rotation[self._rotations[:, None, None], line_ups], handicaps)
            self._seated = entrants[arena.seating]
            core.name_bots(np.arange(len(core)), np.array(pairing.line_up.names)[self._seated])
            counter = ConductCounter(self._seated < self._scored)
            for _ in arena.play(drop_finished=True):
                counter.read(arena.core.rows, arena.numbers)
        return self._result(arena, core, teams, entrants, counter.counts)

    def _result(
        self, arena: GuardedArena, core: Core, teams: Ints, entrants: Ints, counts: Ints
    ) -> Match:
        """Gather a played arena's figures, back in the order of deals and rotations."""
        games, count = len(core), self._shape[1]
        sides = (teams - self._rotations[:, None]) % count  # each seat's team, from the scored one
        on_team = sides[:, None] == np.arange(count)[:, None]  # games x teams x seats
        table = np.take_along_axis(arena.rewards, on_team.argmax(2), 1).astype(np.float64)
        table = np.round(table * 60) / 60  # 0 or 1/k for k up to 5, without float32's error
        scores, details = table[:, 0].copy(), dict[tuple[int, int], str]()
        faults, culprits = np.zeros(games, np.int8), np.full(games, NONE, np.int8)
        for game, bot, fault, detail in arena.forfeits.values():
            culprits[game] = culprit = entrants.item(bot)
            faults[game] = code = int(fault) if culprit < self._scored else -int(fault)
            details.setdefault((code, culprit), detail)
            blameless = ~(on_team[game] & (self._seated[game] == culprit)).any(1)
            scores[game] = blameless[0] = code < 0
            table[game] = blameless / blameless.sum()
        usage = np.zeros((games, 2, len(USAGE)), np.int64)
        for game, history in core.histories.items():
            for request in history.requests:
                side = int(self._seated[game, request["seat"]] >= self._scored)
                usage[game, side] += [request[name] for name in USAGE]
        arrays: tuple[np.ndarray, ...] = (
            scores,
            counts.astype(np.int32),
            faults,
            culprits,
            np.zeros((games, 0)),
            table,
            usage,
        )
        in_order: dict[str, Any] = {
            name: each[self._unshuffle].reshape(*self._shape, *each.shape[1:])
            for name, each in zip(ARRAYS, arrays, strict=True)
        }
        wanted = self._unshuffle.tolist() if self._pairing.listen or self._pairing.keep else []
        return Match(**in_order, details=details, histories=[core.histories[g] for g in wanted])

    def measure_listening(self, match: Match) -> Match:
        """Add the scored bot's listening measures, if they are wanted, to this chunk's result."""
        pairing = self._pairing
        if pairing.listen:
            mine, entrants = self._seated[self._unshuffle] == 0, pairing.line_up.entrants[:1]
            with seeded_globals(entrants, "listening", *self._source):
                bot = load(entrants[0], derive_seed("listening", *self._source))
                shifts = measure_listening(bot, match.histories, mine, self._heartbeat)
            match = replace(match, shifts=shifts.reshape(*self._shape, *SHAPE))
        return match if pairing.keep else replace(match, histories=[])


def _as_entry(teams: Sequence[Team], rules: Rules) -> Entry:
    """Describe one side of a match, and warn if `rules` are new to one of its bots."""
    seats = tuple(tuple(as_list(team)) for team in teams)
    with seeded_globals(chain(*seats)):  # building a bot must not use up the caller's numbers
        bots = [load_for(each, [rules]) for each in chain(*seats)]
    return Entry(seats, all(bot.fast for bot in bots))


def play_match(
    a: Team,
    b: Team | Sequence[Team],
    rules: Rules,
    deals: int,
    seed: int,
    *,
    handicap: int = 0,
    field_handicap: int = 0,
    adhoc: bool = False,
    listen: bool = False,
    record: bool = False,
) -> Match:
    """Play one team of `a` against `b` in all other seats, in this process.

    Args:
        a: The scored bot, as `load` takes it, or a list with a bot for each seat of its team.
        b: The other teams' bot, or a list with an entry for each, which may be a list by seat.
        rules: The table.
        deals: How many seeds to play. Each is played once with `a` on each team.
        seed: Repeats the match, as `zombi eval --seed` does.
        handicap: Members of `Handicap` for `a`'s seats, joined by `|`.
        field_handicap: The same for `b`'s.
        adhoc: Give `a` one seat, with `b` as its teammates too.
        listen: Also measure how talk moves `a`'s choices, for `Match.listening`.
        record: Keep the games, for `Match.records`.

    Raises:
        BotError: A bot cannot be loaded, raised an exception or moved illegally.
    """
    if not isinstance(deals, int | np.integer) or not 1 <= deals <= MAX_DEALS:
        raise RulesError(f"deals must be a whole number from 1 to {MAX_DEALS:,}, not {deals!r}")
    for given in (handicap, field_handicap):
        if not isinstance(given, int) or isinstance(given, bool) or given & ~_HANDICAPS:
            raise RulesError(f"a handicap is made of members of Handicap, not {given!r:.40}")
    if listen and (handicap or field_handicap):
        raise RulesError("listening is measured without handicaps")
    rules = make_rules(rules)
    plan = _as_entry([a], rules), _as_entry(as_list(b), rules), rules, int(deals), make_seed(seed)
    handicaps = handicap, field_handicap
    pairing = Pairing(*plan, "adhoc" if adhoc else "team", listen, handicaps=handicaps, keep=record)
    chunks = (Chunk(pairing, index) for index in range(pairing.chunks))
    played: Iterable[tuple[Chunk, Match]] = ((chunk, chunk.play()) for chunk in chunks)
    if listen and not find_factory(pairing.line_up.entrants[0]):
        played = list(played)  # questions would use up an object's random numbers, so they go last
    match = join([chunk.measure_listening(result) for chunk, result in played])
    return replace(match, _deals=(pairing.rules.teams, pairing.seed))
