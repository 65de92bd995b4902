import csv
import hashlib
import json
import shutil
import sqlite3

import numpy as np
import pytest

from zombi_env import cli
from zombi_env.agents.bots.shipped import POLICIES
from zombi_env.eval.flags import matching_files
from zombi_env.eval.match import Chunk
from zombi_env.eval.runner.entrants import enter
from zombi_env.eval.suite import scenarios


def test_the_co_players_play_is_pinned():
    """If this fails, published figures no longer compare: make a new version of the suite."""
    digest = hashlib.sha256()
    for pairing in scenarios.pairings_for(enter("random"), 2).values():
        match = Chunk(pairing, 0).play()
        digest.update(repr((match.scores.tolist(), match.conduct["ballots"])).encode())
    assert (scenarios.VERSION, scenarios.DEALS, digest.hexdigest()[:16]) == (
        2,
        {"full": 500, "small": 10},
        "54c0d2157031b4f2",
    )


def suite(capfd, *args):
    with pytest.raises(SystemExit) as ended:
        cli.main(["suite", *map(str, args)])
    return ended.value.code, capfd.readouterr()


def test_bots_and_groups_get_lines_tables_and_a_report_and_a_run_resumes(
    tmp_path, capfd, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name in ("=a&1", "=a&2"):
        shutil.copy(POLICIES / "champion-v1.safetensors", f"{name}.safetensors")
    groups = "--group", "mine=*.safetensors", "--group", "weak=random", "--group", "weak=bloc"
    status, printed = suite(capfd, *groups, "--deals", 2, "--json")
    first, copy, random, _, mine, weak = map(json.loads, printed.out.splitlines())
    assert not status and not first["official"]
    assert first["low"] < first["overall"] == copy["overall"] < first["high"]
    for part, names in scenarios.PARTS.items():
        assert first["parts"][part]["value"] == pytest.approx(
            np.mean([first["scenarios"][n]["value"] for n in names])
        )
    assert first["overall"] == pytest.approx(np.mean([p["value"] for p in first["parts"].values()]))
    assert first["overall"] > random["overall"] and mine["improves_on"]["weak"]["value"] > 0.6
    assert mine["iqm"]["value"] > weak["iqm"]["value"]

    out = tmp_path / "suite"
    assert (
        next(csv.DictReader((out / "suite.csv").read_text().splitlines()))["bot"]
        == "'=a&1.safetensors"
    )
    assert r"=a\&1" in (out / "suite.tex").read_text() and (out / "groups.tex").exists()
    assert "=a&amp;1" in (out / "suite.html").read_text("utf-8")
    for name in ("suite.csv", "suite.tex", "groups.csv", "groups.tex"):
        assert (out / name).read_text().count("2 deals, UNOFFICIAL") >= 2
    exported = csv.DictReader((out / "groups.csv").read_text().splitlines())
    assert [row["seeds"] for row in exported] == ["2", "2"]

    with sqlite3.connect(out / "suite.sqlite") as journal:
        journal.execute("DELETE FROM blocks WHERE rowid = 3")
    journal.close()
    again = suite(capfd, *groups, "--deals", 2, "--json")[1]
    assert again.out == printed.out and "resuming after" in again.err


@pytest.mark.parametrize("pattern", ["lr[1]/*.pt", "lr[1]/?.pt", "*/[ab].pt"])
def test_brackets_in_a_group_are_a_name_if_one_exists(pattern, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [tmp_path / "lr[1]" / "a.pt", tmp_path / "lr[1]" / "b.pt"]
    files[0].parent.mkdir()
    for file in files:
        file.touch()
    assert [tmp_path / each for each in matching_files(pattern)] == files


@pytest.mark.parametrize(
    ("args", "said"),
    [([], "1 to 200 bots"), (["--group", "a=*.none"], "2 or more"), (["bloc+random"], "line-up")],
)
def test_a_bad_command_is_explained(args, said, capfd, tmp_path):
    assert said in suite(capfd, *args, "--out", tmp_path / "new")[0]
    assert not (tmp_path / "new").exists()
