"""Whole matches and made-up positions for the tests of scripts, search and the arena."""

import numpy as np

from zombi_env import Batch, Rules, View
from zombi_env.agents import load
from zombi_env.agents.interface.agent import Caller
from zombi_env.agents.table.arena import Arena

LADDER = ["tactician", "diplomat", "liar", "trusting", "staller", "martyr"]
OPTIONS = [
    {},
    {"ballots": "open", "talk": "whispers", "attic_deck": "drawn_down", "seating": "fixed"},
    {"binding": True, "talk_rounds": 2, "victory": "majority"},
    {"talk": "none", "max_days": 4},
    {"applications": "sealed", "revote": "tied", "ledger": False},
]


def mixed_table(bots, games, seed=0, handicaps=(0,), **options):
    """An arena with a bot and a handicap drawn for every seat."""
    rng = np.random.default_rng(seed)
    arena = Arena(
        Batch(games, seed=seed, autoreset=False, **options).core, [load(b, 0) for b in bots]
    )
    seating = rng.integers(len(bots), size=arena.seating.shape)
    return seated(arena, seating, rng.choice(handicaps, size=seating.shape))


def seated(arena, seating=0, handicaps=0):
    """The arena, with its bots and handicaps given by seat rather than by team and place."""
    teams = arena.core.seat_teams()
    places = np.tril(teams[:, :, None] == teams[:, None, :], -1).sum(2)
    by_place = np.zeros((2, len(teams), len(arena.core.rules.teams), 4), int)
    for array, by_seat in zip(by_place, (seating, handicaps), strict=True):
        array[np.arange(len(teams))[:, None], teams, places] = by_seat
    arena.seat(*by_place)
    return arena


class Asked(Caller):
    """Keeps the turns that it is given, and leaves them to the test."""

    def decide(self, turns):
        self.given.append((turns.games, turns.sights.copy(), turns.keys.copy()))
        return super().decide(turns)


def choices(core, handicap=0):
    """The games in which a seat has a choice now, with their sights and keys."""
    arena = Arena(core, [asked := Asked()])
    asked.given, arena.handicaps[:] = [], handicap
    arena.ask()
    return asked.given


def step(arena):
    """One step. Gives the actions taken, with -1 for a finished game."""
    arena.ask()
    actions = arena.actions.copy()
    arena.advance()
    return actions


def transcript(arena):
    """Play to the end. Gives the actions, a row for each step."""
    steps = []
    while not arena.core.done.all():
        steps.append(step(arena))
    return np.array(steps)


def shares(bot, field, deals, handicap=0, **options):
    """For each deal, the bot's score over all its teams in turn. A fair one is 1."""
    teams = len(Rules(**options).teams)
    batch = Batch(seeds=np.repeat(np.arange(deals), teams).tolist(), autoreset=False, **options)
    arena, games = Arena(batch.core, [load(field, 0), load(bot, 0)]), np.arange(len(batch))
    ours = batch.core.seat_teams() == (games % teams)[:, None]
    seated(arena, ours, ours * handicap).finish()
    return arena.rewards[games, ours.argmax(1)].astype(float).reshape(deals, teams).sum(1)


def interval(values):
    margin = 1.96 * values.std(ddof=1) / len(values) ** 0.5
    return values.mean() - margin, values.mean() + margin


def position(question, *, teams="000111222", eaten=(), where=None, zombies=(0, 0, 0), **parts):
    """Seat 0's view. Survivors are in the hall, except as `where` changes their fields."""
    players = [
        {"team": int(team), "alive": seat not in eaten, "room": None if seat in eaten else "hall"}
        | (where or {}).get(seat, {})
        for seat, team in enumerate(teams)
    ]
    house = dict(zip(("hall", "attic", "basement"), zombies, strict=True))
    given = {"seat": 0, "hand": {"weapons": 0, "ammo": 0}} | parts
    return View.model_validate({"players": players, "zombies": house, "question": question} | given)


def victim_vote(step, candidates=range(9), **fields):
    return {"type": step, "kind": "victim", "candidates": list(candidates)} | fields


def ledger(lines, players=9):
    return [lines.get(seat, {}) for seat in range(players)]


def pledges(by_seat, players=9):
    return {"pledges": [by_seat.get(seat) for seat in range(players)]}


def finish(arena):
    """Play to the end a batch that does not restart."""
    arena.finish()
