"""Writing a run's metrics.csv. Its steps are shares of the budget, and so the same for any seed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from zombi_env.eval.reports.metrics import Point, read_metrics, write_metrics
from zombi_env.eval.stats.intervals import Interval, mean_interval
from zombi_env.train.league.checkpoint import Spent
from zombi_env.train.league.learner import Update
from zombi_env.train.league.outcomes import Outcomes
from zombi_env.train.settings.config import Config

STEPS = 50  # at which the training games are summed up
FEWEST_GAMES = 5  # for an interval. With fewer, a measure waits for the next step


class MetricsLog:
    """`spent` is the run's own, and is read as it grows. Rows from after it are dropped."""

    def __init__(self, path: Path, config: Config, spent: Spent) -> None:
        self._path, self._config, self._spent = path, config, spent
        stored = read_metrics(path, to_rewrite=True) if spent.samples and path.exists() else []
        self._points = [point for point in stored if point.samples <= spent.samples]
        self._gathered: Outcomes = defaultdict(list)
        self._written = self._steps_due()
        write_metrics(path, self._points)

    def _steps_due(self) -> int:
        return int(min(self._spent.share_of(self._config), 1) * STEPS)

    def add_update(self, update: Update) -> None:
        """Gather an update's games and losses. If it has reached a step, write all so far."""
        for outcomes in update.outcomes:
            for measure, values in outcomes.items():
                self._gathered[measure] += values
        for tag, value in update.figures.items():
            self._gathered[tag] += [value] * tag.startswith("loss/")
        if due := range(self._written + 1, self._steps_due() + 1):
            found = {
                name: _summed_up(name, self._gathered.pop(name))
                for name, each in list(self._gathered.items())
                if len(each) >= (1 if name.startswith("loss/") else FEWEST_GAMES)
            }
            self.add([step / STEPS for step in due], found)
            self._written = due[-1]

    def add(self, shares: Iterable[float], found: Mapping[str, Interval]) -> None:
        """Write these measures at each of these shares of the budget."""
        config = self._config
        unit = "samples" if config.samples else "games" if config.games else "minutes"
        for step in (round(share * getattr(config, unit), 6) for share in shares):
            at = step, unit, self._spent.samples
            self._points += [Point(*at, name, *each) for name, each in sorted(found.items())]
        write_metrics(self._path, self._points)


def _summed_up(measure: str, values: list[float]) -> Interval:
    """The mean, with its interval over games. A loss has none, as its updates are not samples."""
    if measure.startswith("loss/"):
        return Interval(*[float(np.mean(values))] * 3)
    ends = (0, 1) if measure.startswith("league/") else (min(values), max(values))
    return mean_interval(values, *ends)
