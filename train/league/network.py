"""The seat network in torch, and what it shares with a user's: a critic, and gradients."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from zombi_env.agents.bots.neural.critic_features import CriticFeatures
from zombi_env.agents.bots.neural.features import SeatFeatures, TableFeatures, scales
from zombi_env.agents.bots.neural.policy import MANNERS, LeaguePolicy, Weights
from zombi_env.agents.bots.neural.seat_policy import (
    ME,
    PLAIN,
    POOL_SCALES,
    TEAMMATE,
    UNSEATED,
    SeatPolicy,
    Shape,
)
from zombi_env.arrays import Bytes, Floats
from zombi_env.train.league.backprop import seat_gradients
from zombi_env.train.league.loss import EXTRA, Piece, output_gradients
from zombi_env.train.support.process_group import ProcessGroup


class Layer(nn.Module):
    """A linear layer that folds its inputs' scales into its weights, which costs nothing."""

    scale: Tensor

    def __init__(self, inputs: int, outputs: int, gain: float, scale: Sequence[float] = ()) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.orthogonal_(torch.empty(inputs, outputs), gain))
        self.bias = nn.Parameter(torch.zeros(outputs))
        by_input = torch.tensor([*scale, *[1.0] * (inputs - len(scale))])[:, None]
        self.register_buffer("scale", by_input, persistent=False)

    def forward(self, *parts: Tensor) -> Tensor:
        """The inputs come in parts, so that no gradient is worked out for mere features."""
        outputs: Tensor = self.bias
        blocks = torch.split(self.weight * self.scale, [part.shape[1] for part in parts])
        for part, block in zip(parts, blocks, strict=True):
            outputs = torch.addmm(outputs, part, block)
        return outputs


class Network(nn.Module):
    """What the trainer needs of any network."""

    hidden_matrices: list[nn.Parameter]  # those that Muon may train
    memory_size = 0
    has_extra_loss = False

    def __init__(self, manners: bool) -> None:
        super().__init__()
        self._notes: Weights = {MANNERS: np.ones(1, np.float32)} if manners else {}

    def add_critic(self, secrets: int, scale: list[float], width: int) -> None:
        """Call it last. It reads `secrets` CriticFeatures, then one input for each `scale`."""
        self._critic_inputs = secrets, len(scale)
        inputs = [*scales(CriticFeatures)[:secrets], *scale]
        self.critic, self.value = Layer(len(inputs), width, 1.4, inputs), Layer(width, 1, 0.1)
        self.prior = Layer(1, 1, 1)
        nn.init.ones_(self.prior.weight)

    def forward(self, tables: Bytes, rest: Bytes) -> tuple[Tensor, Tensor]:
        """The same as `LeaguePolicy.forward`, with gradients."""
        raise NotImplementedError

    def outputs(self, piece: Piece) -> tuple[Tensor, Tensor, Tensor | None]:
        """Return `forward` of the piece's rows, and each one's extra loss if there is any."""
        samples, rows = piece.samples, piece.rows
        logits, hidden = self(samples.tables.take(rows, 0), samples.rest.take(rows, 0))
        return logits, hidden, None

    def policy(self, weights: Weights) -> LeaguePolicy:
        """Build the bot that plays with these exported weights."""
        raise NotImplementedError

    def trained_parameters(self) -> dict[str, nn.Parameter]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def autograd(self, piece: Piece, bf16: bool = False) -> Sequence[Tensor]:
        """Return the gradient of the piece's loss at each trained parameter."""
        samples, rows, device = piece.samples, piece.rows, self.value.bias.device
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            logits, hidden, losses = self.outputs(piece)
            secrets = samples.critic_features.take(rows, 0)
            outputs = logits.float(), self.value_logits(hidden, secrets, samples.priors[rows])
        found = [each.detach().cpu().contiguous().numpy() for each in outputs]
        slopes = [np.empty_like(each) for each in found]
        output_gradients(piece, *found, *slopes)
        # A user's logits may depend on no weight, so they are joined with the critic's.
        pairs = zip(outputs, slopes, strict=True)
        total = torch.stack([(each * self.floats(slope)).sum() for each, slope in pairs]).sum()
        if losses is not None:
            extra = (losses.float() * self.floats(piece.estimates.weights[rows])).sum()
            piece.figures[EXTRA] += extra.item()
            total = total + extra
        return torch.autograd.grad(
            total, [*self.trained_parameters().values()], materialize_grads=True
        )

    def differentiator(self, bf16: bool) -> Callable[[Piece], Sequence[Tensor]]:
        """Return the quickest function that does as `autograd` does, until the weights change."""
        return lambda piece: self.autograd(piece, bf16)

    def update_statistics(self, rest: Bytes | None, group: ProcessGroup) -> None:
        """Update any running statistics from these inputs. Call it between PPO's updates."""

    def floats(self, array: np.ndarray) -> Tensor:
        """Convert to a float32 tensor on this device. NumPy widens bytes faster than torch."""
        return torch.from_numpy(array.astype(np.float32, copy=False)).to(self.value.bias.device)

    def value_logits(self, hidden: Tensor, critic_features: Bytes, priors: Floats) -> Tensor:
        """The critic's logit of the team's expected score, for each sample."""
        secrets, others = self._critic_inputs
        inner = self.critic(self.floats(critic_features[:, :secrets]), hidden[:, :others]).relu_()
        logits: Tensor = self.value(inner) + self.prior(self.floats(priors[:, None]))
        return logits[:, 0].float()

    def layers(self) -> dict[str, Layer]:
        """Our own layers by name, which leaves out a user's module."""
        return {name: layer for name, layer in self.named_children() if isinstance(layer, Layer)}

    @torch.no_grad()
    def export(self) -> Weights:
        """A copy of the weights as a policy file holds them, the critic's included."""
        weights = dict(self._notes)
        for name, layer in self.layers().items():
            weights[f"{name}.weight"] = (layer.weight * layer.scale).cpu().numpy()
            weights[f"{name}.bias"] = layer.bias.cpu().numpy().copy()
        return weights

    @torch.no_grad()
    def take(self, weights: Weights) -> None:
        """The inverse of `export`. A missing or misshapen critic is left as it is."""
        for name, layer in self.layers().items():
            weight, bias = (weights.get(f"{name}.{part}", ()) for part in ("weight", "bias"))
            if (np.shape(weight), np.shape(bias)) == (layer.weight.shape, layer.bias.shape):
                layer.weight.copy_(torch.tensor(weight) / layer.scale.cpu())
                layer.bias.copy_(torch.tensor(bias))


class SeatNetwork(Network):
    def __init__(self, shape: Shape, manners: bool = False) -> None:
        super().__init__(manners)
        self.shape, sizes = shape, {name: each.shape for name, each in shape.layouts().items()}
        self.seat = Layer(*sizes["seat"], 1.4, scales(SeatFeatures)[: shape.seat_inputs])
        self.trunk = Layer(*sizes["trunk"], 1.4, scales(TableFeatures)[: shape.table_inputs])
        self.thought = Layer(*sizes["thought"], 1.4)  # as policy files name it
        self.heads = Layer(*sizes["heads"], 0.1)
        self.add_critic(shape.critic_inputs, [1.0] * shape.hidden, shape.critic)
        self.hidden_matrices = [self.seat.weight, self.trunk.weight, self.thought.weight]

    def forward(self, tables: Bytes, rest: Bytes) -> tuple[Tensor, Tensor]:
        count, players, _ = rest.shape
        table = self.floats(tables[:, : self.shape.table_inputs])
        rows = self.floats(rest[:, :, : self.shape.seat_inputs]).flatten(0, 1)
        each = self.seat(rows).relu_().view(count, players, -1)
        pools = np.stack([rest[:, :, ME], rest[:, :, TEAMMATE], 1 - rest[:, :, TEAMMATE]], 1)
        pooled = torch.bmm(self.floats(pools * np.array(POOL_SCALES)[:, None]), each).flatten(1)
        hidden = self.thought(self.trunk(table, pooled).relu_()).relu_()
        query, plain, spend = self.heads(hidden).split([each.shape[2], PLAIN, UNSEATED - PLAIN], 1)
        pointed = (each * query[:, None]).sum(2)
        return torch.cat([plain, pointed, spend[:, : 2 * players]], 1), hidden

    def policy(self, weights: Weights) -> LeaguePolicy:
        return SeatPolicy(weights)

    def differentiator(self, bf16: bool) -> Callable[[Piece], Sequence[Tensor]]:
        if self.value.bias.device.type != "cpu":
            return super().differentiator(bf16)
        policy, names = SeatPolicy(self.export()), self.trained_parameters()
        scales = {f"{name}.weight": layer.scale.numpy() for name, layer in self.layers().items()}

        def gradients(piece: Piece) -> Sequence[Tensor]:
            found = seat_gradients(policy, piece)
            return [torch.from_numpy(found[name] * scales.get(name, 1)) for name in names]

        return gradients
