"""Networks as users write them."""

import math
import random

import numpy as np
import torch
from torch import nn


class Pointer(nn.Module):
    """It fits any table."""

    def __init__(self):
        super().__init__()
        self.phases, self.seat = nn.Embedding(12, 15), nn.Linear(2, 1)
        self.register_buffer("count", torch.tensor(7))

    def forward(self, observation):
        seats = observation["seats"]
        assert observation["bonds"].shape[1:] == (seats.tensor.shape[1],) * 2
        assert (
            observation["table"]["draft"]["step"].shape == observation["table"]["zombies"].shape[:1]
        )
        named = self.seat(torch.stack([seats["teammate"], seats["team_size"]], -1))[..., 0]
        plain = self.phases(observation["table"]["phase"].long())
        return torch.cat([plain, named, torch.zeros_like(named).repeat(1, 2)], 1)


class Sized(nn.Module):
    def __init__(self, players):
        super().__init__()
        self.out = nn.Linear(players, 15 + 3 * players)

    def forward(self, observation):
        return self.out(observation["seats"]["alive"])


class Regularised(Sized):
    def __init__(self, players):
        super().__init__(players)
        self.norm, self.drop = nn.BatchNorm1d(players), nn.Dropout(0.5)
        self.mixing = torch.randn(players, players)  # not in the state

    def forward(self, observation):
        return self.out(self.drop(self.norm(observation["seats"]["cards"] @ self.mixing)))


class Untracked(Regularised):
    def __init__(self, players):
        super().__init__(players)
        self.norm = nn.BatchNorm1d(players, track_running_stats=False)


class Noisy(Sized):
    def forward(self, observation):
        logits = super().forward(observation)
        return logits + torch.randn_like(logits) * (random.random() + np.random.random())


class NoisyBot:
    def __init__(self):
        self.taste = torch.rand(1, 63) + 0.01

    def act_batch(self, observations, masks):
        return torch.multinomial(torch.tensor(masks) * self.taste[:, : masks.shape[1]], 1)[:, 0]


class Noted(Sized):
    """It has state that is not finite float32 numbers."""

    def __init__(self, players):
        super().__init__(players)
        self.register_buffer("mask", torch.tensor([0, -math.inf]))
        self.register_buffer("large", torch.tensor(2**40 + 1))
        self.notes = {"calls": 0, 7: (None, "é", -math.inf, [torch.tensor([2**40 + 1])])}

    def get_extra_state(self):
        return self.notes

    def set_extra_state(self, state):
        self.notes = state

    def forward(self, observation):
        self.notes["calls"] += 37
        return super().forward(observation)


class Counting(Sized):
    """Its only running statistic is extra state."""

    passes = np.float32(0)

    def get_extra_state(self):
        return self.passes

    def set_extra_state(self, state):
        self.passes = np.float32(state)

    def forward(self, observation):
        self.passes += self.training
        return super().forward(observation)


class Unstorable(Noted):
    def get_extra_state(self):
        return {"when": object()}


class Forgetful(Noted):
    def set_extra_state(self, state):
        raise LookupError("no such note")


class Root(Sized):
    """Its logits are finite, and the branch that is not taken has a NaN gradient."""

    def forward(self, observation):
        logits = super().forward(observation)
        return torch.where(logits > 0, logits.sqrt(), logits)


class Narrow(Sized):
    def forward(self, observation):
        return super().forward(observation)[:, :5]
