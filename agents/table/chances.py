"""Each team's chance of winning over a record, estimated by playing on from its moments."""

import itertools

import numpy as np

from zombi_env.agents.loading import load
from zombi_env.agents.table.arena import Arena
from zombi_env.core.games import Core
from zombi_env.errors import RecordError
from zombi_env.game import Game, Record
from zombi_env.views.resample import resample

ROLLOUTS = 200
MOST_MOMENTS = 60
HORIZON = 4000  # actions, after which a rollout counts as a draw
MOMENTOUS = {"move", "horde", "eaten", "end"}


def _copies_to_play_on(game: Game, seat: int | None) -> Core:
    """Return ROLLOUTS games: redrawn from a seat's view, or true copies with new seeds."""
    seeds = list(range(ROLLOUTS))
    if seat is not None:
        return resample(game.view(seat), seeds)
    core = Core(game.rules, seeds)
    core.rows[:] = game.core.rows[0]
    for number in seeds:
        core.state(number).seed = number
    core.refresh()
    return core


def _expected_scores(game: Game, seat: int | None) -> list[float]:
    """Play copies of the game out with `diplomat` in every seat. Return each team's mean score."""
    if game.result:
        return list(game.result.scores)
    core = _copies_to_play_on(game, seat)
    arena, firsts = Arena(core, [load("diplomat")]), [team[0] for team in core.rosters()]
    for _ in itertools.islice(arena.play(drop_finished=True), HORIZON):
        pass
    total = arena.rewards[:, firsts].sum(0, np.float64)
    unfinished = ROLLOUTS - total.sum()
    return [round(float(each + unfinished / len(firsts)) / ROLLOUTS, 3) for each in total]


def winning_chances(record: Record, seat: int | None = None) -> dict[int, list[float]]:
    """Return each team's expected score over a game, by the number of events that have passed.

    With `seat`, they rest only on what that seat knew. Raises RecordError.
    """
    if not isinstance(record, Record):
        raise RecordError(f"winning_chances takes a Record, not {record!r:.60}")
    record.replay()
    header, events = record.header, record.events
    game = Game(seed=header.seed, rules=header.rules)
    acts = [place for place, event in enumerate(events) if event["type"] == "act"]
    spans = list(itertools.pairwise([*acts, len(events)]))
    wanted = [end for start, end in spans if any(e["type"] in MOMENTOUS for e in events[start:end])]
    wanted = wanted[:: -(len(wanted) // MOST_MOMENTS + 1)]
    found = {0: _expected_scores(game, seat)}
    for start, end in spans:
        game.play(events[start]["move"])
        if end in wanted:
            found[end] = _expected_scores(game, seat)
    return found
