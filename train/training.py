"""`train`: from what a user asks for to a run's settings. `zombi train` calls it too."""

import contextlib
import os
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from zombi_env.agents.interface.names import Lender
from zombi_env.errors import ZombiError
from zombi_env.rules import Rules, check_keywords, make_rules
from zombi_env.train.league.run import POLICY, resume_training, run_training
from zombi_env.train.settings.config import OWN_CODE, Config
from zombi_env.train.settings.config_file import read_config

BOT_SETTINGS = "league.opponents", "league.teammates", "baselines", "start_from", "guidance.teacher"


class Run(NamedTuple):
    """A run's folder, its policy as `load` takes it, and what it has spent."""

    folder: Path
    policy: str
    samples: int
    minutes: float


class Stopped(KeyboardInterrupt):
    """Ctrl-C or SIGTERM ended a run, which is saved and can be resumed."""

    def __init__(self, run: Run, own_code: Mapping[str, str]) -> None:
        super().__init__(f"the run in {run.folder} is saved; resume=True goes on with it")
        self.run, self.own_code = run, own_code


def changes_from(
    settings: Mapping[str, Any], options: dict[str, Any], **flags: Any
) -> dict[str, Any]:
    """Gather the game's options, the flags given and other settings as changes to a Config."""
    changes = {f"rules.{name}": value for name, value in options.items()}
    if options.keys() & {"players", "teams"}:
        changes["tables.players"] = []
    given = {OWN_CODE.get(name, name): value for name, value in flags.items() if value is not None}
    if budget := given.keys() & {"minutes", "samples"}:
        if len(budget) > 1:
            raise ZombiError("give a budget in minutes or in samples, not both")
        if given.get("samples") == 0:
            raise ZombiError("a budget in samples must be above 0")
        changes |= {"samples": 0, "games": 0}
    return changes | given | dict(settings)


def _import_path(thing: Any) -> str | None:
    """Return a class or function as module:name, since a run stores only that."""
    if thing is None or isinstance(thing, str):
        return thing
    path = f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '')}"
    with contextlib.suppress(ValueError, ImportError, AttributeError):
        if pkgutil.resolve_name(path) is thing:
            return path
    raise ZombiError(
        "a network must be a class, and a reward a function, defined at the top level of a file "
        f"or a notebook, unlike {' '.join(repr(thing).split()):.80}"
    )


def _as_text(value: Any, lender: Lender) -> Any:
    """Put names in place of the bot objects in one of BOT_SETTINGS."""
    if isinstance(value, Mapping):
        return {lender.spec(bot): weight for bot, weight in value.items()}
    return lender.specs(value) if isinstance(value, list | tuple) else lender.spec(value)


def train(
    out: str | os.PathLike[str],
    *,
    minutes: float | None = None,
    samples: int | None = None,
    config: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    restartable: bool = False,
    network: Any = None,
    reward: Any = None,
    algo: str = "league",
    device: str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    rules: Rules | None = None,
    **options: Any,
) -> Run:
    """Do as `zombi train` does. Ctrl-C saves the run, and then raises KeyboardInterrupt.

    Args:
        settings: As for `--set`, such as `{"ppo.clip": 0.1}`. A bot in them may be an object.
        network: Your own torch module's class, or "module:Class".
        reward: Your own reward function, or "module:function".
        rules, **options: A `Rules`, or its fields as keywords, such as `players=6`.
    """
    check_keywords(train, options)
    table = make_rules(rules, **options)
    options = options if rules is None else dict(table)
    folder, code = Path(out), {"network": _import_path(network), "reward": _import_path(reward)}
    if not isinstance(settings := settings or {}, Mapping):
        raise ZombiError(f'settings is a dict, as in {{"ppo.clip": 0.1}}, not {settings!r:.60}')
    if resume and restartable:
        raise ZombiError("--restartable goes on by itself: leave out --resume")
    if algo not in ("league", "sb3"):
        raise ZombiError(f"algo must be league or sb3, not {algo!r:.40}")
    if algo == "sb3" and any([config, settings, samples, workers, *code.values()]):
        raise ZombiError(
            "--algo sb3 takes no --config, --set, --samples, --workers, --network or --reward"
        )
    if resume and config:
        raise ZombiError("--resume goes on with the run's own config: leave out --config")
    with Lender() as lender:
        texts = {k: _as_text(v, lender) if k in BOT_SETTINGS else v for k, v in settings.items()}
        flags = {"minutes": minutes, "samples": samples, "seed": seed, "workers": workers}
        for name in (name for name, value in flags.items() if value is not None):
            if texts.get(name, flags[name]) != flags[name]:
                raise ZombiError(f"{name} is given twice: by itself, and among the settings")
        changes = changes_from(texts, options, device=device, **flags, **code)
        if algo == "sb3":
            from zombi_env.train.sb3.recipe import train_sb3

            steps, taken = train_sb3(Config().changed(changes), folder, resume, restartable)
            return Run(folder, str(folder / POLICY), steps, taken)
        if resume:
            spent, finished = resume_training(folder, changes)
        else:
            plan = (read_config(os.fspath(config)) if config else Config()).changed(changes)
            changes = plan.flat()
            spent, finished = run_training(folder, plan, restartable)
    own_code = {flag: changes[name] for flag, name in OWN_CODE.items() if changes.get(name)}
    policy = f"{own_code['network']}@" if "network" in own_code else ""
    run = Run(folder, f"{policy}{folder / POLICY}", spent.samples, spent.seconds / 60)
    if not finished:
        raise Stopped(run, own_code)
    return run
