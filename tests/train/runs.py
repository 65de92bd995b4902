"""Settings small enough for a test."""

import sys

from zombi_env.train.settings.config_file import read_config

SMALL = {
    "tables.games": 16,
    "tables.steps": 128,
    "tables.per_update": 1,
    "ppo.minibatch": 256,
    "network.seat": 8,
    "network.trunk": 16,
    "network.hidden": 8,
    "reports": 1,
    "report_deals": 2,
}
FLAGS = ["--config", "quickstart", *(f"--set={name}={value}" for name, value in SMALL.items())]
ZOMBI = [sys.executable, "-m", "zombi_env"]


def small(**changes):
    named = {name.replace("__", "."): value for name, value in changes.items()}
    return read_config("quickstart").changed(SMALL | named)
