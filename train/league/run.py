"""A training run from top to bottom: update, grow the league, report, save."""

import contextlib
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zombi_env.agents import load
from zombi_env.agents.neural.policy import Weights
from zombi_env.agents.neural.policy_file import write_policy
from zombi_env.agents.neural.seat_policy import SeatPolicy, widths
from zombi_env.agents.neural.tensor_file import MAX_BYTES
from zombi_env.errors import ZombiError
from zombi_env.eval.match import play_match
from zombi_env.files import write_atomically
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint, Spent
from zombi_env.train.league.learner import Learner
from zombi_env.train.league.log import TrainingLog
from zombi_env.train.league.ppo import Schedules
from zombi_env.train.settings.config import EXPLOITER, SNAPSHOT, Config, best_response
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


def _begin(config: Config, group: ProcessGroup) -> Checkpoint:
    start = load(config.start_from) if config.start_from else None
    if start is not None and not isinstance(start, SeatPolicy):
        raise ZombiError(f"start_from must be a policy from this trainer, not {config.start_from}")
    for baseline in config.baselines:
        load(baseline)
    weights = start.weights if start else None
    if weights:
        names = "network.seat", "network.trunk", "network.hidden"
        config = config.changed(dict(zip(names, widths(weights), strict=True)))
    first = Checkpoint.of(Learner(config, group, weights), Spent())
    copies = 3 + config.league.snapshots + config.league.exploiters  # Adam keeps two
    if copies * sum(array.nbytes for array in first.parts["network"].values()) > 0.99 * MAX_BYTES:
        raise ZombiError(
            f"a checkpoint would outgrow its limit of {MAX_BYTES:,} bytes: "
            "narrow the network, or lower league.snapshots"
        )
    return first


def _warm_up(config: Config) -> None:
    """Compile before the clock starts, on a throw-away learner."""
    small = Learner(config.changed({"tables.games": 16, "tables.steps": 64}), ProcessGroup())
    small.update(Schedules.at(config, 0))
    if config.reports:
        play_match("random", "random", config.table_rules()[0], 1, 0)


def _train_exploiter(learner: Learner, spent: Spent) -> Weights:
    """A short best response to the learner as it is now."""
    frozen, config = learner.network.export(), learner.config
    exploiter = Learner(best_response(config, SNAPSHOT), learner.group, frozen, -spent.updates)
    exploiter.league.past[SNAPSHOT].append(frozen)
    for update in range(config.league.exploiter_updates):
        exploiter.update(Schedules.at(exploiter.config, update / config.league.exploiter_updates))
    return exploiter.network.export()


def _save_policy(path: Path, learner: Learner, spent: Spent) -> None:
    notes = {"samples": str(spent.samples), "minutes": f"{spent.seconds / 60:.1f}"}
    write_policy(path, "seats", learner.network.export(), **notes)


def _save(out: Path, learner: Learner, spent: Spent) -> None:
    Checkpoint.of(learner, spent).save(out / CHECKPOINT)
    _save_policy(out / POLICY, learner, spent)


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
                    _save_policy(
                        out / "snapshots" / f"{spent.samples:012}.safetensors", learner, spent
                    )
            if log:
                log.note(spent, share, figures | schedules.by_tag())
                reports, reported = int(share * config.reports), spent.reports
                spent.reports = reports
                if stop or share >= 1 or spent.seconds - saved > SAVE_SECONDS:
                    _save(out, learner, spent)
                    saved = spent.seconds
                if reported < reports and not stop:
                    log.report(spent, learner.policy())
            if stop:
                return


def _from_first(checkpoint: Checkpoint | None, out: Path, group: ProcessGroup) -> Checkpoint:
    data = group.broadcast((out / CHECKPOINT).read_bytes() if checkpoint else b"")
    if checkpoint:
        return checkpoint
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / CHECKPOINT).write_bytes(data)
        return Checkpoint.load(Path(folder) / CHECKPOINT)


def run_training(out: Path, config: Config | None, changes: dict[str, Any]) -> tuple[Spent, bool]:
    """Train in `out`, resuming if there is no config. Also tells if the budget was all spent."""
    with contextlib.ExitStack() as stack:
        group, checkpoint, log = stack.enter_context(ProcessGroup()), None, None
        if not group.rank:
            checkpoint = _begin(config.changed(changes), group) if config else None
            stack.enter_context(claim(out, CHECKPOINT, resume=config is None))
            checkpoint = checkpoint or Checkpoint.load(out / CHECKPOINT).changed(changes)
            learner = checkpoint.restore(group)
            _save(out, learner, checkpoint.spent)
            write_atomically(out / "config.toml", to_toml(checkpoint.config).encode())
            write_versions(out)
            (out / "snapshots").mkdir(exist_ok=True)
            log = stack.enter_context(
                TrainingLog(out / "logs", checkpoint.config, checkpoint.spent)
            )
        checkpoint = _from_first(checkpoint, out, group)
        if group.rank:
            learner = checkpoint.restore(group)
        _warm_up(checkpoint.config)
        _learn(learner, checkpoint.spent, out, log)
        return checkpoint.spent, checkpoint.spent.share_of(checkpoint.config) >= 1
