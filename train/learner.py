"""A network that learns in a league, one update at a time."""

import contextlib
import time
from collections.abc import Iterator

import numpy as np
import torch

from zombi_env.agents import load
from zombi_env.agents.bot import BatchBot
from zombi_env.agents.policy import Weights, one_blas_thread
from zombi_env.agents.seat_policy import SeatPolicy, widths
from zombi_env.errors import BotError
from zombi_env.rules import Rules
from zombi_env.train.config import Config
from zombi_env.train.league import League
from zombi_env.train.machines import Machines
from zombi_env.train.network import Network
from zombi_env.train.ppo import Dials, Ppo
from zombi_env.train.rollout import Samples, Table


def _teacher(config: Config) -> BatchBot | None:
    guidance = config.guidance
    if not guidance.imitation and not any(guidance.pull):
        return None
    teacher = load(guidance.teacher)
    if not isinstance(teacher, BatchBot):
        raise BotError(f"the teacher must be a built-in bot or a policy, not {guidance.teacher}")
    return teacher


class Learner:
    """`stream` tells apart the learners that share a seed. Given `weights` set the widths."""

    def __init__(
        self, config: Config, machines: Machines, weights: Weights | None = None, stream: int = 0
    ) -> None:
        self.config, self.machines = config, machines
        self.rng = np.random.default_rng([config.seed, machines.rank, stream % 2**32])
        shape = config.network
        sizes = widths(weights) if weights else (shape.seat, shape.trunk, shape.thought)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            self.network = Network(*sizes)
        self.network.take(weights or {})
        self.ppo = Ppo(self.network, config, machines)
        self.league, self.teacher = League(config.league, self.rng), _teacher(config)
        self._rules, self._thought = config.table_rules(), sizes[2]
        self._tables: dict[Rules, Table] = {}

    def policy(self) -> SeatPolicy:
        return SeatPolicy(self.network.export())

    def _roll_out(self, policy: SeatPolicy, teacher: BatchBot | None) -> Samples:
        rules, settings = self._rules[self.rng.integers(len(self._rules))], self.config.tables
        if rules not in self._tables:
            self._tables[rules] = Table(rules, self.config, self.league)
        out = Samples.allocate(settings.games * settings.steps, rules.players, self._thought)
        return self._tables[rules].roll_out(policy, teacher, out)

    @contextlib.contextmanager
    def _tuned(self) -> Iterator[None]:
        """Denormals are flushed, or the chances of near-impossible actions would be slow."""
        with one_blas_thread(), contextlib.ExitStack() as undo:
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            undo.callback(torch.set_flush_denormal, False)
            torch.set_num_threads(self.config.threads)
            torch.set_flush_denormal(True)
            yield

    def update(self, dials: Dials) -> tuple[int, dict[str, float]]:
        """Play, then learn. Gives this machine's samples, and figures by their TensorBoard tag."""
        started, policy = time.perf_counter(), self.policy()
        teacher, tables = self.teacher if dials.pull else None, self.config.tables.per_update
        with self._tuned():
            rollouts = [self._roll_out(policy, teacher) for _ in range(tables)]
            played = time.perf_counter()
            samples, figures = self.ppo.update(rollouts, dials, self.rng)
        ended = time.perf_counter()
        return samples, {f"loss/{name}": value for name, value in figures.items()} | {
            "time/play": played - started,
            "time/learn": ended - played,
            "time/samples_per_second": samples * self.machines.count / (ended - started),
        }
