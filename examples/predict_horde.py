"""An extra loss: `zombi train --network predict_horde:Predicting --out runs/horde`.

A seat that must predict the horde has a reason to listen to the scout.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

PLAIN = 15  # the actions that name no seat and spend nothing
SEAT = ("teammate", "alive", "candidate", "team_size", "pledges", "cards", "room")


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.seat = nn.Sequential(nn.Linear(len(SEAT), 16), nn.ReLU())
        self.trunk = nn.Sequential(nn.Linear(6 * 12 + 3 + 2 * 16, 64), nn.ReLU())
        self.heads = nn.Linear(64, PLAIN + 16 + 1 + 6)

    def forward(self, seen: Any) -> dict[str, Tensor]:
        table, seats = seen["table"], torch.stack([seen["seats"][name] for name in SEAT], -1)
        codes = [table[name] for name in ("phase", "vote", "claim", "forecast", "horde")]
        flags = one_hot(torch.stack([*codes, table["draft"]["step"]], 1).long(), 12).flatten(1)
        each = self.seat(seats)
        hidden = self.trunk(torch.cat([flags, table["zombies"] / 4, each[:, 0], each.mean(1)], 1))
        plain, query, spend, horde = self.heads(hidden).split([PLAIN, 16, 1, 6], 1)
        named, spends = (each * query[:, None]).sum(2), spend.expand(-1, 2 * seats.shape[1])
        return {"logits": torch.cat([plain, named, spends], 1), "horde": horde}


class Predicting(Net):
    def extra_loss(self, outputs: dict[str, Tensor], labels: dict[str, Any]) -> Tensor:
        return 0.1 * cross_entropy(outputs["horde"], labels["horde"] - 1, reduction="none")
