"""`zombi talk-study`: what talk is worth, from policies trained with it and without it."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations, pairwise, permutations, product
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from zombi_env.agents.interface.agent import derive_seed
from zombi_env.commands.flags import Json, with_rule_flags
from zombi_env.compiled import NO_PLEDGES, SCRAMBLED, Handicap
from zombi_env.errors import ZombiError, printable
from zombi_env.eval.flags import MOVE_SECONDS
from zombi_env.eval.pairing import Entry, Pairing
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.summary import figure
from zombi_env.eval.reports.tables import write_table
from zombi_env.eval.runner.entrants import digest_of
from zombi_env.eval.runner.journal import open_journal
from zombi_env.eval.runner.match_runner import play_all, worker_pool
from zombi_env.eval.stats.intervals import Interval
from zombi_env.eval.stats.seeds import Floats, mean_across_seeds
from zombi_env.rules import Rules, make_rules
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint
from zombi_env.train.league.opening import check_same_settings
from zombi_env.train.league.run import POLICY, run_training
from zombi_env.train.selfplay import Settings
from zombi_env.train.settings.config import BUDGETS, COSTS, Config
from zombi_env.train.settings.config_file import read_settings
from zombi_env.train.training import changes_from

# Each condition's handicap, in training and in the matches.
CONDITIONS = {"talking": 0, "muted": int(Handicap.MUTE), "scrambled": SCRAMBLED}
# Talk is taken from a team in this order, since an offer needs a pledge.
WITHOUT = {"deals": int(Handicap.NO_DEALS), "pledges": NO_PLEDGES, "claim": int(Handicap.MUTE)}
# Nothing but the score bears on talk, and nothing but the condition takes it away.
FREE_TALK = {f"guidance.{name}": 0 for name in (*COSTS, "imitation_weight", "pledge_noise")}
FREE_TALK |= {f"league.{name}": 0 for name in ("defectors", "silent", "field_dropout", "forgetful")}
FREE_TALK |= {"tables.variants": 0, "tables.frontends": 0, "tables.other_sizes": False}
FREE_TALK |= {"network.manners": False, "reports": 0}
SET_BY_THE_STUDY = "seed", *BUDGETS, "league.mute", "league.scrambled", "network.module"
JOURNAL, TABLE = "talk.sqlite", "talk"

# The minority's condition, the majority's, and a further handicap for the minority.
Meeting = tuple[str, str, int]
MEETINGS: list[Meeting] = [(ours, theirs, 0) for ours, theirs in permutations(CONDITIONS, 2)]
MEETINGS += [("talking", "talking", handicap) for handicap in (0, *WITHOUT.values())]


def _shared_config(changes: dict[str, Any], games: int) -> Config:
    """The settings that all runs have in common."""
    if fixed := [name for name in SET_BY_THE_STUDY if name in changes]:
        raise ZombiError(f"the study sets {fixed[0]} itself: leave it out")
    config = Config().changed(FREE_TALK | changes | {"games": games})
    if config.table_rules()[0].talk == "none":
        raise ZombiError("with talk = none the conditions are all the same: choose other talk")
    return config


def _plan(out: Path, config: Config, condition: str, seed: int) -> tuple[Path, Config]:
    """One run's folder and settings."""
    handicap = CONDITIONS[condition]
    muted, scrambled = float(handicap == Handicap.MUTE), handicap == SCRAMBLED
    changes = {"seed": seed, "league.mute": muted, "league.scrambled": scrambled}
    return out / f"{condition}-{seed}", config.changed(changes)


def _check_begun(plans: Iterable[tuple[Path, Config]]) -> bool:
    """Return whether any run is begun. Refuse one with other settings, or another budget."""
    begun = [(folder, config) for folder, config in plans if (folder / CHECKPOINT).is_file()]
    for folder, config in begun:
        check_same_settings(folder, Checkpoint.load(folder / CHECKPOINT).config, config)
    return bool(begun)


def _train(folder: Path, config: Config) -> Entry:
    """Train one policy, or go on with it, and return it as an entry for matches."""
    spent, finished = run_training(folder, config, restartable=True)
    if not finished:
        typer.echo("Stopped. To go on, repeat the command.", err=True)
        raise typer.Exit(130)
    print(f"{spent.games:,} games, {spent.samples:,} samples", file=sys.stderr)
    path = str((folder / POLICY).resolve())
    return Entry(((path,),), True, folder.name, digest_of(path))


def _pairings(
    runs: Mapping[tuple[str, int], Entry], seeds: int, rules: Rules, deals: int
) -> dict[tuple[Meeting, int, int], Pairing]:
    """Every seed against every seed, but no policy against itself, whose habits it shares."""
    pairings = {}
    for meeting, first, second in product(MEETINGS, range(seeds), range(seeds)):
        ours, theirs, handicap = meeting
        if (bot := runs[ours, first]) != (field := runs[theirs, second]):
            pairings[meeting, first, second] = Pairing(
                bot,
                field,
                rules,
                deals,
                derive_seed("talk", first, second),
                handicaps=(CONDITIONS[ours] | handicap, CONDITIONS[theirs]),
                label=f"{handicap}, {deals} deals, {bot.digest}, {field.digest}",
            )
    return pairings


def findings(scores: Mapping[Meeting, Floats], teams: int) -> Iterator[tuple[str, Interval]]:
    """Yield each measure, from the minority's scores: its seeds x the majority's, for a meeting."""
    for ours, theirs in combinations(CONDITIONS, 2):
        among, around = scores[ours, theirs, 0], scores[theirs, ours, 0]
        yield f"{ours} among {theirs}", mean_across_seeds(among)
        yield f"{ours} around {theirs}", mean_across_seeds((1 - around) / (teams - 1))
        # Any minority pays for being a stranger, and in this difference that cancels.
        yield f"worth of {ours} over {theirs}", mean_across_seeds((among - around.T) / 2, -0.5, 0.5)
    steps = [scores["talking", "talking", handicap] for handicap in (0, *WITHOUT.values())]
    for channel, (before, after) in zip(WITHOUT, pairwise(steps), strict=True):
        more = "" if before is steps[0] else "also "
        yield f"{more}lost without {channel}", mean_across_seeds(before - after, -1)
    yield "lost without all three", mean_across_seeds(steps[0] - steps[-1], -1)


@with_rule_flags
def talk_study(
    out: Annotated[Path, typer.Option(help="The folder for the runs and the result.")],
    options: dict[str, Any],
    games: Annotated[int, typer.Option(min=1, help="To train each policy on.")] = 100_000,
    seeds: Annotated[int, typer.Option(min=3, max=30, help="Runs in each condition.")] = 5,
    deals: Annotated[int, typer.Option(min=1, max=100_000, help="In each match.")] = 250,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Train talking, muted and scrambled policies, and compare them. Repeat it to resume."""
    make_rules(**options)
    config = _shared_config(changes_from(read_settings(settings or []), options), games)
    rules = config.table_rules()[0]
    if out.is_file() or (out / CHECKPOINT).exists():
        raise ZombiError(f"{out} is a file or a single run's folder: choose another --out")
    order = product(range(seeds), CONDITIONS)
    plans = {(name, seed): _plan(out, config, name, seed) for seed, name in order}
    foreign = [] if _check_begun(plans.values()) else [f"{TABLE}.csv", f"{TABLE}.tex"]
    # The runs hold the settings, and a match is stored under the digests of its policies.
    with contextlib.closing(open_journal(out / JOURNAL, foreign, {})) as journal:
        runs = {}
        for number, (run, (folder, plan)) in enumerate(plans.items(), 1):
            print(f"Run {number} of {len(plans)}: {folder.name}", file=sys.stderr)
            runs[run] = _train(folder, plan)
        pairings = _pairings(runs, seeds, rules, deals)
        with worker_pool([*pairings.values()], config.workers, MOVE_SECONDS) as pool:
            played = play_all([*pairings.values()], journal, pool, "matches")
        scores = {meeting: np.full((seeds, seeds), np.nan) for meeting in MEETINGS}
        for (meeting, first, second), pairing in pairings.items():
            scores[meeting][first, second] = played[pairing].scores.mean()
    rows = [(name, figure(found)) for name, found in findings(scores, len(rules.teams))]
    sized = [(*row, str(seeds), str(games), str(deals)) for row in rows]
    write_table(out / TABLE, ["measure", "score", "seeds", "games", "deals"], sized)
    if as_json:
        return print("\n".join(json.dumps({"measure": name, **dict(f)}) for name, f in rows))
    fair = 1 / len(rules.teams)
    print(f"A fair share is {fair:.3f}. The 95% intervals are over {seeds} seeds.\n")
    print(wording.table([["measure", "score"], *([name, wording.cell(f)] for name, f in rows)]))
    print(f"\nThe table is {printable(out / TABLE)}.csv")
