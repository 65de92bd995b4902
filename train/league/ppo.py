"""One PPO update: a single pass over the samples, with the trainer's own guidance."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from itertools import repeat
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import clip_grads_with_norm_, get_total_norm

from zombi_env.arrays import Floats, Ints
from zombi_env.learning import estimate_advantages
from zombi_env.train.league.loss import FIGURES, Estimates, Piece, Terms
from zombi_env.train.league.network import Network
from zombi_env.train.league.samples import Samples, shuffled_rows
from zombi_env.train.league.shaping import costs_by_kind
from zombi_env.train.settings.config import Config, Schedule
from zombi_env.train.support.device import find_device, wants_bf16
from zombi_env.train.support.optimisers import Muon, stop_if_diverged
from zombi_env.train.support.process_group import ProcessGroup

CPU_PIECE = 1024  # samples in one backward pass; more fall out of the processor's cache
SURPRISE = 3  # a choice is always learned from if its chance was under 1 - 1 / SURPRISE


class Schedules(NamedTuple):
    """The learning rate and the weights of the loss's terms at one point of the run."""

    learning_rate: float
    policy: float
    entropy: float
    imitation_weight: float
    deceit_scale: float = 1  # multiplies the costs of deceit

    @classmethod
    def at(cls, config: Config, progress: float) -> "Schedules":
        ppo, imitation = config.ppo, config.guidance.imitation
        if progress < imitation:
            return cls(ppo.learning_rate[0], policy=0, entropy=ppo.entropy[0], imitation_weight=1)
        share = min((progress - imitation) / (1 - imitation), 1)

        def along(schedule: Schedule) -> float:
            return schedule[0] + share * (schedule[1] - schedule[0])

        deceit_scale = 2 if progress >= config.guidance.stern_from else 1
        weights = along(ppo.entropy), along(config.guidance.imitation_weight)
        return cls(along(ppo.learning_rate), 1, *weights, deceit_scale)


def subsample(
    probabilities: Floats, advantages: Floats, routine: float, keep: float, rng: np.random.Generator
) -> Floats:
    """Return importance weights: 0 for a dropped sample, and 1 / its chance for one that is kept.

    Near-certain choices are mostly dropped, and small advantages too if over `keep` would be left.
    """
    kept = (SURPRISE * (1 - probabilities)).clip(routine, 1)
    if kept.mean() > keep:
        worth = kept * (np.abs(advantages) + 0.3)
        kept = (worth * keep / worth.mean()).clip(0, 1)
    weights: Floats = ((rng.random(len(kept)) < kept) / kept).astype(np.float32)
    return weights


class Ppo:
    def __init__(self, network: Network, config: Config, group: ProcessGroup) -> None:
        self.network, self.config, self.group = network, config, group
        self.device = find_device(config.device)
        self._bf16 = wants_bf16(self.device, config.precision)
        network.to(self.device)
        self._names, self.parameters = zip(*network.trained_parameters().items(), strict=True)
        matrices = network.hidden_matrices if config.ppo.optimizer == "muon" else []
        others = [each for each in self.parameters if all(each is not m for m in matrices)]
        self.optimisers: dict[str, torch.optim.Optimizer] = {
            "adam": torch.optim.Adam(others, eps=1e-6, fused=True)
        }
        if matrices:
            self.optimisers["muon"] = Muon(matrices)

    def _estimate(
        self, samples: Samples, schedules: Schedules, rng: np.random.Generator
    ) -> Estimates:
        """Estimate a rollout's advantages, and subsample it."""
        values, advantages, ppo = samples.values, np.empty_like(samples.values), self.config.ppo
        estimate_advantages(samples.following, values, samples.rewards, ppo.gae_lambda, advantages)
        targets = values + advantages
        targets = targets if self.config.guidance.reward else targets.clip(0, 1)
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-3)
        # An imitator learns most where it is sure and wrong, and a memory needs every step.
        dropping = schedules.policy and not self.network.memory_size
        routine, keep = (ppo.routine, ppo.keep) if dropping else (1.0, 1.0)
        weights = subsample(samples.probabilities, advantages, routine, keep, rng)
        return Estimates(advantages, targets, weights)

    def _terms(self, schedules: Schedules) -> Terms:
        ppo, costs = self.config.ppo, costs_by_kind(self.config.guidance, schedules.deceit_scale)
        weights = schedules.policy, schedules.entropy, schedules.imitation_weight, ppo.value
        own_reward = bool(self.config.guidance.reward)
        return Terms._make([*map(float, (*weights, ppo.clip, own_reward)), costs])

    def _minibatches(
        self, rollouts: list[Samples], rng: np.random.Generator
    ) -> Iterator[tuple[Ints, ...]]:
        """Shuffle the samples into minibatches, each as row numbers for every rollout."""
        closed = [shuffled_rows(each, rng) for each in rollouts]
        (total,) = self.group.all_sum(sum(map(len, closed)))
        count = max(round(total / self.config.ppo.minibatch), 1)  # the same in every process
        parts = [np.array_split(rows, count) for rows in closed]
        return (tuple(each[at] for each in parts) for at in range(count))

    def _pieces(self, rows: Ints) -> list[Ints]:
        """Split a minibatch's rows into pieces that fit in the processor's cache."""
        count = round(len(rows) / CPU_PIECE) if self.device.type == "cpu" else 1
        return np.array_split(rows, max(count, 1)) if len(rows) else []

    def _step(self, gradients: Sequence[Tensor], pool: Executor) -> None:
        """Clip the parameters' gradients, and step the optimisers."""
        if not (norm := get_total_norm(gradients, foreach=True)).isfinite():
            stop_if_diverged("gradient", zip(self._names, gradients, strict=True))
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.grad = gradient
        clip_grads_with_norm_(self.parameters, 1.0, norm, foreach=True)
        self.optimisers["adam"].step()
        if isinstance(muon := self.optimisers.get("muon"), Muon):
            muon.step(pool=pool)

    @torch.no_grad()
    def _after_update(self, rollouts: list[Samples]) -> None:
        """Update the network's running statistics, and check that it is fit to be saved."""
        stop_if_diverged("weights", self.network.named_parameters())
        if not rollouts:  # the other processes still wait for this one's statistics
            return self.network.update_statistics(None, self.group)
        rows = slice(None, None, len(rollouts[0].rest) // CPU_PIECE + 1)
        tables, rest = rollouts[0].tables[rows], rollouts[0].rest[rows]
        self.network.update_statistics(rest, self.group)
        stop_if_diverged("logits", [("the network", self.network(tables, rest)[0])])

    def update(
        self,
        rollouts: list[Samples],
        schedules: Schedules,
        rng: np.random.Generator,
        pool: Executor,
    ) -> tuple[int, dict[str, float]]:
        """Learn from the rollouts. Return how many samples they had, and the mean FIGURES.

        The pool computes gradients piece by piece. They are added in order, so a seed repeats.
        """
        for optimiser in self.optimisers.values():
            optimiser.param_groups[0]["lr"] = schedules.learning_rate
        generators, terms = rng.spawn(len(rollouts)), self._terms(schedules)
        estimates = list(pool.map(self._estimate, rollouts, repeat(schedules), generators))
        sums, learned = np.zeros(len(FIGURES)), 0
        for minibatch in self._minibatches(rollouts, rng):
            size = sum(map(len, minibatch))
            pieces = [
                Piece(samples, estimate, rows, terms, np.zeros(len(FIGURES), np.float32))
                for samples, estimate, part in zip(rollouts, estimates, minibatch, strict=True)
                for rows in self._pieces(part[estimate.weights[part] > 0])
            ]
            totals = [torch.zeros_like(each) for each in self.parameters]
            for found in pool.map(self.network.differentiator(self._bf16), pieces):
                for total, gradient in zip(totals, found, strict=True):
                    total.add_(gradient, alpha=1 / size)
            self._step(self.group.average(totals), pool)
            sums += sum(piece.figures for piece in pieces)
            learned += size
        self._after_update(rollouts)
        figures = dict(zip(FIGURES, (sums / max(learned, 1)).tolist(), strict=True))
        if not self.network.has_extra_loss:
            del figures["extra"]
        return learned, figures
