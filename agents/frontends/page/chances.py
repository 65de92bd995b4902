"""Each team's chance of winning over a record, estimated by playing on from its moments."""

import itertools

import numpy as np

from zombi_env.agents.loading import load
from zombi_env.agents.table.arena import Arena
from zombi_env.core.games import Core
from zombi_env.game import Game, Record
from zombi_env.views.resample import resample

ROLLOUTS = 200
MOST_MOMENTS = 60
HORIZON = 4000  # actions, after which a rollout counts as a draw
MOMENTOUS = {"move", "horde", "eaten", "end"}


def _imagined(game: Game, seat: int | None) -> Core:
    """From a seat's view alone or, with no seat, from the true position with new chance."""
    seeds = list(range(ROLLOUTS))
    if seat is not None:
        return resample(game.view(seat), seeds)
    core = Core(game.rules, seeds)
    core.rows[:] = game.core.rows[0]
    for number in seeds:
        core.state(number).seed = number
    core.refresh()
    return core


def _expected_scores(core: Core) -> list[float]:
    teams = core.seat_teams()[0].tolist()
    firsts = [teams.index(team) for team in range(len(core.rules.teams))]
    arena, total = Arena(core, [load("diplomat")]), np.zeros(len(firsts))
    for _ in range(HORIZON):
        arena.step()
        if ended := np.count_nonzero(arena.core.done):
            total += arena.core.rewards[:, firsts].sum(0)
            if ended == len(arena.core):
                break
            if ended > len(arena.core) // 3:
                arena.drop_finished()
    scores: list[float] = (
        ((total + (ROLLOUTS - total.sum()) / len(firsts)) / ROLLOUTS).round(3).tolist()
    )
    return scores


def chances(record: Record, seat: int | None) -> dict[int, list[float]]:
    """By the number of events that have passed. Raises RecordError if the engine disagrees."""
    record.replay()
    header, events = record.header, record.events
    game = Game(seed=header.seed, rules=header.rules)
    acts = [place for place, event in enumerate(events) if event["type"] == "act"]
    spans = list(itertools.pairwise([*acts, len(events)]))
    wanted = [end for start, end in spans if any(e["type"] in MOMENTOUS for e in events[start:end])]
    wanted = wanted[:: -(len(wanted) // MOST_MOMENTS + 1)]
    found = {0: _expected_scores(_imagined(game, seat))}
    for start, end in spans:
        game.play(events[start]["move"])
        if end in wanted:
            found[end] = (
                list(game.result.scores) if game.result else _expected_scores(_imagined(game, seat))
            )
    return found
