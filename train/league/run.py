"""A training run from top to bottom: update, grow the league, report, save."""

import contextlib
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zombi_env.agents.bots.neural.policy import LeaguePolicy, Weights
from zombi_env.agents.bots.neural.policy_file import read_policy, write_policy
from zombi_env.agents.interface.names import name_of
from zombi_env.eval.match import play_match
from zombi_env.eval.measures.conduct import name_counts, rate_intervals
from zombi_env.eval.reports.metrics import METRICS
from zombi_env.eval.stats.intervals import mean_interval
from zombi_env.files import write_atomically
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint, Spent
from zombi_env.train.league.learner import Learner, Update
from zombi_env.train.league.metrics_log import MetricsLog
from zombi_env.train.league.opening import new_run, restarted_run, resumed_run, warm_up
from zombi_env.train.league.ppo import Schedules
from zombi_env.train.league.variety import training_rules
from zombi_env.train.settings.config import EXPLOITER, SNAPSHOT, Config, best_response
from zombi_env.train.settings.config_file import to_toml
from zombi_env.train.support.folder import write_versions
from zombi_env.train.support.process_group import ProcessGroup
from zombi_env.train.support.run_log import RunLog

POLICY = "policy.safetensors"
SAVE_SECONDS = 20
REPORT_SEED = 0x7EA1  # apart from the small seeds that published figures use


def run_training(out: Path, config: Config, restartable: bool = False) -> tuple[Spent, bool]:
    """Train in the folder `out`. Return what was spent, and whether that is the whole budget.

    With `restartable`, a run that is already in `out` is continued.
    """
    begun = restartable and (out / CHECKPOINT).is_file()
    return _train(out, restarted_run(out, config) if begun else new_run(out, config))


def resume_training(out: Path, changes: dict[str, Any]) -> tuple[Spent, bool]:
    """Continue the run in `out`, with these changes to its settings. Returns as `run_training`."""
    return _train(out, resumed_run(out, changes))


def _train(out: Path, opening: contextlib.AbstractContextManager[Checkpoint]) -> tuple[Spent, bool]:
    """Take this process's part in the run. Only the first process opens the folder."""
    with ProcessGroup() as group, contextlib.redirect_stdout(sys.stderr):  # users' bots may print
        if group.rank:
            return _train_as_other_process(group)
        with opening as checkpoint:
            learner, spent = checkpoint.restore(group), checkpoint.spent
            if spent.share_of(learner.config) < 1:
                _prepare_folder(out, learner, spent)
                group.broadcast((out / CHECKPOINT).read_bytes())
                _train_and_save(out, learner, spent)
            else:
                group.broadcast(b"")
                if _policy_is_stale(out / POLICY, spent):
                    _save_policy(out / POLICY, learner.policy(final=True), learner.config, spent)
            return spent, spent.share_of(learner.config) >= 1


def _train_as_other_process(group: ProcessGroup) -> tuple[Spent, bool]:
    """Train from the checkpoint that the first process sends, if any, and write no files."""
    if not (data := group.broadcast()):
        return Spent(), True
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / CHECKPOINT).write_bytes(data)
        checkpoint = Checkpoint.load(Path(folder) / CHECKPOINT)
    warm_up(checkpoint.config)
    with _stop_requests() as stop:
        for _ in _updates(checkpoint.restore(group), checkpoint.spent, stop):
            pass
    return checkpoint.spent, checkpoint.spent.share_of(checkpoint.config) >= 1


def _train_and_save(out: Path, learner: Learner, spent: Spent) -> None:
    """Train as the first process, which writes the logs, snapshots, checkpoint and policy."""
    config, snapshots, saved = learner.config, spent.snapshots, spent.seconds
    warm_up(config)
    counted = f"{config.samples:,} samples" if config.samples else f"{config.games:,} games"
    budget = counted if config.samples or config.games else f"{config.minutes:.3g} minutes"
    with contextlib.closing(RunLog(out / "logs", spent.samples)) as log, _stop_requests() as stop:
        begun = f", going on from {spent.samples:,} samples" if spent.samples else ""
        log.say(f"Training until {budget} are spent{begun}.")
        metrics = MetricsLog(out / METRICS, config, spent)
        if config.reports and not spent.samples:
            _evaluate(learner.policy(), config, spent, log, metrics, [0])
        for update, stopping in _updates(learner, spent, stop):
            share = min(spent.share_of(config), 1)
            log.add(spent.samples, update.figures)
            metrics.add_update(update)
            log.advance(share, f"{spent.samples:,} samples")
            if snapshots < spent.snapshots:
                snapshots, name = spent.snapshots, f"{spent.samples:012}.safetensors"
                _save_policy(out / "snapshots" / name, learner.policy(), config, spent)
            reported, spent.reports = spent.reports, int(share * config.reports)
            if stopping or share == 1 or spent.seconds - saved > SAVE_SECONDS:
                _save(out, learner, spent)
                saved = spent.seconds
            if due := range(reported + 1, spent.reports + 1):
                _evaluate(learner.policy(final=share == 1), config, spent, log, metrics, due)


def _evaluate(
    policy: LeaguePolicy,
    config: Config,
    spent: Spent,
    log: RunLog,
    metrics: MetricsLog,
    reports: Sequence[int],
) -> None:
    """Log scores against the baselines and conduct in self-play, as these of the run's reports."""
    started = time.perf_counter()
    table = config.table_rules()[0], config.report_deals, REPORT_SEED
    scores = {
        name_of(b): mean_interval(play_match(policy, b, *table).scores) for b in config.baselines
    }
    found = {f"score/{name}": score for name, score in scores.items()}
    counts = name_counts(play_match(policy, policy, *table).counts)
    found |= {f"conduct/{name}": rate for name, rate in rate_intervals(counts).items() if rate}
    metrics.add([report / config.reports for report in reports], found)
    figures = {tag: each.value for tag, each in found.items()}
    log.add(spent.samples, figures | {"time/report": time.perf_counter() - started})
    against = "".join(f", {score.value:.2f} against {name}" for name, score in scores.items())
    log.say(f"{spent.seconds / 60:.1f} min, {spent.samples:,} samples{against}")


def _updates(
    learner: Learner, spent: Spent, interrupted: threading.Event
) -> Iterator[tuple[Update, bool]]:
    """Update the learner, its league and `spent` until the budget ends or a process is interrupted.

    After each update, yield it, and whether the run was interrupted.
    """
    config, group, league = learner.config, learner.group, learner.config.league
    clock, stopping = time.monotonic(), 0.0
    while not stopping and (share := spent.share_of(config)) < 1:
        schedules = Schedules.at(config, share)
        samples, figures, outcomes = update = learner.update(schedules)
        games = sum(len(each["length"]) for each in outcomes)
        figures |= {f"schedule/{name}": value for name, value in schedules._asdict().items()}
        if EXPLOITER in league.opponents and spent.exploiters < league.exploiters_due(share):
            learner.league.admit(EXPLOITER, _train_exploiter(learner, spent), spent.exploiters)
            spent.exploiters += 1

        began, clock = clock, time.monotonic()
        samples_in_all, games_in_all, seconds, stopping = group.all_sum(
            samples, games, (clock - began) / group.count, interrupted.is_set()
        )
        spent.updates += 1
        spent.samples += int(samples_in_all)
        spent.games += int(games_in_all)
        spent.seconds += seconds
        if spent.snapshots < league.snapshots_due(min(spent.share_of(config), 1)):
            learner.league.admit(SNAPSHOT, learner.network.export(), spent.snapshots)
            spent.snapshots += 1
        yield update, bool(stopping)


def _train_exploiter(learner: Learner, spent: Spent) -> Weights:
    """Train a short best response to the learner as it is now, and return its weights."""
    frozen, updates = learner.network.export(), learner.config.league.exploiter_updates
    config = best_response(learner.config, SNAPSHOT)
    exploiter = Learner(config, learner.group, frozen, -spent.updates)
    exploiter.league.history[SNAPSHOT].append(frozen)
    for update in range(updates):
        exploiter.update(Schedules.at(config, update / updates))
    return exploiter.network.export()


@contextlib.contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Yield an event that Ctrl-C or SIGTERM sets. A second signal raises KeyboardInterrupt."""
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


def _prepare_folder(out: Path, learner: Learner, spent: Spent) -> None:
    """Write the run's first files, and delete snapshots that are newer than its checkpoint."""
    _save(out, learner, spent)  # first, so that any used folder resumes
    write_atomically(out / "config.toml", to_toml(learner.config).encode())
    write_versions(out)
    (out / "snapshots").mkdir(exist_ok=True)
    for snapshot in (out / "snapshots").glob("[0-9]" * 12 + ".safetensors"):
        if int(snapshot.stem) > spent.samples:
            snapshot.unlink()


def _save(out: Path, learner: Learner, spent: Spent) -> None:
    """Replace the checkpoint and the policy. The policy is built first, to prove that it loads."""
    policy = learner.policy(final=spent.share_of(learner.config) >= 1)
    Checkpoint.of(learner, spent).save(out / CHECKPOINT)
    _save_policy(out / POLICY, policy, learner.config, spent)


def _save_policy(path: Path, policy: LeaguePolicy, config: Config, spent: Spent) -> None:
    rules = training_rules(config)
    write_policy(path, policy.network, policy.weights, rules, samples=str(spent.samples))


def _policy_is_stale(path: Path, spent: Spent) -> bool:
    """Whether the run was killed between writing its last checkpoint and its policy."""
    return not path.is_file() or read_policy(path)[0].get("samples") != str(spent.samples)
