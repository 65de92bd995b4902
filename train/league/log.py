"""What a run shows as it goes: a progress bar, reports, and TensorBoard logs."""

import time
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import Progress

from zombi_env.agents import Bot
from zombi_env.errors import printable
from zombi_env.eval.match import play_match
from zombi_env.train.league.checkpoint import Spent
from zombi_env.train.settings.config import Config
from zombi_env.train.support.events import EventFile

REPORT_SEED = 0x7EA1  # apart from the small seeds that published figures use


class TrainingLog:
    def __init__(self, logs: Path, config: Config, spent: Spent) -> None:
        self._config = config
        self._writer = EventFile(logs, spent.samples + 1)
        self._progress = Progress(console=Console(stderr=True))
        self._bar = self._progress.add_task("training", total=1)

    def __enter__(self) -> Self:
        config = self._config
        budget = (
            f"{config.samples:,} samples" if config.samples else f"{config.minutes:.3g} minutes"
        )
        self._progress.console.print(f"Training until {budget} are spent.", highlight=False)
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()
        self._writer.close()

    def note(self, spent: Spent, share: float, figures: dict[str, float]) -> None:
        self._writer.add(spent.samples, figures)
        self._progress.update(self._bar, completed=share, description=f"{spent.samples:,} samples")

    def report(self, spent: Spent, policy: Bot) -> None:
        """Log scores against the baselines and conduct in self-play, at the first table size."""
        started, config = time.perf_counter(), self._config
        table = config.table_rules()[0], config.report_deals, REPORT_SEED
        scores = {bot: play_match(policy, bot, *table).estimate.score for bot in config.baselines}
        conduct = play_match(policy, policy, *table).conduct
        figures = {f"score/{name}": score for name, score in scores.items()}
        for name, rate in conduct.items():
            if name.endswith("_rate") and rate is not None:
                figures[f"conduct/{name}"] = rate
        self._writer.add(spent.samples, figures | {"time/report": time.perf_counter() - started})
        against = "".join(f", {score:.2f} against {name}" for name, score in scores.items())
        line = f"{spent.seconds / 60:.1f} min, {spent.samples:,} samples{against}"
        self._progress.console.print(printable(line), markup=False, highlight=False, soft_wrap=True)
