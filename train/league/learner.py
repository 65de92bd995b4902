"""A network that learns in a league, one update at a time."""

import contextlib
import time
from collections.abc import Iterator

import numpy as np
import torch

from zombi_env.agents import load
from zombi_env.agents.bot import SightBot
from zombi_env.agents.neural.policy import Weights, one_blas_thread
from zombi_env.agents.neural.seat_policy import SeatPolicy, widths
from zombi_env.errors import BotError
from zombi_env.rules import Rules
from zombi_env.train.league.matchmaking import League
from zombi_env.train.league.network import Network
from zombi_env.train.league.ppo import Ppo, Schedules
from zombi_env.train.league.rollout import Samples, Table
from zombi_env.train.settings.config import Config
from zombi_env.train.support.process_group import ProcessGroup


def _teacher(config: Config) -> SightBot | None:
    guidance = config.guidance
    if not guidance.imitation and not any(guidance.imitation_weight):
        return None
    teacher = load(guidance.teacher)
    if not isinstance(teacher, SightBot):
        raise BotError(f"the teacher must be a built-in bot or a policy, not {guidance.teacher}")
    return teacher


class Learner:
    """`stream` tells apart the learners that share a seed. Given `weights` set the widths."""

    def __init__(
        self, config: Config, group: ProcessGroup, weights: Weights | None = None, stream: int = 0
    ) -> None:
        self.config, self.group = config, group
        self.rng = np.random.default_rng([config.seed, group.rank, stream % 2**32])
        shape = config.network
        sizes = widths(weights) if weights else (shape.seat, shape.trunk, shape.hidden)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(config.seed)
            self.network = Network(*sizes)
        self.network.take(weights or {})
        self.ppo = Ppo(self.network, config, group)
        self.league, self.teacher = League(config.league, self.rng), _teacher(config)
        self._rules, self._hidden = config.table_rules(), sizes[2]
        self._tables: dict[Rules, Table] = {}

    def policy(self) -> SeatPolicy:
        return SeatPolicy(self.network.export())

    def _roll_out(self, policy: SeatPolicy, teacher: SightBot | None) -> Samples:
        rules, settings = self._rules[self.rng.integers(len(self._rules))], self.config.tables
        if rules not in self._tables:
            self._tables[rules] = Table(rules, self.config, self.league)
        out = Samples.allocate(settings.games * settings.steps, rules.players, self._hidden)
        return self._tables[rules].roll_out(policy, teacher, out)

    @contextlib.contextmanager
    def _tuned(self) -> Iterator[None]:
        """Denormals are flushed, or the probabilities of near-impossible actions would be slow."""
        with one_blas_thread(), contextlib.ExitStack() as undo:
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            undo.callback(torch.set_flush_denormal, False)
            torch.set_num_threads(self.config.threads)
            torch.set_flush_denormal(True)
            yield

    def update(self, schedules: Schedules) -> tuple[int, dict[str, float]]:
        """Play, then learn. Gives this process's samples, and figures by their TensorBoard tag."""
        started, policy = time.perf_counter(), self.policy()
        teacher, tables = (
            self.teacher if schedules.imitation_weight else None,
            self.config.tables.per_update,
        )
        with self._tuned():
            rollouts = [self._roll_out(policy, teacher) for _ in range(tables)]
            played = time.perf_counter()
            samples, figures = self.ppo.update(rollouts, schedules, self.rng)
        ended = time.perf_counter()
        return samples, {f"loss/{name}": value for name, value in figures.items()} | {
            "time/play": played - started,
            "time/learn": ended - played,
            "time/samples_per_second": samples * self.group.count / (ended - started),
        }
