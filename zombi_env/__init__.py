"""Zombipocalypse as a reinforcement-learning environment."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

if TYPE_CHECKING:
    from zombi_env.agents.text_env import text_env
    from zombi_env.batch import Batch
    from zombi_env.core.result import Result
    from zombi_env.envs.aec import env
    from zombi_env.envs.parallel import parallel_env
    from zombi_env.errors import BotError, IllegalMoveError, RecordError, RulesError, ZombiError
    from zombi_env.game import Game, Record
    from zombi_env.layout import action_names, named
    from zombi_env.learning import Decisions, decisions, seat_advantages
    from zombi_env.move import Move
    from zombi_env.records.tables import tables
    from zombi_env.rules import Rules
    from zombi_env.views.conversions import actions_to_move, move_to_actions, to_observation
    from zombi_env.views.view import View

# A clone without symlinks, as on Windows, has files here in place of three folders.
if Path(__file__).with_name("agents").is_file():
    __path__.append(str(Path(__file__).parents[1]))

__all__ = [
    "Batch",
    "BotError",
    "Decisions",
    "Game",
    "IllegalMoveError",
    "Move",
    "Record",
    "RecordError",
    "Result",
    "Rules",
    "RulesError",
    "View",
    "ZombiError",
    "action_names",
    "actions_to_move",
    "decisions",
    "env",
    "move_to_actions",
    "named",
    "parallel_env",
    "seat_advantages",
    "tables",
    "text_env",
    "to_observation",
]


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `zombi --help` does not wait for Numba."""
    light = ("errors", "rules", "move", "layout", "core.result", "views.conversions", "game")
    if name in __all__:
        for home in (
            *light,
            "records.tables",
            "batch",
            "learning",
            "envs.aec",
            "envs.parallel",
            "agents.text_env",
        ):
            if value := vars(importlib.import_module(f"zombi_env.{home}")).get(name):
                return globals().setdefault(name, value)
    raise AttributeError(f"module 'zombi_env' has no attribute {name!r}")


pettingzoo.register("aec", "zombi/zombipocalypse-v0", "zombi_env.envs.aec:env")
pettingzoo.register("parallel", "zombi/zombipocalypse-v0", "zombi_env.envs.parallel:parallel_env")
# Without wrappers, which would hide action_masks().
gymnasium.register(
    "zombi/Seat-v0", "zombi_env.agents.seat:SeatEnv", order_enforce=False, disable_env_checker=True
)
