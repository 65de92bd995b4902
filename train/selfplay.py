"""`zombi train`, also a plain script. The loop is in league/run.py."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from zombi_env import cli
from zombi_env.commands.flags import with_rule_flags
from zombi_env.errors import ZombiError, printable
from zombi_env.train.league.run import POLICY
from zombi_env.train.settings.config_file import read_settings
from zombi_env.train.support.folder import DiskFullError
from zombi_env.train.training import Run, Stopped, train

Settings = Annotated[
    list[str] | None, typer.Option("--set", help="Change a setting, as in ppo.clip=0.1.")
]
OwnModule = Annotated[
    str | None, typer.Option("--network", help="Train your own torch module: module:Class.")
]


@with_rule_flags
def train_command(
    out: Annotated[Path, typer.Option(help="An empty or new folder for the run.")],
    options: dict[str, Any],
    minutes: Annotated[
        float | None, typer.Option(help="How long to train (default 10), or how much longer.")
    ] = None,
    samples: Annotated[
        int | None, typer.Option(min=1, help="The budget in samples, in place of --minutes.")
    ] = None,
    config: Annotated[
        str | None, typer.Option(help="A TOML file, or a preset: quickstart, plain, champion-v3.")
    ] = None,
    settings: Settings = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --out.")] = False,
    restartable: Annotated[
        bool, typer.Option("--restartable", help="Continue the run in --out, or else start one.")
    ] = False,
    network: OwnModule = None,
    reward: Annotated[str | None, typer.Option(help="Your own reward: module:function.")] = None,
    algo: Annotated[
        Literal["league", "sb3"], typer.Option(case_sensitive=False, help="sb3 is MaskablePPO.")
    ] = "league",
    device: Annotated[str | None, typer.Option(help="Learn on cpu (default) or cuda.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The random seed (default 0).")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="Threads (default: one for each core).")
    ] = None,
) -> None:
    """Train a policy by self-play, and leave it in OUT/policy.safetensors."""
    try:
        run = train(
            out, minutes=minutes, samples=samples, config=config,
            settings=read_settings(settings or []), resume=resume, restartable=restartable,
            network=network, reward=reward, algo=algo, device=device, seed=seed, workers=workers,
            **options,
        )  # fmt: skip
    except DiskFullError as error:
        flag = "" if resume or restartable else " with --restartable"
        raise ZombiError(f"{error}. Make room, then repeat the command{flag}") from None
    except Stopped as stop:
        _print_spent(stop.run)
        own = (word for flag, spec in stop.own_code.items() for word in (f"--{flag}", spec))
        again = shlex.join(["zombi", "train", "--out", str(out), "--resume", *own])
        how = "repeat the command" if restartable else printable(again)
        typer.echo(f"Stopped. To go on: {how}", err=True)
        raise typer.Exit(130) from None
    _print_spent(run)


def _print_spent(run: Run) -> None:
    if os.environ.get("RANK", "0") == "0":
        policy = printable(run.folder / POLICY)
        print(f"{run.samples:,} samples in {run.minutes:.1f} minutes: {policy}")


if __name__ == "__main__":
    cli.run(train_command)
