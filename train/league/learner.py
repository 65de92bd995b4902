"""A network that learns in a league, one update at a time."""

import contextlib
import functools
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch

from zombi_env.agents import load
from zombi_env.agents.bots.neural.own_module import OWN_JSON
from zombi_env.agents.bots.neural.own_policy import OwnPolicy
from zombi_env.agents.bots.neural.policy import LeaguePolicy, Weights
from zombi_env.agents.interface.agent import Agent
from zombi_env.agents.table.seeding import seeded_globals
from zombi_env.core.threads import all_cores
from zombi_env.errors import BotError
from zombi_env.train.league.matchmaking import League
from zombi_env.train.league.outcomes import Outcomes
from zombi_env.train.league.own_network import make_network
from zombi_env.train.league.ppo import Ppo, Schedules
from zombi_env.train.league.rollout import RolloutWorker
from zombi_env.train.league.samples import Samples
from zombi_env.train.settings.config import SNAPSHOT, Config
from zombi_env.train.support.process_group import ProcessGroup


def _tune_torch(threads: int, flush_denormals: bool) -> None:
    """Set this thread's torch threads, and whether it flushes denormal floats, which are slow."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(flush_denormals)


class Update(NamedTuple):
    """What one process did in an update."""

    samples: int
    figures: dict[str, float]  # by TensorBoard tag
    outcomes: list[Outcomes]  # of each rollout's games that ended


class Learner:
    """A network with its optimiser, league and games. `stream` varies the games of one seed."""

    def __init__(
        self, config: Config, group: ProcessGroup, weights: Weights | None = None, stream: int = 0
    ) -> None:
        self.config, self.group = config, group
        self.rng = np.random.default_rng([config.seed, group.rank, stream % 2**32])
        self.network = network = make_network(config, weights)
        self.ppo = Ppo(self.network, config, group)
        with self._seeded_globals():
            self.league = league = League(config, self.rng)
        guidance, self._rules = config.guidance, config.table_rules()
        imitates = guidance.imitation or any(guidance.imitation_weight)
        self.teacher = load(guidance.teacher) if imitates else None
        if self.teacher and not self.teacher.pure:
            raise BotError(
                f"the teacher must be a built-in bot or a policy, not {guidance.teacher}"
            )
        self._worker = functools.cache(
            lambda rules, _copy: RolloutWorker(rules, config, league, network)
        )
        # Users' code may share state or random generators between calls, so it gets one thread.
        own = any(isinstance(bot, OwnPolicy) for bot in [*league.fixed, self.teacher])
        shareable = not (own or config.network.module or guidance.reward) and all(
            bot.pure for bot in league.fixed
        )
        threads = config.workers or max(all_cores() // group.neighbours // config.threads, 1)
        self._pool = ThreadPoolExecutor(
            threads if shareable else 1, "zombi-train", _tune_torch, (config.threads, True)
        )

    def _seeded_globals(self) -> contextlib.AbstractContextManager[None]:
        """Seed the global generators, for users' code, from `rng`'s state and without a draw."""
        return seeded_globals((), self.rng.bit_generator.state)

    def policy(self, final: bool = False) -> LeaguePolicy:
        """The present policy. A `final` one is the mean of the last `league.averaged` snapshots."""
        last = self.league.history[SNAPSHOT][::-1][: self.config.league.averaged]
        if not (final and last):
            return self.network.policy(self.network.export())
        # In double precision, a value that never changed stays exactly what it was.
        means = {
            name: np.array(np.mean([each[name] for each in last], 0, np.float64), array.dtype)
            for name, array in last[0].items()
            if not name.startswith(OWN_JSON) and all(name in each for each in last)
        }
        return self.network.policy(last[0] | means)

    def _draw_workers(self) -> list[RolloutWorker]:
        """Draw a table size for each rollout, and return a separate worker for each."""
        places = self.rng.integers(len(self._rules), size=self.config.tables.per_update)
        drawn = [self._rules[at] for at in places]
        return [self._worker(rules, drawn[:at].count(rules)) for at, rules in enumerate(drawn)]

    def update(self, schedules: Schedules) -> Update:
        """Play, then learn."""
        started, policy = time.perf_counter(), self.policy()
        teacher = self.teacher if schedules.imitation_weight else None
        workers = self._draw_workers()
        line_ups = [self.league.line_up(policy, self.network.policy) for _ in workers]

        def roll_out(worker: RolloutWorker, bots: list[Agent]) -> Samples | None:
            return worker.roll_out(policy, bots, teacher)

        with self._seeded_globals(), contextlib.ExitStack() as undo:
            undo.callback(_tune_torch, torch.get_num_threads(), False)
            _tune_torch(self.config.threads, True)
            rollouts = list(filter(None, self._pool.map(roll_out, workers, line_ups)))
            played = time.perf_counter()
            samples, figures = self.ppo.update(rollouts, schedules, self.rng, self._pool)
        ended = time.perf_counter()
        tagged = {f"loss/{name}": value for name, value in figures.items()} | {
            "time/play": played - started,
            "time/learn": ended - played,
            "time/samples_per_second": samples * self.group.count / (ended - started),
        }
        return Update(samples, tagged, [worker.outcomes.take() for worker in workers])
