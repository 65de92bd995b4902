"""`zombi train`, also a plain script. The loop is in league/run.py."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from zombi_env import cli
from zombi_env.commands.flags import with_rule_flags
from zombi_env.errors import ZombiError, printable
from zombi_env.rules import make_rules
from zombi_env.train.league.run import POLICY, resume_training, run_training
from zombi_env.train.settings.config import Config
from zombi_env.train.settings.config_file import read_config, read_settings
from zombi_env.train.support.folder import DiskFullError

Settings = Annotated[
    list[str] | None, typer.Option("--set", help="Change a setting, as in ppo.clip=0.1.")
]
OwnModule = Annotated[
    str | None, typer.Option("--network", help="Train your own torch module: module:Class.")
]


def changes_from(
    settings: list[str] | None, options: dict[str, Any], **flags: Any
) -> dict[str, Any]:
    """Gather the game's options, the flags given and `--set` as changes to a Config."""
    changes = {f"rules.{name}": value for name, value in options.items()}
    if options.keys() & {"players", "teams"}:
        changes["tables.players"] = []
    if flags.get("minutes") is not None:
        changes |= {"samples": 0, "games": 0}
    flags["network.module"] = flags.pop("network", None)
    given = {name: value for name, value in flags.items() if value is not None}
    return changes | given | read_settings(settings or [])


@with_rule_flags
def train(
    out: Annotated[Path, typer.Option(help="An empty or new folder for the run.")],
    options: dict[str, Any],
    minutes: Annotated[
        float | None, typer.Option(help="How long to train (default 10), or how much longer.")
    ] = None,
    config: Annotated[
        str | None, typer.Option(help="A TOML file, or a preset: quickstart, plain, champion-v2.")
    ] = None,
    settings: Settings = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --out.")] = False,
    restartable: Annotated[
        bool, typer.Option("--restartable", help="Continue the run in --out, or else start one.")
    ] = False,
    network: OwnModule = None,
    algo: Annotated[
        Literal["league", "sb3"], typer.Option(case_sensitive=False, help="sb3 is MaskablePPO.")
    ] = "league",
    device: Annotated[str | None, typer.Option(help="Learn on cpu (default) or cuda.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The random seed (default 0).")] = None,
) -> None:
    """Train a policy by self-play, and leave it in OUT/policy.safetensors."""
    make_rules(**options)
    changes = changes_from(
        settings, options, minutes=minutes, device=device, seed=seed, network=network
    )
    if resume and restartable:
        raise ZombiError("--restartable goes on by itself: leave out --resume")
    if algo == "sb3" and (config or settings or network):
        raise ZombiError("--algo sb3 takes no --config, --set or --network")
    if resume and config:
        raise ZombiError("--resume goes on with the run's own config: leave out --config")
    try:
        if algo == "sb3":
            from zombi_env.train.sb3.recipe import train_sb3

            return print(printable(train_sb3(Config().changed(changes), out, resume, restartable)))
        if resume:
            spent, finished = resume_training(out, changes)
        else:
            plan = (read_config(config) if config else Config()).changed(changes)
            network = plan.network.module
            spent, finished = run_training(out, plan, restartable)
    except DiskFullError as error:
        flag = "" if resume or restartable else " with --restartable"
        raise ZombiError(f"{error}. Make room, then repeat the command{flag}") from None
    if os.environ.get("RANK", "0") == "0":
        policy = printable(out / POLICY)
        print(f"{spent.samples:,} samples in {spent.seconds / 60:.1f} minutes: {policy}")
    if not finished:
        own = ["--network", network] if network else []
        again = shlex.join(["zombi", "train", "--out", str(out), "--resume", *own])
        how = "repeat the command" if restartable else printable(again)
        typer.echo(f"Stopped. To go on: {how}", err=True)
        raise typer.Exit(130)


if __name__ == "__main__":
    cli.run(train)
