"""The three ways to open a run. Each locks its folder, and yields the checkpoint to train from."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zombi_env.agents import load
from zombi_env.agents.bots.language.seat_file import is_seat_file
from zombi_env.agents.bots.neural.policy import LeaguePolicy, Weights
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.bots.neural.tensor_file import MAX_BYTES
from zombi_env.agents.interface.names import unwrapped
from zombi_env.errors import ZombiError, printable
from zombi_env.eval.match import play_match
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint, Spent
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.own_network import make_network
from zombi_env.train.league.ppo import Schedules
from zombi_env.train.league.surgery import as_defector, grown
from zombi_env.train.settings.config import BUDGETS, HARDWARE, OWN_CODE, WIDTHS, Config
from zombi_env.train.support.folder import claim, other_settings_error
from zombi_env.train.support.process_group import ProcessGroup

MAY_CHANGE_ON_RESTART = *BUDGETS, *HARDWARE


@contextlib.contextmanager
def new_run(out: Path, config: Config) -> Iterator[Checkpoint]:
    """Start in an empty folder. Bad settings or a bad network fail before the folder is made."""
    if config.network.module:  # a user's network is not told when it defects
        config = config.changed({"league.defectors": 0})
    config, weights = _starting_weights(config)
    try:
        weights = make_network(config, weights).export()
    except ValueError as error:
        raise ZombiError(str(error)) from None
    copies = 3 + config.league.snapshots + config.league.exploiters  # Adam keeps two
    if copies * sum(array.nbytes for array in weights.values()) > 0.99 * MAX_BYTES:
        raise ZombiError(
            f"a checkpoint would outgrow its limit of {MAX_BYTES:,} bytes: "
            "narrow the network, or lower league.snapshots"
        )
    most = config.tables.games * config.tables.steps * config.tables.per_update
    for bot in filter(is_seat_file, config.league.opponents | config.league.teammates):
        advice = "Its caps stop the run; --resume goes on."
        print(f"{printable(bot)}: up to {most:,} requests an update. {advice}")
    for baseline in config.baselines:
        load(baseline)
    warm_up(config)
    with claim(out, CHECKPOINT, resume=False):
        yield Checkpoint(config, Spent(), {"network": weights})


@contextlib.contextmanager
def resumed_run(out: Path, changes: dict[str, Any]) -> Iterator[Checkpoint]:
    """Continue with the stored settings and these changes to them."""
    with claim(out, CHECKPOINT, resume=True):
        saved = Checkpoint.load(out / CHECKPOINT)
        for flag, setting in OWN_CODE.items():  # a file must not choose what is imported
            if (spec := saved.config.flat()[setting]) and changes.get(setting) != spec:
                raise ZombiError(f"the run in {out} needs --{flag} {spec:.100} again")
        yield saved.changed(changes)


@contextlib.contextmanager
def restarted_run(out: Path, config: Config) -> Iterator[Checkpoint]:
    """Continue to the config's total budget, if the stored run was begun with the same settings."""
    with claim(out, CHECKPOINT, resume=True):
        saved = Checkpoint.load(out / CHECKPOINT)
        changes = {name: getattr(config, name) for name in MAY_CHANGE_ON_RESTART}
        stored = saved.config.changed(changes)
        check_same_settings(out, stored, config)
        if saved.spent.share_of(stored) >= 1:
            yield Checkpoint(stored, saved.spent, saved.parts)
        else:
            yield saved.changed(changes, total=True)


def check_same_settings(out: Path, stored: Config, config: Config) -> None:
    """Refuse a stored run that `config` did not begin. It may have had other hardware."""
    free = [*HARDWARE, "guidance.imitation"]  # a run sets this and the next ones itself
    free += WIDTHS if config.start_from else ()
    free += ["league.defectors"] if config.network.module else ()
    for name in stored.differences(config):
        if name not in free:
            raise other_settings_error(out, name, stored.flat()[name], config.flat()[name])


def _starting_weights(config: Config) -> tuple[Config, Weights | None]:
    """Return the config with the widths of its `start_from` policy, and that policy's weights."""
    if not config.start_from:
        return config, None
    start = unwrapped(load(config.start_from))
    kind = "own" if config.network.module else "seats"
    if not isinstance(start, LeaguePolicy) or start.network != kind:
        wanted = f"of {config.network.module}" if config.network.module else "from this trainer"
        raise ZombiError(f"start_from must be a policy {wanted}, not {config.start_from}")
    weights = start.weights if config.network.manners else as_defector(start.weights)
    if not isinstance(start, SeatPolicy):
        return config, weights
    if config.network.grow:
        return config, grown(weights, make_network(config, None).export())
    return config.changed(dict(zip(WIDTHS, start.shape, strict=False))), weights


def warm_up(config: Config) -> None:
    """Make one tiny update with a throw-away learner, to compile before the clock starts."""
    small = Learner(config.changed({"tables.games": 16, "tables.steps": 64}), ProcessGroup())
    small.update(Schedules.at(config, 0))
    if config.reports:
        play_match("random", "random", config.table_rules()[0], 1, 0)
