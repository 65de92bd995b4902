"""Batched bots and Players, as researchers write them. Other processes import them from here."""

import numpy as np

from zombi_env import named
from zombi_env.agents import Player


class Highest:
    def act_batch(self, observations, masks):
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(1)


class Counting:
    """It checks that a seat's rows are its own from `new` on, by the day, which never goes back."""

    calls = 0

    def __init__(self):
        self.days = {}

    def act_batch(self, observations, masks, games, seats, new):
        table = named(observations)["table"]
        assert (table["me"] == seats).all()
        for key, day, fresh in zip(zip(games, seats, strict=True), table["day"], new, strict=True):
            assert day == 1 if fresh else day >= self.days[key]
            self.days[key] = day
        Counting.calls += 1
        return masks.argmax(1)


class Diary(Player):
    finished = []

    def __init__(self, seed=None):
        self.calls, self.events, self.seed = [], [], seed
        self.rng = np.random.default_rng(seed)

    def start(self, view):
        self.calls.append("start")
        self.opening = view

    def hear(self, events):
        self.calls.append("hear")
        self.events += events

    def act(self, view):
        assert view.seat == self.opening.seat
        self.calls.append("act")
        kind = self.rng.choice(sorted({move.type for move in view.legal_moves}))
        return self.rng.choice([move for move in view.legal_moves if move.type == kind])

    def finish(self, result):
        self.calls.append("finish")
        self.result = result
        Diary.finished.append(self)


class Chatty(Diary):
    def say(self, view, move):
        return f'<b>{view.question.type}</b> "from" {view.seat}\n\x1b[2J'
