"""Networks as users write them."""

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


class Narrow(Sized):
    def forward(self, observation):
        return super().forward(observation)[:, :5]
