"""What `zombi bench` times of the trainer."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from zombi_env.eval.match import play_match
from zombi_env.rules import Rules
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.ppo import Schedules
from zombi_env.train.league.run import run_training
from zombi_env.train.settings.config import Config
from zombi_env.train.settings.config_file import read_config
from zombi_env.train.support.process_group import ProcessGroup

OPPONENT, SCORE, DEALS = "bloc", 0.55, 300


def updater() -> Callable[[], int]:
    """Return a function that makes one update of the quickstart, and counts its samples."""
    config = read_config("quickstart")
    learner, schedules = Learner(config, ProcessGroup()), Schedules.at(config, 0)
    return lambda: learner.update(schedules)[0]


def time_to_score(budget: float) -> tuple[str, float | None]:
    """The aim in words, and the seconds of a default run until a snapshot meets it, if one does."""
    config = Config().changed({"minutes": budget / 60, "reports": 0})
    aim = f"{SCORE} against {OPPONENT}"
    with tempfile.TemporaryDirectory() as folder:
        spent, _ = run_training(Path(folder), config)
        for path in sorted(Path(folder, "snapshots").iterdir()):
            if play_match(path, OPPONENT, Rules(), DEALS, 0).estimate.score >= SCORE:
                return aim, spent.seconds * int(path.stem) / spent.samples
    return aim, None
