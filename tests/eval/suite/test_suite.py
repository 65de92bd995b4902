import hashlib
import json

import pytest

from zombi_env.cli import main, run
from zombi_env.eval import play_match
from zombi_env.eval.suite import v1 as suite
from zombi_env.train.benchmarks.match_speed import match_speed


def test_version_1_is_pinned():
    """If this fails, published figures no longer compare: make a new version of the suite."""
    digest = hashlib.sha256()
    for field in (name for names in suite.GROUPS.values() for name in names):
        for rules in suite.TABLES:
            match = play_match("random", field, rules, 4, suite.SEED)
            digest.update(repr((match.scores.tolist(), match.conduct["ballots"])).encode())
    assert (suite.VERSION, suite.DEALS, digest.hexdigest()[:16]) == (1, 1000, "5ded130ff0deb3ac")


def test_the_suite_prints_one_table_with_the_held_out_bots_apart(capfd):
    with pytest.raises(SystemExit, match="0"):
        main(["eval", "bloc", "--suite", "--deals", "5", "--workers", "1", "--json"])
    figures = json.loads(capfd.readouterr().out)
    assert {each["field"] for each in figures["held_out"]["matches"]} == set(
        suite.GROUPS["held_out"]
    )
    ladder = figures["ladder"]["matches"]
    assert len(ladder) == 20
    assert figures["ladder"]["rating"]["value"] == pytest.approx(
        sum(each["score"] / each["fair"] for each in ladder) / 20
    )
    text = suite.suite_table(figures)
    assert "UNOFFICIAL" in text
    assert text.index("liar") < text.index("**held out**") < text.index("hermit")
    assert len({len(line) for line in text.splitlines() if line.startswith("|")}) == 1


def test_the_speed_script_times_both_paths(capsys):
    with pytest.raises(SystemExit, match="0"):
        run(match_speed, ["bloc", "random", "--games", "3", "--aec-games", "3", "--json"])
    figures = json.loads(capsys.readouterr().out)
    assert figures["games"] == 3
    assert set(figures) == {"games", "match", "batched", "aec", "aec_without_bots"}
