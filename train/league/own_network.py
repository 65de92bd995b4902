"""A user's torch module as a network to train, and the choice between it and the seat network."""

from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from zombi_env.agents.bots.neural import own_module
from zombi_env.agents.bots.neural.critic_features import CRITIC_WIDTH
from zombi_env.agents.bots.neural.features import TableFeatures, scales
from zombi_env.agents.bots.neural.own_module import Outputs
from zombi_env.agents.bots.neural.own_policy import restored_policy
from zombi_env.agents.bots.neural.policy import LeaguePolicy, Weights
from zombi_env.agents.bots.neural.seat_policy import Shape
from zombi_env.agents.interface.guard import guarding
from zombi_env.agents.loading import find_class
from zombi_env.agents.table.seeding import seeded_globals
from zombi_env.arrays import Bytes, Ints
from zombi_env.errors import BotError, ZombiError
from zombi_env.layout import named
from zombi_env.train.league.labels import named_labels
from zombi_env.train.league.loss import Piece
from zombi_env.train.league.network import Network, SeatNetwork
from zombi_env.train.league.samples import Samples
from zombi_env.train.settings.config import Config
from zombi_env.train.support.process_group import ProcessGroup


class OwnNetwork(Network):
    """A user's module. Its critic reads the table's features, and shares nothing with it.

    It learns in eval() mode, as it plays, since PPO's ratio must be 1 until a weight moves.
    """

    def __init__(self, kind: Any, players: int, manners: bool, stored: Weights) -> None:
        super().__init__(manners)
        self._kind = kind
        if stored:
            self.own = own_module.restore_module(kind, players, stored)
        else:
            self.own = own_module.build_module(kind, players)
        self._behave_as_in_play()
        self.memory_size = own_module.memory_size(self.own)
        self.has_extra_loss = hasattr(self.own, "extra_loss")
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
        return own_module.run_module(self.own, self.floats(rest))["logits"], self.floats(tables)

    def outputs(self, piece: Piece) -> tuple[Tensor, Tensor, Tensor | None]:
        samples, rows = piece.samples, piece.rows
        if samples.memories.shape[1]:
            outputs = self._unrolled(samples, rows)
        else:
            outputs = own_module.run_module(self.own, self.floats(samples.rest[rows]))
        losses = self._extra_losses(outputs, samples, rows) if self.has_extra_loss else None
        return outputs["logits"], self.floats(samples.tables[rows]), losses

    def _unrolled(self, samples: Samples, rows: Ints) -> Outputs:
        """Run a recurrent module along each run of rows that are one seat's decisions in order."""
        places = np.arange(len(rows))
        starts = np.append(True, samples.following[rows[:-1]] != rows[1:])
        depths = places - np.maximum.accumulate(places * starts)
        levels = [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)]
        memory, found = self.floats(samples.memories[rows[levels[0]]]), list[Outputs]()
        for before, level in zip([places, *levels], levels, strict=False):
            if found:
                memory = found[-1]["memory"][torch.from_numpy(before.searchsorted(level - 1))]
            observations = self.floats(samples.rest[rows[level]])
            found.append(own_module.run_module(self.own, observations, memory))
        order = torch.from_numpy(np.concatenate(levels).argsort())
        for name, value in found[0].items():
            if not isinstance(value, Tensor) or value.shape[:1] != (len(levels[0]),):
                raise BotError(
                    f"{type(self.own).__name__}'s output {name!r:.40} must be a tensor with a row "
                    "for each decision, since the network is recurrent"
                )
        return {name: torch.cat([each[name] for each in found])[order] for name in found[0]}

    def _extra_losses(self, outputs: Outputs, samples: Samples, rows: Ints) -> Tensor:
        """Ask the module for a loss for each of these rows."""
        device = self.value.bias.device
        labels: dict[str, Any] = {
            name: torch.from_numpy(array.astype(np.int64)).to(device)
            for name, array in named_labels(samples.labels[rows]).items()
        }
        labels["state"] = named(self.floats(samples.states[rows]))
        hook: Any = self.own.extra_loss
        with guarding(self.own):
            losses = hook(outputs, labels)
        who = f"{type(self.own).__name__}.extra_loss"
        if not own_module.checked(who, losses, "losses", (len(rows),)).requires_grad:
            raise BotError(f"{who} gave losses without a gradient, so they would teach nothing")
        return cast(Tensor, losses)

    def policy(self, weights: Weights) -> LeaguePolicy:
        try:
            return restored_policy(self._kind, weights)
        except ValueError as error:
            raise ZombiError(f"the network cannot load its saved state: {error}") from None

    @torch.no_grad()
    def update_statistics(self, rest: Bytes | None, group: ProcessGroup) -> None:
        if rest is not None:
            self.own.train()
            own_module.run_module(self.own, self.floats(rest))
            self._behave_as_in_play()
        if buffers := [each for each in self.own.buffers() if each.is_floating_point()]:
            for buffer, mean in zip(buffers, group.average(buffers), strict=True):
                buffer.copy_(mean)

    def export(self) -> Weights:
        return super().export() | own_module.export_module(self.own)


def make_network(config: Config, weights: Weights | None) -> Network:
    """Build the configured network, with these weights and their shape or with seeded new ones."""
    settings, tables = config.network, config.table_rules()
    network: Network
    with seeded_globals((), config.seed):
        torch.default_generator.manual_seed(config.seed)
        if settings.module:
            kind = find_class(settings.module)
            if own_module.takes_players(kind) and len({rules.players for rules in tables}) > 1:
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
