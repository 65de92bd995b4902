"""`zombi suite`: the suite's scores for bots, and for groups of seeds."""

import contextlib
import glob
import json
import sys
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import typer
from numpy.typing import NDArray
from pydantic import BaseModel

from zombi_env.commands.flags import Json
from zombi_env.errors import ZombiError, printable
from zombi_env.eval.flags import MOVE_SECONDS, MoveSeconds, WorkerCount
from zombi_env.eval.pairing import Entry
from zombi_env.eval.reports import wording
from zombi_env.eval.reports.results import Figure
from zombi_env.eval.reports.summary import figure, optional
from zombi_env.eval.reports.tables import Row, write_table
from zombi_env.eval.runner.entrants import enter_team
from zombi_env.eval.runner.fingerprints import only_own_games
from zombi_env.eval.runner.journal import open_journal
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


def _matching_files(pattern: str) -> list[str]:
    """Expand a pattern's wildcards. Brackets are first taken as part of a name, as in runs[1]."""
    literal, as_typed = (glob.glob(each) for each in (pattern.replace("[", "[[]"), pattern))  # noqa: PTH207
    return sorted(literal or as_typed) or ([] if {"*", "?"} & set(pattern) else [pattern])


def read_groups(given: Sequence[str]) -> dict[str, list[str]]:
    """Return each group's bots, from texts of NAME=PATTERN. A name may come more than once."""
    groups: dict[str, list[str]] = {}
    for text in given:
        name, _, pattern = (part.strip() for part in text.partition("="))
        if not name or not pattern:
            raise ZombiError(
                f"--group takes NAME=FILES, as in 'a=runs/*.safetensors', not {text!r:.80}"
            )
        groups.setdefault(printable(name), []).extend(_matching_files(pattern))
    for name, files in groups.items():
        if len(set(files)) < max(len(files), 2):
            raise ZombiError(f"group {name} needs 2 or more different runs, and has {files!r:.200}")
    return groups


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
    # Here, not above: workers have no use for it, and a missing extra is named before any game.
    from zombi_env.eval.suite.report import render

    named, count = read_groups(group or []), deals or scenarios.DEALS[preset]
    specs = list(dict.fromkeys([*(bots or []), *chain(*named.values())]))
    if not 1 <= len(specs) <= MAX_BOTS:
        raise ZombiError(f"the suite takes 1 to {MAX_BOTS} bots, not {len(specs)}")
    tables = list(dict.fromkeys(scenario.rules for scenario in scenarios.SCENARIOS.values()))
    entries = {spec: enter_team(spec, tables) for spec in specs}
    if several := [entry.name for entry in entries.values() if len(entry.teams[0]) > 1]:
        raise ZombiError(f"the suite scores one bot at a time, and {several[0]} is a line-up")
    pairings = [
        each
        for entry in dict.fromkeys(entries.values())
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
        cards = {spec: scenarios.scorecard(entry, count, played) for spec, entry in entries.items()}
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
    if as_json:
        for note in notes:
            print(note, file=sys.stderr)
        return print("\n".join(json.dumps(json.loads(line)) for line in lines.split("\n")[:-1]))
    print(f"Suite v{scenarios.VERSION} of {ENV_NAME}, with 95% intervals\n")
    for head, rows in tables_of(ranked, groups).values():
        if cells := [[c if isinstance(c, str) else wording.cell(c) for c in row] for row in rows]:
            print(wording.table([head, *cells]), end="\n\n")
    faults = wording.fault_lines([fault for card in ranked for fault in card.faults])
    usage = wording.usage_lines([card.usage for card in ranked if card.usage])
    for line in (*faults, *usage, *notes):
        print(line)
    print(f"The report is {printable(out / 'suite.html')}")
