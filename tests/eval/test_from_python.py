"""Labels, cross-play, and the commands as functions."""

import json
import shutil

import pytest

from zombi_env import BotError, Record, Rules, ZombiError, cli
from zombi_env.agents.bots.shipped import POLICIES
from zombi_env.eval import Results, play_match, play_suite, play_tournament
from zombi_env.eval.flags import matching_files

SHORT = {"players": 6, "deals": 10, "adhoc": False, "interventions": False, "workers": 1}


class Nth:
    def __init__(self, place=0):
        self.place = place

    def act(self, view):
        return view.legal_moves[self.place]


def zombi(capsys, *args):
    with pytest.raises(SystemExit, match=r"^0$"):
        cli.main(list(map(str, args)))
    return capsys.readouterr().out


def test_a_label_names_a_bot_in_results_and_records_and_changes_no_game(tmp_path, capsys):
    flags = "--deals", 3, "--workers", 1, "--json"
    plain = json.loads(zombi(capsys, "eval", "liar", "bloc", "--adhoc", *flags))
    labelled = "eval", "a = LIAR", "b=bloc", "--adhoc", "--records", tmp_path / "eval"
    assert json.loads(zombi(capsys, *labelled, *flags)) == plain | {"bot": "a", "field": "b"}
    zombi(capsys, "simulate", "--bots", "a=liar+b=bloc,b=bloc", "--out", tmp_path / "simulate")
    for path in tmp_path.glob("*/*.jsonl"):
        assert set(Record.load(path).header.seat_bots) == {"a", "b"}


def test_a_file_with_a_sign_in_its_name_is_not_a_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(POLICIES / "novice-v1.safetensors", "lr=1+2")
    record = play_match("lr=1+2", "x=lr=1+2", Rules(players=6), 1, 0, record=True).records[0]
    assert set(record.header.bots_by_seat()) == {"lr=1+2", "x"}


def test_a_label_never_lends_one_bots_games_to_another(tmp_path):
    play_tournament(["a=bloc", "random"], out=tmp_path / "cup", **SHORT)
    with pytest.raises(ZombiError, match="the version of a was"):
        play_tournament(["a=liar", "random"], out=tmp_path / "cup", **SHORT)
    weak, strong = (play_suite({"a": b}, deals=4, out=tmp_path) for b in ("martyr", "diplomat"))
    assert weak.cards[0].overall < strong.cards[0].overall
    assert "<td>a</td>" in strong._repr_html_()


def test_a_groups_pattern_may_follow_a_networks_class(tmp_path):
    for name in "ab":
        (tmp_path / name).touch()
    assert matching_files(f"my.net:Net@{tmp_path}/?") == [
        f"my.net:Net@{tmp_path}/{n}" for n in "ab"
    ]


def test_cross_play_has_each_pair_in_one_team(tmp_path):
    bots = ["diplomat", "martyr"]
    results = play_tournament(bots, out=tmp_path, cross_play="bloc", **SHORT)
    assert [(each.bot, each.teammate) for each in results.cross_play] == [
        (bot, teammate) for bot in bots for teammate in bots
    ]
    for each in results.cross_play:
        match = play_match([each.bot, each.teammate], "bloc", Rules(players=6), 10, 0)
        assert each.score == match.estimate.score
    assert Results.read(tmp_path / "results.json") == results
    assert len((tmp_path / "cross-play.csv").read_text().splitlines()) == 5
    assert "cross-play at 6, against bloc" in str(results)
    assert "bot \\ teammate" in (tmp_path / "report.html").read_text("utf-8")


def test_objects_play_and_a_changed_one_keeps_none_of_its_games(tmp_path):
    def scores(bot, folder):
        results = play_tournament([Nth(), bot], out=tmp_path / folder, cross_play=bot, **SHORT)
        assert list(results.bots) == ["Nth", "Nth 2"]
        return [each.score for each in (*results.matches, *results.cross_play)]

    assert scores(Nth(0), "used") != scores(Nth(-1), "used") == scores(Nth(-1), "new")


def test_an_object_that_fails_forfeits_and_its_words_stay_text(tmp_path):
    class Raising:
        def act(self, view):
            raise ValueError("<b>")

    results = play_tournament({"bad": Raising(), "ok": "bloc"}, out=tmp_path, **SHORT)
    assert [each.bot for each in results.faults] == ["bad"]
    assert "&lt;b&gt;" in results._repr_html_()


@pytest.mark.parametrize(
    ("bots", "change", "message"),
    [
        ({"a b": "bloc", "c": "liar"}, {}, "a label has up to 40"),
        (["a=bloc", "a=liar"], {}, "a is entered twice"),
        (["a=bloc", "liar"], {"cross_play": "a=random"}, "two different bots are called a"),
        (["bloc", "liar"], {"deal": 3}, "Did you mean 'deals'"),
        (["bloc", 7], {}, "is not a bot"),
        (["bloc", "liar"], {"deals": 0}, "deals must be a whole number"),
        (["bloc", "liar"], {"tlak": "none"}, "tlak"),
        (["bloc+liar", "liar"], {"cross_play": "bloc"}, "is a line-up"),
    ],
)
def test_bad_arguments_are_refused_before_any_file_is_made(tmp_path, bots, change, message):
    with pytest.raises((ZombiError, BotError), match=message):
        play_tournament(bots, out=tmp_path / "cup", **SHORT | change)
    assert not (tmp_path / "cup").exists()


def test_a_report_says_which_version_each_level_was(tmp_path):
    results = play_suite(["novice", "NOVICE", "mine=Veteran"], deals=1, out=tmp_path, workers=1)
    assert sorted(card.bot for card in results.cards) == ["mine", "novice"]
    assert {"novice is novice-v3.", "In mine, veteran is veteran-v3."} <= set(results.notes)
