"""The seat network in torch, with a critic on top. seat_policy.py runs it in NumPy."""

import numpy as np
import torch
from torch import Tensor, nn

from zombi_env.agents.neural.features import SeatFeatures, TableFeatures, scales
from zombi_env.agents.neural.policy import Weights
from zombi_env.agents.neural.seat_policy import PLAIN, UNSEATED, layer_shapes, memberships
from zombi_env.arrays import Bytes
from zombi_env.train.league.critic_features import CRITIC_WIDTH, CriticFeatures


class Layer(nn.Module):
    """A linear layer that folds its inputs' scales into its weights, which costs nothing."""

    scale: Tensor

    def __init__(self, inputs: int, outputs: int, gain: float, scale: dict[int, float]) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(inputs, outputs), gain))
        self.bias = nn.Parameter(torch.zeros(outputs))
        by_input = torch.tensor([[scale.get(place, 1.0)] for place in range(inputs)])
        self.register_buffer("scale", by_input, persistent=False)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight * self.scale)


class Network(nn.Module):
    def __init__(self, seat: int, trunk: int, hidden: int) -> None:
        super().__init__()
        shapes = layer_shapes(seat, trunk, hidden)
        self.seat = Layer(*shapes["seat"], 1.4, dict(enumerate(scales(SeatFeatures))))
        self.trunk = Layer(*shapes["trunk"], 1.4, dict(enumerate(scales(TableFeatures))))
        self.thought = Layer(*shapes["thought"], 1.4, {})  # as policy files name it
        self.heads = Layer(*shapes["heads"], 0.1, {})
        secrets = dict(enumerate(scales(CriticFeatures)))
        self.critic = Layer(CRITIC_WIDTH + hidden, 32, 1.4, secrets)
        self.value = Layer(32, 1, 0.1, {})

    def forward(self, tables: Bytes, seats: Bytes) -> tuple[Tensor, Tensor]:
        """The logits of the table's actions, and the last shared layer."""
        count, players, _ = seats.shape
        table, rows = self._floats(tables), self._floats(seats)
        pools = self._floats(memberships(seats))
        each = self.seat(rows.flatten(0, 1)).relu_().view(count, players, -1)
        trunk = self.trunk(torch.cat([table, torch.bmm(pools, each).flatten(1)], 1)).relu_()
        hidden = self.thought(trunk).relu_()
        query, plain, spend = self.heads(hidden).split([each.shape[2], PLAIN, UNSEATED - PLAIN], 1)
        pointed = (each * query[:, None]).sum(2)
        return torch.cat([plain, pointed, spend[:, : 2 * players]], 1), hidden

    def _floats(self, array: np.ndarray) -> Tensor:
        """NumPy widens bytes several times faster than torch does."""
        return torch.from_numpy(array.astype(np.float32, copy=False)).to(self.seat.bias.device)

    def judge(self, hidden: Tensor, critic_features: Bytes) -> Tensor:
        """The logit of the team's expected score."""
        inputs = torch.cat([self._floats(critic_features), hidden], 1)
        return self.value.forward(self.critic(inputs).relu_())[:, 0].float()

    def layers(self) -> dict[str, Layer]:
        return {name: layer for name, layer in self.named_children() if isinstance(layer, Layer)}

    @torch.no_grad()
    def export(self) -> Weights:
        """A copy of the weights as a policy file holds them, the critic's included."""
        weights = {}
        for name, layer in self.layers().items():
            weights[f"{name}.weight"] = (layer.weight * layer.scale).cpu().numpy()
            weights[f"{name}.bias"] = layer.bias.cpu().numpy().copy()
        return weights

    @torch.no_grad()
    def take(self, weights: Weights) -> None:
        """The inverse of `export`. A missing or misshapen critic is left as it is."""
        for name, layer in self.layers().items():
            weight, bias = weights.get(f"{name}.weight"), weights.get(f"{name}.bias")
            if weight is None or bias is None:
                continue
            if (weight.shape, bias.shape) == (layer.weight.shape, layer.bias.shape):
                layer.weight.copy_(torch.tensor(weight) / layer.scale.cpu())
                layer.bias.copy_(torch.tensor(bias))
