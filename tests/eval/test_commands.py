import csv
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import pytest

from zombi_env import BotError, Rules, ZombiError
from zombi_env.agents.bots.neural.policy_file import read_policy, write_policy
from zombi_env.cli import main
from zombi_env.eval import Results, play_match
from zombi_env.eval.reports.report import render
from zombi_env.eval.runner.entrants import check_unchanged, enter
from zombi_env.eval.runner.journal import Journal

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
OUTPUTS = ("results.json", "games.csv", "report.html")
SHORT = "--players", 6, "--max-days", 2
BOTS = "tests.eval.bots"


@pytest.fixture
def zombi(capfd):
    """Gives the exit status or error message, and what was printed."""

    def run(*args):
        with pytest.raises(SystemExit) as ending:
            main([str(each) for each in args])
        return ending.value.code, *capfd.readouterr()

    return run


def rows(folder):
    with (folder / "games.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_eval_gives_the_figures_of_play_match(zombi):
    status, out, _ = zombi("eval", "BLOC", "random", "--games", 601, "--players", 7, "--json")
    figures, match = json.loads(out), play_match("bloc", "random", Rules(players=7), 301, 0)
    assert status == 0
    assert {name: figures[name] for name in match.estimate._fields} == match.estimate._asdict()
    assert figures["games"] == 602
    assert figures["larger_team"]["value"] == pytest.approx(match.scores[:, 0].mean())
    assert figures["conduct"] == match.conduct


def test_eval_stops_early_on_the_core_install():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['matplotlib', 'jinja2', 'torch', 'scipy']));"
        "from zombi_env.cli import main; main()"
    )
    command = [sys.executable, "-c", code, "eval", "bloc", "random", "--stop-early"]
    done = subprocess.run([*command, "--workers", "2"], capture_output=True, text=True, check=True)
    assert "above the fair share of 0.333; 750 games on 250 deals, stopped early" in done.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("eval bloc blok", "Did you mean 'bloc'"),
        ("eval bloc random --games 3 --deals 3", "not both"),
        ("eval bloc random --players 5", "players"),
        ("tournament bloc", "2 to 32 bots"),
        ("tournament bloc Bloc", "entered twice"),
        ("tournament bloc bloc+liar", "add --no-adhoc"),
        ("tournament bloc random --players 9-8", "players must be sizes"),
        ("tournament bloc random --players 8-17", "less than or equal to 16"),
        ("tournament bloc random --deals 1000000", "at most 20,000,000"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(zombi, tmp_path, monkeypatch, args, message):
    monkeypatch.chdir(tmp_path)
    assert message in zombi(*args.split())[0]
    assert not list(tmp_path.iterdir())


def test_one_worker_or_three_and_a_kill_give_the_same_files(zombi, tmp_path):
    args = ["bloc", "random", f"{BOTS}:Noisy", "--deals", 30, "--stop-early", "--no-adhoc", *SHORT]
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    status, out, _ = zombi("tournament", *args, "--out", whole, "--workers", 1, "--json")
    assert status == 0
    assert json.loads(out) == json.loads((whole / "results.json").read_text("utf-8"))

    env = os.environ | {"PYTHONPATH": str(ROOT)}
    script = [sys.executable, ROOT / "eval" / "tournament.py", *args, "--out", killed]
    with subprocess.Popen(
        [*map(str, script), "--workers", "1"], env=env, stderr=subprocess.PIPE, text=True
    ) as process:
        shown = next(m for line in process.stderr if (m := re.match(r"round robin: (\d+)", line)))
        process.kill()
        process.stderr.read()  # this ends only when its workers have ended too
    assert not (killed / "results.json").exists()

    status, _, err = zombi("tournament", *args, "--out", killed, "--workers", 3)
    assert status == 0
    assert int(re.search(r"resuming after (\d+)", err)[1]) >= int(shown[1]) > 0
    for name in OUTPUTS:
        assert (killed / name).read_bytes() == (whole / name).read_bytes()
    assert (
        "--seed was 0, and is now 1" in zombi("tournament", *args, "--out", whole, "--seed", 1)[0]
    )


def test_a_tournament_reports_everything_and_keeps_names_as_text(zombi, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "=cmd,<b>$x^$ Зомби&.safetensors"
    if sys.platform == "win32":
        name = name.replace("<b>", "")
    shutil.copy(FIXTURES / "flat-policy-v1.safetensors", name)
    assert f"{name}: this policy was trained for 6" in zombi("tournament", name, "random")[0]
    args = name, "random", "--players", 6, "--deals", 12, "--workers", 1, "--out", "out"
    status, out, _ = zombi("tournament", *args)
    results, games = Results.read("out/results.json"), rows(tmp_path / "out")
    assert status == 0
    assert name in out
    assert len(results.matches) == 4 + 2 + 2 * 3
    assert {row["bot"] for row in games} == {f"'{name}", "random"}
    for match in results.matches:
        key = match.bot, match.field, match.condition
        mine = [
            r
            for r in games
            if (r["bot"].lstrip("'"), r["field"].lstrip("'"), r["condition"]) == key
        ]
        assert len(mine) == match.games
        assert sum(float(row["score"]) for row in mine) / len(mine) == pytest.approx(match.score)
        if match.change:
            assert match.change.value == pytest.approx(match.score - match.fair)
        if match.condition == "muted":
            assert {row["pledges"] for row in mine} == {"0"}
    page = Page((tmp_path / "out" / "report.html").read_text("utf-8"))
    assert name in page.texts
    assert not page.tags & {"b", "script", "link"}
    assert [link[:5] for link in page.links] == ["data:"] * 2

    entry = enter(name)
    write_policy(name, "flat", read_policy(name)[1], steps="more")
    assert "belongs to another tournament: the version of" in zombi("tournament", *args)[0]
    with pytest.raises(BotError, match="changed while it was being played"):
        check_unchanged(entry)


def test_bots_that_fail_are_named_and_counted(zombi, tmp_path):
    names = [f"{BOTS}:{each}" for each in ("Raises", "Illegal")]
    args = *names, "bloc", "--deals", 5, "--no-adhoc", "--workers", 1, *SHORT
    status, out, _ = zombi("tournament", *args, "--out", tmp_path)
    results, games = Results.read(tmp_path / "results.json"), rows(tmp_path)
    assert status == 0
    faults = {(each.bot, each.fault): each.games for each in results.faults}
    assert set(faults) == {(names[0], "raised"), (names[1], "illegal")}
    for (bot, fault), count in faults.items():
        assert count == sum((row["fault_of"], row["fault"]) == (bot, fault) for row in games)
        assert f"{bot} forfeited {count} games ({fault})" in out
    against_bloc = [row for row in games if (row["bot"], row["field"]) == (names[0], "bloc")]
    assert [row["score"] for row in against_bloc if row["fault"]] == ["0"] * 5
    assert [row["score"] for row in games if row["bot"] == "bloc" and row["fault"]] == ["1"] * 10
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "Forfeits" in Page(html).texts
    assert "<script>" not in html
    assert "\x1b" not in html + out


def test_a_bot_that_hangs_loses_that_game_alone(zombi):
    args = f"{BOTS}:Hangs", "bloc", "--deals", 1, "--move-seconds", 1, "--json", *SHORT
    status, out, _ = zombi("eval", *args)
    assert f"{BOTS}:Hangs forfeited 1 games (hung)" in status
    assert json.loads(out)["games"] == 2
    assert json.loads(out)["conduct"]["ballots"] > 0


def test_a_field_that_keeps_crashing_ends_its_match(zombi):
    args = "bloc", f"{BOTS}:Crashes", "--deals", 500, "--workers", 1, "--json", *SHORT
    figures = json.loads(zombi("eval", *args)[1])
    faults = {each["fault"]: (each["bot"], each["games"]) for each in figures["faults"]}
    assert faults == {"crashed": (args[1], 2), "abandoned": (args[1], 48)}
    assert (figures["games"], figures["stopped_early"]) == (50, False)


def test_a_folder_is_neither_overwritten_nor_shared(zombi, tmp_path):
    args = "tournament", "bloc", "random", "--out", tmp_path
    (tmp_path / "report.html").write_text("mine")
    assert "would be overwritten" in zombi(*args)[0]
    with closing(Journal(tmp_path / "journal.sqlite")):
        assert "in use by another command" in zombi(*args)[0]
    (tmp_path / "journal.sqlite").write_text("not a database at all")
    assert "cannot use" in zombi(*args)[0]
    assert (tmp_path / "report.html").read_text() == "mine"


def test_the_results_fixture_opens(tmp_path):
    path = FIXTURES / "results-v1.json"
    results = Results.read(path)
    assert [place.bot for place in results.ranking] == ["bloc", "random"]
    assert {"Ranking", "Balance", "Does talk matter?"} <= set(Page(render(results)).texts)
    saved = tmp_path / "saved.json"
    saved.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert Results.read(saved) == results
    data = results.model_dump()
    for text, message in [
        (json.dumps(data | {"version": 2}), "results file is version 2"),
        (json.dumps(data | {"ranking": 3}), "damaged: ranking"),
        ("[]", "does not hold"),
        ("{", "not JSON"),
    ]:
        saved.write_text(text)
        with pytest.raises(ZombiError, match=message):
            Results.read(saved)


def test_the_journal_fixture_resumes_with_no_game_left_to_play(zombi, tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda _: "9.9.9")
    monkeypatch.setattr("zombi_env.eval.runner.workers.Workers.give", None)
    shutil.copy(FIXTURES / "journal-v1.sqlite", tmp_path / "journal.sqlite")
    args = "bloc", "random", "--players", 7, "--deals", 8, "--out", tmp_path
    assert zombi("tournament", *args)[0] == 0
    again, stored = (Results.read(p) for p in (tmp_path / OUTPUTS[0], FIXTURES / "results-v1.json"))
    assert [each.score for each in again.matches] == [each.score for each in stored.matches]
