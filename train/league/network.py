"""The networks in torch, each with a critic. The policies that they export need no torch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from zombi_env.agents.bots.neural import own_policy
from zombi_env.agents.bots.neural.critic_features import CRITIC_WIDTH, CriticFeatures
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
from zombi_env.agents.loading import find_class
from zombi_env.agents.table.seeding import seeded_globals
from zombi_env.arrays import Bytes, Floats
from zombi_env.errors import ZombiError
from zombi_env.train.league.backprop import seat_gradients
from zombi_env.train.league.loss import Piece, output_gradients
from zombi_env.train.settings.config import Config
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

    def policy(self, weights: Weights) -> LeaguePolicy:
        """Build the bot that plays with these exported weights."""
        raise NotImplementedError

    def trained_parameters(self) -> dict[str, nn.Parameter]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def autograd(self, piece: Piece, bf16: bool = False) -> Sequence[Tensor]:
        """Return the gradient of the piece's loss at each trained parameter."""
        samples, rows, device = piece.samples, piece.rows, self.value.bias.device
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            logits, hidden = self(samples.tables.take(rows, 0), samples.rest.take(rows, 0))
            secrets = samples.critic_features.take(rows, 0)
            outputs = logits.float(), self.value_logits(hidden, secrets, samples.priors[rows])
        found = [each.detach().cpu().contiguous().numpy() for each in outputs]
        slopes = [np.empty_like(each) for each in found]
        output_gradients(piece, *found, *slopes)
        # A user's logits may depend on no weight, so they are joined with the critic's.
        pairs = zip(outputs, slopes, strict=True)
        total = torch.stack([(each * self.floats(slope)).sum() for each, slope in pairs]).sum()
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


class OwnNetwork(Network):
    """A user's module. Its critic reads the table's features, and shares nothing with it.

    It learns in eval() mode, as it plays, since PPO's ratio must be 1 until a weight moves.
    """

    def __init__(self, kind: Any, players: int, manners: bool, stored: Weights) -> None:
        super().__init__(manners)
        self._kind = kind
        if stored:
            self.own = own_policy.restore_module(kind, players, stored)
        else:
            self.own = own_policy.build_module(kind, players)
        self._behave_as_in_play()
        # A stored critic reads only the features that there were when it was made.
        secrets = int(stored["critic_inputs"].item()) if "critic_inputs" in stored else CRITIC_WIDTH
        tables = len(stored["critic.weight"]) - secrets if "critic.weight" in stored else None
        self._notes["players"] = np.array([players], np.float32)
        self._notes["critic_inputs"] = np.array([secrets], np.float32)
        self.add_critic(secrets, scales(TableFeatures)[:tables], 128)
        self.hidden_matrices = []  # only its author knows which they are

    def _behave_as_in_play(self) -> None:
        """Put the module in eval() mode. Refuse one whose rows would still depend on each other."""
        self.own.eval()
        for name, part in self.own.named_modules():
            if isinstance(part, nn.RNNBase):  # in eval() mode, cuDNN gives them no gradient
                part.training, part.dropout = True, 0
            if isinstance(part, nn.modules.batchnorm._BatchNorm) and part.running_mean is None:
                raise ZombiError(
                    f"the batch norm {name!r} has track_running_stats=False, so a choice would "
                    "depend on the other games in its batch: set it to True, or use LayerNorm"
                )

    def forward(self, tables: Bytes, rest: Bytes) -> tuple[Tensor, Tensor]:
        return own_policy.run_module(self.own, self.floats(rest)), self.floats(tables)

    def policy(self, weights: Weights) -> LeaguePolicy:
        try:
            return own_policy.OwnPolicy(self._kind, weights)
        except ValueError as error:
            raise ZombiError(f"the network cannot load its saved state: {error}") from None

    @torch.no_grad()
    def update_statistics(self, rest: Bytes | None, group: ProcessGroup) -> None:
        if rest is not None:
            self.own.train()
            own_policy.run_module(self.own, self.floats(rest))
            self._behave_as_in_play()
        if buffers := [each for each in self.own.buffers() if each.is_floating_point()]:
            for buffer, mean in zip(buffers, group.average(buffers), strict=True):
                buffer.copy_(mean)

    def export(self) -> Weights:
        return super().export() | own_policy.export_module(self.own)


def make_network(config: Config, weights: Weights | None) -> Network:
    """Build the configured network, with these weights and their shape or with seeded new ones."""
    settings, tables = config.network, config.table_rules()
    network: Network
    with seeded_globals((), config.seed):
        torch.default_generator.manual_seed(config.seed)
        if settings.module:
            kind = find_class(settings.module)
            if own_policy.takes_players(kind) and len({rules.players for rules in tables}) > 1:
                raise ZombiError(
                    f"{settings.module} takes `players`, so it trains at one table size"
                )
            network = OwnNetwork(kind, tables[0].players, settings.manners, weights or {})
        else:
            fresh = Shape(settings.seat, settings.trunk, settings.hidden, settings.critic_width)
            network = SeatNetwork(Shape.of(weights) if weights else fresh, settings.manners)
    if weights:
        network.take(weights)
    return network
