"""A network that learns in a league, one update at a time."""

import contextlib
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from zombi_env.agents import load
from zombi_env.agents.bots.neural.policy import (
    TRAINER_THREADS,
    LeaguePolicy,
    Weights,
    one_blas_thread,
)
from zombi_env.agents.interface.agent import Agent
from zombi_env.core.threads import all_cores
from zombi_env.errors import BotError
from zombi_env.rules import Rules
from zombi_env.train.league.matchmaking import League
from zombi_env.train.league.network import make_network
from zombi_env.train.league.ppo import Ppo, Schedules
from zombi_env.train.league.rollout import Samples, Table
from zombi_env.train.settings.config import SNAPSHOT, Config
from zombi_env.train.support.process_group import ProcessGroup


def _teacher(config: Config) -> Agent | None:
    guidance = config.guidance
    if not guidance.imitation and not any(guidance.imitation_weight):
        return None
    teacher = load(config.bot(guidance.teacher))
    if not teacher.pure:
        raise BotError(f"the teacher must be a built-in bot or a policy, not {guidance.teacher}")
    return teacher


class Learner:
    """`stream` tells apart the learners that share a seed. Given `weights` set the widths."""

    def __init__(
        self, config: Config, group: ProcessGroup, weights: Weights | None = None, stream: int = 0
    ) -> None:
        self.config, self.group = config, group
        self.rng = np.random.default_rng([config.seed, group.rank, stream % 2**32])
        self.network = make_network(config, weights)
        self.ppo = Ppo(self.network, config, group)
        self.league, self.teacher = League(config, self.rng), _teacher(config)
        self._rules = config.table_rules()
        self._tables: dict[tuple[Rules, int], Table] = {}
        # Users' code may share state or luck between calls, so it gets one thread.
        shareable = all(bot.pure for bot in self.league.fixed) and not config.network.module
        workers = config.workers or max(all_cores() // group.neighbours // config.threads, 1)
        self._pool = ThreadPoolExecutor(workers if shareable else 1, TRAINER_THREADS, self._tune)

    def policy(self) -> LeaguePolicy:
        return self.network.policy(self.network.export())

    def final_policy(self) -> LeaguePolicy:
        """The mean of the last `league.averaged` snapshots, if any are wanted."""
        last = self.league.past[SNAPSHOT][::-1][: self.config.league.averaged]
        if not last:
            return self.policy()
        # In double precision, a value that never changed stays exactly what it was.
        means = {
            name: np.array(np.mean([each[name] for each in last], 0, np.float64), array.dtype)
            for name, array in last[0].items()
        }
        return self.network.policy(means)

    def _draw_tables(self) -> list[Table]:
        drawn = [
            self._rules[at]
            for at in self.rng.integers(len(self._rules), size=self.config.tables.per_update)
        ]
        keys = [(rules, drawn[:at].count(rules)) for at, rules in enumerate(drawn)]
        for key in keys:
            if key not in self._tables:
                self._tables[key] = Table(key[0], self.config, self.league)
        return [self._tables[key] for key in keys]

    def _tune(self) -> None:
        """Denormals are flushed, or the probabilities of near-impossible actions would be slow."""
        torch.set_num_threads(self.config.threads)
        torch.set_flush_denormal(True)

    @contextlib.contextmanager
    def _tuned(self) -> Iterator[None]:
        with one_blas_thread(), contextlib.ExitStack() as undo:
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            undo.callback(torch.set_flush_denormal, False)
            self._tune()
            yield

    def update(self, schedules: Schedules) -> tuple[int, dict[str, float]]:
        """Play, then learn. Gives this process's samples, and figures by their TensorBoard tag."""
        started, policy = time.perf_counter(), self.policy()
        teacher = self.teacher if schedules.imitation_weight else None
        tables = self._draw_tables()
        line_ups = [self.league.line_up(policy, self.network.policy) for _ in tables]

        def roll_out(table: Table, bots: list[Agent]) -> Samples | None:
            return table.roll_out(policy, bots, teacher)

        with self._tuned():
            rollouts = list(filter(None, self._pool.map(roll_out, tables, line_ups)))
            played = time.perf_counter()
            samples, figures = self.ppo.update(rollouts, schedules, self.rng, self._pool)
        ended = time.perf_counter()
        return samples, {f"loss/{name}": value for name, value in figures.items()} | {
            "time/play": played - started,
            "time/learn": ended - played,
            "time/samples_per_second": samples * self.group.count / (ended - started),
        }
