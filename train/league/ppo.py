"""One PPO update: a single pass over the samples, with the trainer's own guidance."""

import itertools
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from zombi_env.arrays import Floats, Ints
from zombi_env.train.league.credit import OPEN, estimate_advantages
from zombi_env.train.league.network import Network
from zombi_env.train.league.rollout import ILLEGAL, Samples
from zombi_env.train.settings.config import Config, Schedule
from zombi_env.train.support.device import find_device, wants_bf16
from zombi_env.train.support.process_group import ProcessGroup

CPU_PIECE = 1024  # samples in one backward pass; more fall out of the processor's cache
SURPRISE = 3  # a choice is always learned from if its chance was under 1 - 1 / SURPRISE
MUON_DECAY = 0.01
FIGURES = ("entropy", "value_loss", "kl", "clipped", "teacher_loss", "cost")


@dataclass(frozen=True)
class Schedules:
    """The weights of the loss at one point of the run."""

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
        return cls(
            along(ppo.learning_rate),
            1,
            along(ppo.entropy),
            along(config.guidance.imitation_weight),
            deceit_scale,
        )

    def by_tag(self) -> dict[str, float]:
        """The values under their TensorBoard tags, which keep their released names."""
        tags = "step_size", "policy", "entropy", "pull", "stern"
        return {f"dials/{tag}": value for tag, value in zip(tags, vars(self).values(), strict=True)}


class Credit(NamedTuple):
    advantages: Floats  # scaled
    targets: Floats  # the scores that the critic should have expected
    weights: Floats


def thin_out(
    probabilities: Floats, advantages: Floats, routine: float, keep: float, rng: np.random.Generator
) -> Floats:
    """Each sample's weight, 1 on average. Most that teach little get 0, and the rest stand in.

    A near-certain choice teaches little, and so does a small advantage, which counts if more than
    the share `keep` would be left.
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
        self.parameters = [each for each in network.parameters() if each.requires_grad]
        matrices = network.hidden_matrices if config.ppo.optimizer == "muon" else []
        others = [each for each in self.parameters if all(each is not m for m in matrices)]
        self.optimisers: dict[str, torch.optim.Optimizer] = {
            "adam": torch.optim.Adam(others, eps=1e-6, fused=True)
        }
        if matrices:
            self.optimisers["muon"] = torch.optim.Muon(
                matrices, weight_decay=MUON_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"
            )

    def _costs(self, schedules: Schedules) -> Floats:
        """By kind of action."""
        of = self.config.guidance
        deceit = schedules.deceit_scale * of.broken_promise, schedules.deceit_scale * of.false_claim
        return np.array([0, 0, *deceit, of.silence, of.dissent, of.offer, of.hand_back], np.float32)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    @torch.no_grad()
    def _credit(self, samples: Samples, schedules: Schedules, rng: np.random.Generator) -> Credit:
        if self.config.network.critic == "own":
            samples.critic_features[:] = 0
        judged = self.network.judge(
            self._tensor(samples.hidden), samples.critic_features, samples.priors
        )
        values = judged.sigmoid().cpu().numpy()
        advantages = np.empty_like(values)
        gae_lambda = self.config.ppo.gae_lambda
        estimate_advantages(samples.following, values, samples.scores, gae_lambda, advantages)
        targets = (values + advantages).clip(0, 1)
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-3)
        # An imitator learns most where it is sure and wrong.
        ppo = self.config.ppo
        routine, keep = (ppo.routine, ppo.keep) if schedules.policy else (1.0, 1.0)
        weights = thin_out(samples.probabilities, advantages, routine, keep, rng)
        return Credit(advantages, targets, weights)

    def _loss(
        self, samples: Samples, rows: Ints, credit: Credit, schedules: Schedules
    ) -> tuple[Tensor, Tensor]:
        """The loss and the FIGURES, as weighted sums over these rows."""

        def pick(array: np.ndarray) -> Tensor:
            return self._tensor(array.take(rows, 0))

        advantages, targets, weights = map(pick, credit)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bf16):
            logits, hidden = self.network(samples.tables.take(rows, 0), samples.rest.take(rows, 0))
            judged = self.network.judge(
                hidden, samples.critic_features.take(rows, 0), samples.priors[rows]
            )
        kinds = samples.kinds.take(rows, 0)
        barrier = self._tensor((kinds == ILLEGAL) * np.float32(-1e4))
        logs = (logits.float() + barrier).log_softmax(1)
        probabilities = logs.softmax(1)
        entropy = -(probabilities * logs).sum(1)
        cost = (probabilities * self._tensor(self._costs(schedules).take(kinds))).sum(1)
        taken, taught = logs.gather(
            1, torch.stack([pick(samples.actions), pick(samples.taught)], 1)
        ).T

        ratio, clip = taken.exp() / pick(samples.probabilities), self.config.ppo.clip
        gain = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
        # PPO's clip leaves a loss unbounded when a rare bad action has become likelier.
        gain = torch.maximum(gain, -3 * advantages.abs())
        value_loss = binary_cross_entropy_with_logits(judged, targets, reduction="none")
        teacher_loss = -taught if schedules.imitation_weight else torch.zeros_like(taught)
        loss = (
            cost
            - schedules.policy * gain
            - schedules.entropy * entropy
            + schedules.imitation_weight * teacher_loss
        )
        with torch.no_grad():
            kl = ratio - 1 - (ratio + 1e-8).log()
            clipped = (ratio - 1).abs() > clip
            figures = torch.stack([entropy, value_loss, kl, clipped, teacher_loss, cost]) @ weights
        return (loss + self.config.ppo.value * value_loss) @ weights, figures

    def _minibatches(
        self, rollouts: list[Samples], rng: np.random.Generator
    ) -> Iterator[tuple[Ints, ...]]:
        """Each has rows of every rollout, and all processes get equally many."""
        closed = [rng.permutation((each.following != OPEN).nonzero()[0]) for each in rollouts]
        (total,) = self.group.all_sum(sum(map(len, closed)))
        count = max(round(total / self.config.ppo.minibatch), 1)
        parts = [np.array_split(rows, count) for rows in closed]
        return (tuple(each[at] for each in parts) for at in range(count))

    def _pieces(self, rows: Ints) -> list[Ints]:
        count = round(len(rows) / CPU_PIECE) if self.device.type == "cpu" else 1
        return np.array_split(rows, max(count, 1)) if len(rows) else []

    def update(
        self,
        rollouts: list[Samples],
        schedules: Schedules,
        rng: np.random.Generator,
        pool: Executor,
    ) -> tuple[int, dict[str, float]]:
        """Gives the samples that this process learned from, and the mean FIGURES.

        The pool works out the pieces' gradients. They are added in order, whoever was first.
        """

        def gradients(piece: tuple[Samples, Ints, Credit]) -> tuple[Tensor, ...]:
            loss, figures = self._loss(*piece, schedules)
            found = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
            return figures, *found

        for optimiser in self.optimisers.values():
            optimiser.param_groups[0]["lr"] = schedules.learning_rate
        lucks = rng.spawn(len(rollouts))
        credits = list(pool.map(self._credit, rollouts, itertools.repeat(schedules), lucks))
        sums, learned = torch.zeros(len(FIGURES), device=self.device), 0
        for minibatch in self._minibatches(rollouts, rng):
            size = sum(map(len, minibatch))
            pieces = [
                (samples, rows, credit)
                for samples, credit, part in zip(rollouts, credits, minibatch, strict=True)
                for rows in self._pieces(part[credit.weights[part] > 0])
            ]
            totals = [torch.zeros_like(each) for each in self.parameters]
            for figures, *found in pool.map(gradients, pieces):
                sums += figures
                for total, gradient in zip(totals, found, strict=True):
                    total.add_(gradient, alpha=1 / size)
            for parameter, mean in zip(self.parameters, self.group.average(totals), strict=True):
                parameter.grad = mean
            torch.nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
            for optimiser in self.optimisers.values():
                optimiser.step()
            learned += size
        return learned, dict(zip(FIGURES, (sums / max(learned, 1)).tolist(), strict=True))
