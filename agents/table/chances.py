"""Each team's chance of winning over a record, estimated by playing on from its moments."""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from zombi_env.agents.loading import load
from zombi_env.agents.table.arena import Arena
from zombi_env.arrays import Floats
from zombi_env.core.games import Core
from zombi_env.errors import RecordError
from zombi_env.game import Game, Record
from zombi_env.views.resample import resample

PLAYER = "neighbour"  # it favours no seat, and each rollout draws new temperaments
ROLLOUTS = 240  # any number of attic cards divides it
MOST_MOMENTS = 120
HORIZON = 4000  # actions, after which a rollout counts as a draw
MOMENTOUS = {"search", "forecast", "shoot", "block", "vote", "horde", "eaten", "end"}


class Moment(NamedTuple):
    """A place in a record, and the games that are equally likely to follow from it."""

    passed: int  # events
    games: list[Game]
    undrawn: bool = False  # a scout's card in those games comes later than this moment


def _copies_to_play_on(game: Game, seat: int | None, seeds: Sequence[int]) -> Core:
    """Return a game for each seed: redrawn from a seat's view, or a true copy."""
    if seat is not None:
        return resample(game.view(seat), list(seeds))
    core = Core(game.rules, seeds)
    core.rows[:] = game.core.rows[0]
    for number, seed in enumerate(seeds):
        core.state(number).seed = seed
    return core


def _cards_left(game: Game) -> list[int]:
    return [card for card, used in enumerate(game.core.state().board.table.used, 1) if not used]


def _play_out(moment: Moment, going: list[Game], seat: int | None) -> Floats:
    """Return each team's total score over these games' share of the rollouts."""
    share = ROLLOUTS // len(moment.games)
    core = Core(going[0].rules, range(share * len(going)))
    for first, game in zip(itertools.count(0, share), going):
        rows = range(first, first + share)
        core.rows[rows] = _copies_to_play_on(game, seat, rows).rows
        if moment.undrawn and game.core.state().forecast:
            for row, card in zip(rows, itertools.cycle(_cards_left(game))):
                core.state(row).forecast = card
    core.refresh()
    arena = Arena(core, [load(PLAYER)])
    for _ in itertools.islice(arena.play(drop_finished=True), HORIZON):
        pass
    return np.asarray(arena.rewards[:, [team[0] for team in going[0].teams]].sum(0))


def expected_scores(moment: Moment, seat: int | None) -> list[float]:
    """Return each team's mean score, with PLAYER in every seat."""
    games = moment.games
    if len(games) == 1 and games[0].result:
        return list(games[0].result.scores)
    scores = np.zeros(len(games[0].teams))
    for result in filter(None, (game.result for game in games)):
        scores += np.divide(result.scores, len(games))
    if going := [game for game in games if not game.result]:
        scores += _play_out(moment, going, seat) / ROLLOUTS
    return [round(float(each + (1 - scores.sum()) / len(scores)), 3) for each in scores]


def _knows_card(game: Game, seat: int | None) -> bool:
    state = game.core.state()
    return bool(state.forecast) and seat in (None, state.board.table.scout)


def _with_each_card(game: Game, seat: int | None) -> Iterator[Game]:
    """Yield a copy for each attic card that may come tonight, for all that the viewer knows."""
    for card in [game.core.state().forecast] if _knows_card(game, seat) else _cards_left(game):
        other = game.copy()
        other.core.state().forecast = card
        yield other


def key_moments(record: Record, seat: int | None) -> Iterator[Moment]:
    """Yield the moments after what may move the chances.

    One move may end a vote and also turn a card. A moment between the two keeps them apart.
    """
    events, game = record.events, Game(seed=record.header.seed, rules=record.header.rules)
    acts = [place for place, event in enumerate(events) if event["type"] == "act"]
    for start, end in itertools.pairwise([*acts, len(events)]):
        move, places = events[start]["move"], {events[at]["type"]: at for at in range(start, end)}
        if "horde" in places:
            others = list(_with_each_card(game, seat))
            for other in others:
                other.play(move)
            yield Moment(places["horde"], others, undrawn=True)
        game.play(move)
        if "forecast" in places and _knows_card(game, seat):
            yield Moment(places["forecast"], [game.copy()], undrawn=True)
        still_applying = end == len(events) or events[end]["move"]["type"] == "apply"
        if MOMENTOUS & places.keys() or ("apply" in places and not still_applying):
            yield Moment(end, [game.copy()])


def winning_chances(record: Record, seat: int | None = None) -> dict[int, list[float]]:
    """Return each team's expected score over a game, by the number of events that have passed.

    With `seat`, they rest only on what that seat knew. Raises RecordError.
    """
    if not isinstance(record, Record):
        raise RecordError(f"winning_chances takes a Record, not {record!r:.60}")
    record.replay()
    start = Moment(0, [Game(seed=record.header.seed, rules=record.header.rules)])
    moments = start, *deque(key_moments(record, seat), MOST_MOMENTS)
    return {moment.passed: expected_scores(moment, seat) for moment in moments}
