"""`zombi suite` and `play_suite`: the suite's scores for bots, and for groups of seeds."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer
from numpy.typing import NDArray
from pydantic import BaseModel

from zombi_env.agents.interface.names import Lender
from zombi_env.commands.flags import Json
from zombi_env.errors import ZombiError, printable
from zombi_env.eval.flags import (
    MOVE_SECONDS,
    MoveSeconds,
    WorkerCount,
    check_numbers,
    matching_files,
    read_patterns,
)
from zombi_env.eval.notebook import as_html
from zombi_env.eval.pairing import Entry
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.results import Figure
from zombi_env.eval.reports.summary import figure, optional
from zombi_env.eval.reports.tables import Row, write_table
from zombi_env.eval.runner.entrants import as_begun, enter, refuse_line_ups
from zombi_env.eval.runner.fingerprints import only_own_games
from zombi_env.eval.runner.journal import labels_in, open_journal
from zombi_env.eval.runner.match_runner import play_all, worker_pool
from zombi_env.eval.suite import scenarios
from zombi_env.files import write_atomically
from zombi_env.rules import ENV_NAME

JOURNAL = "suite.sqlite"
MAX_BOTS = 200


class Group(BaseModel):
    """Several runs of one method. `improves_on` has a probability for each other group."""

    group: str
    bots: list[str]
    iqm: Figure
    improves_on: dict[str, Figure]


@dataclass(frozen=True)
class SuiteResults:
    """What `play_suite` returns: a scorecard for each bot, the best first, and the groups."""

    cards: list[scenarios.Scorecard]
    groups: list[Group]
    notes: list[str]

    def _tables(self) -> Iterator[list[list[str]]]:
        for head, rows in tables_of(self.cards, self.groups).values():
            if cells := [[c if isinstance(c, str) else wording.cell(c) for c in r] for r in rows]:
                yield [head, *cells]

    def _remarks(self) -> list[str]:
        faults = wording.fault_lines([fault for card in self.cards for fault in card.faults])
        usage = wording.usage_lines([card.usage for card in self.cards if card.usage])
        return [*faults, *usage, *self.notes]

    def __str__(self) -> str:
        return "\n".join(
            [*(f"{wording.table(each)}\n" for each in self._tables()), *self._remarks()]
        )

    def _repr_html_(self) -> str:
        return as_html(self._tables(), self._remarks())


def _read_groups(groups: Mapping[str, Any], lender: Lender) -> dict[str, list[str]]:
    """Return each group's bots, with the patterns among them expanded."""
    found = {
        printable(name): [file for spec in lender.specs(runs) for file in matching_files(spec)]
        for name, runs in groups.items()
    }
    for name, files in found.items():
        if len(set(files)) < max(len(files), 2):
            raise ZombiError(f"group {name} needs 2 or more different runs, and has {files!r:.200}")
    return found


def compare(
    groups: Mapping[str, list[Entry]], scores: Mapping[Entry, NDArray[np.float64]]
) -> list[Group]:
    """Work out each group's figures from its runs' `scores`, which are scenarios x deals."""
    from zombi_env.eval.stats.seeds import improvement, interquartile_mean

    stacked = {name: np.stack([scores[run] for run in runs]) for name, runs in groups.items()}
    return [
        Group(
            group=name,
            bots=[run.name for run in groups[name]],
            iqm=figure(interquartile_mean(ours)),
            improves_on={o: figure(improvement(ours, stacked[o])) for o in stacked if o != name},
        )
        for name, ours in stacked.items()
    ]


def tables_of(
    cards: Sequence[scenarios.Scorecard], groups: Sequence[Group]
) -> dict[str, tuple[list[str], list[Row]]]:
    """Return each table's head and rows, by the stem of its files."""
    length, names = cards[0].length, [each.group for each in groups]
    against = (f"P(improves on {name})" for name in names)
    return {
        "suite": (
            ["bot", "overall", *scenarios.PARTS, "each scenario"],
            [[card.bot, card.figure, *card.parts.values(), length] for card in cards],
        ),
        "groups": (
            ["group", "interquartile mean", *against, "seeds", "each scenario"],
            [
                [
                    each.group,
                    each.iqm,
                    *map(each.improves_on.get, names),
                    str(len(each.bots)),
                    length,
                ]
                for each in groups
            ],
        ),
    }


def _play(
    bots: Sequence[str],
    named: Mapping[str, list[str]],
    count: int,
    out: Path,
    workers: int | None,
    move_seconds: float,
) -> SuiteResults:
    """Play what the folder's journal lacks, and write its files."""
    # Here, not above: workers have no use for it, and a missing extra is named before any game.
    from zombi_env.eval.suite.report import render

    specs = list(dict.fromkeys([*bots, *chain(*named.values())]))
    if not 1 <= len(specs) <= MAX_BOTS:
        raise ZombiError(f"the suite takes 1 to {MAX_BOTS} bots, not {len(specs)}")
    tables = list(dict.fromkeys(scenario.rules for scenario in scenarios.SCENARIOS.values()))
    entries = {spec: enter(spec, tables) for spec in specs}
    refuse_line_ups(entries.values(), "the suite scores one bot at a time")
    stored = labels_in(out / JOURNAL)
    for spec, entry in entries.items():
        begun = {scenarios.digest_in(label) for bot, label in stored if bot == entry.name}
        entries[spec] = as_begun(entry, begun)
    names = [entry.name for entry in dict.fromkeys(entries.values())]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ZombiError(f"two bots are called {twice[0]}")
    alone = [entry.baseline for entry in entries.values() if entry.baseline]
    pairings = [
        each
        for entry in dict.fromkeys([*entries.values(), *alone])
        for each in scenarios.pairings_for(entry, count).values()
    ]
    files = [
        "suite.jsonl",
        "suite.html",
        *(f"{stem}.{end}" for stem in ("suite", "groups") for end in ("csv", "tex")),
    ]
    settings = {"the suite's version": scenarios.VERSION, "--move-seconds": move_seconds}
    with (
        contextlib.closing(open_journal(out / JOURNAL, files, settings)) as journal,
        worker_pool(pairings, workers, move_seconds) as pool,
        only_own_games(pairings, journal, pool),
    ):
        played = play_all(pairings, journal, pool, "suite")
        cards = {entry: scenarios.scorecard(entry, count, played) for entry in entries.values()}
        runs = {name: [entries[spec] for spec in specs] for name, specs in named.items()}
        scores = {run: scenarios.deal_scores(run, count, played) for run in chain(*runs.values())}
    groups, notes = list[Group](), [note for card in cards.values() for note in card.notes]
    with optional("The groups' figures", notes):
        groups = compare(runs, scores)
    lines = "".join(f"{each.model_dump_json()}\n" for each in (*cards.values(), *groups))
    ranked = sorted(cards.values(), key=lambda card: -card.overall)
    write_atomically(out / "suite.jsonl", lines.encode())
    for stem, table in tables_of(ranked, groups).items():
        write_table(out / stem, *table)
    write_atomically(out / "suite.html", render(ranked, groups, notes).encode())
    return SuiteResults(ranked, groups, notes)


def play_suite(
    bots: Any = (),
    *,
    groups: Mapping[str, Any] | None = None,
    preset: str = "full",
    deals: int | None = None,
    out: str | os.PathLike[str] = "suite",
    workers: int | None = None,
    move_seconds: float = MOVE_SECONDS,
) -> SuiteResults:
    """Do as `zombi suite` does, and return the figures.

    Args:
        bots: Anything that `load` takes, a list of such, or a dict of them by label.
        groups: By a method's name, its runs: a pattern, or a list of bots.
    """
    check_numbers(deals=deals, workers=workers, move_seconds=move_seconds)
    if preset not in scenarios.DEALS:
        raise ZombiError(f"preset must be full or small, not {preset!r:.40}")
    with Lender() as lender:
        entered = lender.specs(bots), _read_groups(groups or {}, lender)
        count = int(deals or scenarios.DEALS[preset])
        return _play(*entered, count, Path(out), workers, move_seconds)


def suite(
    bots: Annotated[
        list[str] | None, typer.Argument(help="Names, policy files, module:Class or addresses.")
    ] = None,
    *,
    group: Annotated[
        list[str] | None,
        typer.Option(help="Seeds of one method, as NAME='runs/*/policy.safetensors'; repeatable."),
    ] = None,
    preset: Annotated[
        Literal["full", "small"], typer.Option(case_sensitive=False, help="small suits slow bots.")
    ] = "full",
    deals: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="In each scenario, in place of a preset.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("suite"),
    workers: WorkerCount = None,
    move_seconds: MoveSeconds = MOVE_SECONDS,
    as_json: Json = False,
) -> None:
    """Score bots in frozen scenarios, and write a report. Repeat the command to resume."""
    results = play_suite(
        bots or [], groups=read_patterns(group or []), preset=preset, deals=deals, out=out,
        workers=workers, move_seconds=move_seconds,
    )  # fmt: skip
    if as_json:
        for note in results.notes:
            print(note, file=sys.stderr)
        lines = (out / "suite.jsonl").read_text("utf-8").split("\n")[:-1]
        return print("\n".join(json.dumps(json.loads(line)) for line in lines))
    print(f"Suite v{scenarios.VERSION} of {ENV_NAME}, with 95% intervals\n")
    print(f"{results}\nThe report is {printable(out / 'suite.html')}")
