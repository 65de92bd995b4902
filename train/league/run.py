"""A training run from top to bottom: update, grow the league, report, save."""

import contextlib
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zombi_env.agents import load
from zombi_env.agents.bots.language.seat_file import is_seat_file
from zombi_env.agents.bots.neural.policy import LeaguePolicy, Weights
from zombi_env.agents.bots.neural.policy_file import read_policy, write_policy
from zombi_env.agents.bots.neural.seat_policy import SeatPolicy
from zombi_env.agents.bots.neural.tensor_file import MAX_BYTES
from zombi_env.errors import ZombiError
from zombi_env.eval.match import play_match
from zombi_env.files import write_atomically
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint, Spent
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.log import TrainingLog
from zombi_env.train.league.network import make_network
from zombi_env.train.league.ppo import Schedules
from zombi_env.train.league.surgery import as_defector, grown
from zombi_env.train.settings.config import EXPLOITER, SNAPSHOT, Config, best_response, differences
from zombi_env.train.settings.config_file import to_toml
from zombi_env.train.support.folder import claim, write_versions
from zombi_env.train.support.process_group import ProcessGroup

POLICY = "policy.safetensors"
SAVE_SECONDS = 20


@contextlib.contextmanager
def _interruption() -> Iterator[threading.Event]:
    """Set by Ctrl-C or SIGTERM, so that the run ends between updates. A second one ends it now."""
    asked = threading.Event()

    def handle(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, handle))
        yield asked


def _first_weights(config: Config) -> tuple[Config, Weights | None]:
    """What `start_from` gives, and the config with its widths."""
    if not config.start_from:
        return config, None
    start = load(config.bot(config.start_from))
    kind = "own" if config.network.module else "seats"
    if not isinstance(start, LeaguePolicy) or start.network != kind:
        wanted = f"of {config.network.module}" if config.network.module else "from this trainer"
        raise ZombiError(f"start_from must be a policy {wanted}, not {config.start_from}")
    weights = start.weights if config.network.manners else as_defector(start.weights)
    if not isinstance(start, SeatPolicy):
        return config, weights
    if config.network.grow:
        return config, grown(weights, make_network(config, None).export())
    names = "network.seat", "network.trunk", "network.hidden"
    return config.changed(dict(zip(names, start.shape, strict=False))), weights


def _settled(config: Config) -> tuple[Config, Weights | None]:
    """A user's network is not told when it defects, so it has no such games."""
    return _first_weights(
        config.changed({"league.defectors": 0}) if config.network.module else config
    )


def _begin(config: Config, group: ProcessGroup) -> Checkpoint:
    config, weights = _settled(config)
    _announce_models(config)
    for baseline in config.baselines:
        load(config.bot(baseline))
    try:
        first = Checkpoint.of(Learner(config, group, weights), Spent())
    except ValueError as error:
        raise ZombiError(str(error)) from None
    copies = 3 + config.league.snapshots + config.league.exploiters  # Adam keeps two
    if copies * sum(array.nbytes for array in first.parts["network"].values()) > 0.99 * MAX_BYTES:
        raise ZombiError(
            f"a checkpoint would outgrow its limit of {MAX_BYTES:,} bytes: "
            "narrow the network, or lower league.snapshots"
        )
    _warm_up(config)  # a user's network that does not fit fails here, before any file is written
    return first


def _restart(saved: Checkpoint, wanted: Config, out: Path) -> Checkpoint:
    """The same command again. Only the budget and the use of the machine may have changed."""
    free = {
        name: getattr(wanted, name)
        for name in ("minutes", "samples", "workers", "threads", "device")
    }
    stored = saved.config.changed(free)
    # The run itself sets these: widths from `start_from`, and imitation when it is made longer.
    own = (
        "guidance.imitation",
        *(("network.seat", "network.trunk", "network.hidden") * bool(wanted.start_from)),
    )
    own += ("league.defectors",) * bool(wanted.network.module)
    if other := [name for name in differences(stored, wanted) if name not in own]:
        raise ZombiError(f"the run in {out} has another {other[0]}: choose another folder")
    if saved.spent.share_of(stored) >= 1:
        return Checkpoint(stored, saved.spent, saved.parts)
    return saved.changed(free, total=True)


def _announce_models(config: Config) -> None:
    most = config.tables.games * config.tables.steps * config.tables.per_update
    for spec in filter(is_seat_file, config.league.opponents | config.league.teammates):
        print(
            f"{spec}: up to {most:,} requests an update. Its caps stop the run; --resume goes on."
        )


def _warm_up(config: Config) -> None:
    """Compile before the clock starts, on a throw-away learner."""
    small = Learner(config.changed({"tables.games": 16, "tables.steps": 64}), ProcessGroup())
    small.update(Schedules.at(config, 0))
    if config.reports:
        play_match("random", "random", config.table_rules()[0], 1, 0)


def _train_exploiter(learner: Learner, spent: Spent) -> Weights:
    """A short best response to the learner as it is now, inside the same manners."""
    frozen, config = learner.network.export(), learner.config
    attack = best_response(config, SNAPSHOT).changed({"network.manners": config.network.manners})
    exploiter = Learner(attack, learner.group, frozen, -spent.updates)
    exploiter.league.past[SNAPSHOT].append(frozen)
    for update in range(config.league.exploiter_updates):
        exploiter.update(Schedules.at(exploiter.config, update / config.league.exploiter_updates))
    return exploiter.network.export()


def _result(learner: Learner, spent: Spent) -> LeaguePolicy:
    return learner.final_policy() if spent.share_of(learner.config) >= 1 else learner.policy()


def _save_policy(path: Path, policy: LeaguePolicy, spent: Spent) -> None:
    write_policy(path, policy.network, policy.weights, samples=str(spent.samples))


def _save(out: Path, learner: Learner, spent: Spent) -> None:
    Checkpoint.of(learner, spent).save(out / CHECKPOINT)
    _save_policy(out / POLICY, _result(learner, spent), spent)


def _learn(learner: Learner, spent: Spent, out: Path, log: TrainingLog | None) -> None:
    """Only the first process has a log, and only it writes."""
    config, group = learner.config, learner.group
    league, clock, saved = config.league, time.monotonic(), spent.seconds
    with _interruption() as interrupted:
        while (share := spent.share_of(config)) < 1:
            schedules = Schedules.at(config, share)
            samples, figures = learner.update(schedules)
            if EXPLOITER in league.opponents and spent.exploiters < league.exploiters_due(share):
                learner.league.admit(EXPLOITER, _train_exploiter(learner, spent), spent.exploiters)
                spent.exploiters += 1

            now = time.monotonic()
            samples_in_all, seconds, stop = group.all_sum(
                samples, (now - clock) / group.count, interrupted.is_set()
            )
            clock = now
            spent.updates += 1
            spent.samples += int(samples_in_all)
            spent.seconds += seconds
            share = min(spent.share_of(config), 1)
            if spent.snapshots < league.snapshots_due(share):
                learner.league.admit(SNAPSHOT, learner.network.export(), spent.snapshots)
                spent.snapshots += 1
                if log:
                    name = f"{spent.samples:012}.safetensors"
                    _save_policy(out / "snapshots" / name, learner.policy(), spent)
            if log:
                log.note(spent, share, figures | schedules.by_tag())
                reports, reported = int(share * config.reports), spent.reports
                spent.reports = reports
                if stop or share >= 1 or spent.seconds - saved > SAVE_SECONDS:
                    _save(out, learner, spent)
                    saved = spent.seconds
                if reported < reports and not stop:
                    log.report(spent, _result(learner, spent))
            if stop:
                return


def _from_first(checkpoint: Checkpoint | None, out: Path, group: ProcessGroup) -> Checkpoint:
    data = group.broadcast((out / CHECKPOINT).read_bytes() if checkpoint else b"")
    if checkpoint:
        return checkpoint
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / CHECKPOINT).write_bytes(data)
        return Checkpoint.load(Path(folder) / CHECKPOINT)


def _policy_lags(out: Path, spent: Spent) -> bool:
    """Whether a kill came between the last checkpoint and its policy."""
    path = out / POLICY
    return not path.is_file() or read_policy(path)[0].get("samples") != str(spent.samples)


def _open_folder(out: Path, learner: Learner, spent: Spent) -> TrainingLog:
    _save(out, learner, spent)  # first, so that a folder with any file in it can be resumed
    write_atomically(out / "config.toml", to_toml(learner.config).encode())
    write_versions(out)
    (out / "snapshots").mkdir(exist_ok=True)
    for snapshot in (out / "snapshots").glob("[0-9]" * 12 + ".safetensors"):
        if int(snapshot.stem) > spent.samples:  # from a stretch that was lost
            snapshot.unlink()
    return TrainingLog(out / "logs", learner.config, spent)


def run_training(
    out: Path, config: Config | None, changes: dict[str, Any], restartable: bool = False
) -> tuple[Spent, bool]:
    """Train in `out`, resuming if there is no config. Also tells if the budget was all spent."""
    with contextlib.ExitStack() as stack:
        group, checkpoint, log = stack.enter_context(ProcessGroup()), None, None
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))  # what users' bots print
        if not group.rank:
            begun = config is None or (restartable and (out / CHECKPOINT).is_file())
            checkpoint = _begin(config.changed(changes), group) if config and not begun else None
            stack.enter_context(claim(out, CHECKPOINT, resume=begun))
            if checkpoint is None:
                saved = Checkpoint.load(out / CHECKPOINT)
                module = saved.config.network.module
                if module and not config and changes.get("network.module") != module:
                    # A file must not choose what is imported.
                    raise ZombiError(f"the run in {out} needs --network {module:.100} again")
                checkpoint = (
                    _restart(saved, config.changed(changes), out)
                    if config
                    else saved.changed(changes)
                )
            learner = checkpoint.restore(group)
            if checkpoint.spent.share_of(checkpoint.config) < 1:
                log = stack.enter_context(_open_folder(out, learner, checkpoint.spent))
            elif _policy_lags(out, checkpoint.spent):
                _save_policy(out / POLICY, learner.final_policy(), checkpoint.spent)
        if group.all_sum(log is not None) == [0]:
            return checkpoint.spent if checkpoint else Spent(), True
        checkpoint = _from_first(checkpoint, out, group)
        if group.rank:
            learner = checkpoint.restore(group)
        _warm_up(checkpoint.config)
        _learn(learner, checkpoint.spent, out, log)
        return checkpoint.spent, checkpoint.spent.share_of(checkpoint.config) >= 1
