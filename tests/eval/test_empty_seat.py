"""`zombi empty-seat`."""

import json

import numpy as np
import pytest

from zombi_env import Rules, cli
from zombi_env.eval import play_match
from zombi_env.eval.empty_seat import SEED


def empty_seat(capsys, *args):
    with pytest.raises(SystemExit, match=r"^0$"):
        cli.main(["empty-seat", *args, "--family", "neighbour", "--workers", "1"])
    return capsys.readouterr().out


def test_a_stand_in_has_no_lead_and_a_lead_is_a_matchs_score_above_the_fair_share(capsys):
    lines = empty_seat(capsys, "neighbour", "martyr", "--deals", "40", "--json").splitlines()
    own, martyr = map(json.loads, lines)
    assert [each["value"] for each in own["tables"].values()] == pytest.approx([0] * 12)
    assert martyr["lead"]["high"] < 0
    values = [each["value"] for each in martyr["tables"].values()]
    assert martyr["lead"]["value"] == pytest.approx(np.mean(values))
    rules = Rules(players=9, applications="sealed", ballots="sealed", talk="none")
    match = play_match("martyr", "neighbour", rules, 40, SEED + 11, adhoc=True)
    last = martyr["tables"]["9 players, sealed, no talk"]
    assert last["value"] == pytest.approx(match.estimate.score - 1 / 3)


def test_claims_are_counted_only_where_a_scout_may_speak(capsys):
    found = json.loads(empty_seat(capsys, "diplomat", "--deals", "10", "--json"))
    assert found["conduct"]["claim_rate"]["value"] == 1


def test_without_habits_a_bot_that_reads_them_plays_otherwise(capsys):
    found = json.loads(empty_seat(capsys, "neighbour", "--deals", "20", "--no-habits", "--json"))
    assert not found["habits"]
    assert any(abs(each["value"]) > 1e-6 for each in found["tables"].values())


def test_the_table_has_a_column_for_each_bot(capsys):
    head = empty_seat(capsys, "bloc", "random", "BLOC", "--deals", "2").splitlines()[3]
    assert [cell.strip() for cell in head.split("|")[2:-1]] == ["bloc", "random"]


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        ("bloc+random", "is a line-up"),
        ("bloc,random", "is a line-up"),
        ("tests.eval.bots:Raises", "games were forfeited"),
    ],
)
def test_a_line_up_or_a_bot_that_fails_gets_no_score(bot, message):
    with pytest.raises(SystemExit, match=message):
        cli.main(["empty-seat", bot, "--family", "bloc", "--deals", "1", "--workers", "1"])


@pytest.mark.parametrize("workers", ["1", "2"])
@pytest.mark.parametrize("bots", [("bloc=random", "bloc=liar"), ("bloc=random", "bloc")])
def test_two_bots_of_one_name_are_refused(bots, workers):
    with pytest.raises(SystemExit, match="two different bots are called bloc"):
        cli.main(["empty-seat", *bots, "--family", "liar", "--deals", "1", "--workers", workers])
