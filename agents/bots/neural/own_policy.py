"""A user's own torch module as a policy. It alone of the policies needs torch."""

import copy
import functools
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from zombi_env.agents.bots.neural.featurize import features_of
from zombi_env.agents.bots.neural.manners import with_manners
from zombi_env.agents.bots.neural.own_module import (
    memory_size,
    restore_module,
    run_module,
    takes_players,
)
from zombi_env.agents.bots.neural.policy import (
    LeaguePolicy,
    Policy,
    Weights,
    masked_softmax,
    sample,
)
from zombi_env.agents.bots.neural.policy_file import load_policy
from zombi_env.agents.interface.guard import guarding
from zombi_env.arrays import Bytes, Flags, Floats, Ints
from zombi_env.compiled import BOARD_BYTES, MAX_PLAYERS, read_sights
from zombi_env.errors import BotError
from zombi_env.layout import check_observations, named, observe_sights, table_size


class OwnPolicy(LeaguePolicy):
    """`players` is the one table size that it plays, or 0 for any."""

    network = "own"

    def __init__(self, module: nn.Module, weights: Weights, players: int, seed: int | None) -> None:
        super().__init__(weights, seed)
        self._module, self._players = module, players
        self.memory_size = memory_size(module)

    @property
    def critic_inputs(self) -> int:
        return int(self.weights["critic_inputs"].item())

    @torch.no_grad()
    def _run(self, observations: Bytes, memory: Floats | None = None) -> tuple[Floats, Any]:
        """Return the logits, and the memory as it is afterwards."""
        if self._players not in (0, players := table_size(observations.shape[1])):
            raise BotError(
                f"this policy is for {self._players} players, and cannot play with {players}"
            )
        inputs = torch.from_numpy(observations.astype(np.float32))
        outputs = run_module(self._module, inputs, None if memory is None else torch.tensor(memory))
        after = outputs["memory"].float().numpy() if self.memory_size else memory
        return outputs["logits"].float().numpy(), after

    def logits(self, sights: Bytes) -> Floats:
        if self.memory_size:
            raise BotError("a recurrent policy has no probabilities for a view alone")
        return self._run(observe_sights(sights)[0])[0]

    def encode(self, sights: Bytes) -> tuple[Bytes, Bytes]:
        return features_of(sights)[0], observe_sights(sights)[0]

    def forward(self, tables: Bytes, rest: Bytes) -> tuple[Floats, Floats]:
        return self._run(rest)[0], tables.astype(np.float32)

    def step(self, tables: Bytes, rest: Bytes, memory: Floats) -> tuple[Floats, Floats, Floats]:
        logits, after = self._run(rest, memory)
        return logits, tables.astype(np.float32), after


class RecurrentPolicy(OwnPolicy):
    """Each seat has a memory, which changes only where the seat has a choice, as in training."""

    _memories = np.zeros((0, 0, 0), np.float32)  # by game and seat, for `act_batch`

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = super().__deepcopy__(memo)
        twin._memories = self._memories.copy()
        return twin

    def choose_remembering(self, sights: Bytes, keys: Ints, games: Ints, memories: Floats) -> Ints:
        """Return an action for each sight, and update its seat's row of `memories[games]`."""
        exempt = np.full(len(sights), not self.has_manners)
        actions, free, seen, narrow = with_manners(sights, exempt)
        if len(free):
            observations = observe_sights(seen)[0]
            whose = games[free], named(observations)["table"]["me"]
            logits, memories[whose] = self._run(observations, memories[whose])
            actions[free] = sample(masked_softmax(narrow, logits), keys[free])
        return actions

    def act_batch(  # type: ignore[override]
        self, observations: ArrayLike, masks: ArrayLike, games: Ints, seats: Ints, new: Flags
    ) -> Ints:
        """As for any batched bot with a hidden state."""
        observations, masks = check_observations(observations, masks)
        if (lacking := games.max() + 1 - len(self._memories)) > 0:
            blank = np.zeros((lacking, MAX_PLAYERS, self.memory_size), np.float32)
            self._memories = (
                np.concatenate([self._memories, blank]) if self._memories.size else blank
            )
        self._memories[games[new], seats[new]] = 0
        sights = np.zeros((len(masks), BOARD_BYTES), np.int8)
        read_sights(observations, masks, sights)
        keys = self._rng.integers(2**63, size=len(sights))
        return self.choose_remembering(sights, keys, games, self._memories)


def _policy_of(module: nn.Module, weights: Weights, players: int, seed: int | None) -> OwnPolicy:
    return (RecurrentPolicy if memory_size(module) else OwnPolicy)(module, weights, players, seed)


def restored_policy(kind: Any, weights: Weights, seed: int | None = None) -> OwnPolicy:
    """Build a user's class with these weights. Raises ValueError if they do not fit."""
    players = int(weights["players"].item())
    module = restore_module(kind, players, weights)
    return _policy_of(module, weights, players if takes_players(kind) else 0, seed)


def read_own_policy(kind: Any, path: Path, seed: int | None) -> Policy:
    return load_policy(path, seed, functools.partial(restored_policy, kind))


def snapshot_of(module: nn.Module, seed: int | None) -> OwnPolicy:
    """Return a live module as it is now, as a policy without manners."""
    with guarding(module):
        return _policy_of(copy.deepcopy(module).cpu().eval(), {}, 0, seed)
