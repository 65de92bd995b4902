"""The conduct that people notice, counted again from records, and the ratings of a tournament."""

import collections
import shutil
from dataclasses import replace

import pytest

from zombi_env import Rules, ZombiError, cli
from zombi_env.agents.bots.shipped import POLICIES
from zombi_env.eval import Results, play_match
from zombi_env.eval.runner.entrants import enter
from zombi_env.records.promises import Promises


def count(record, mine):
    teams = {seat: set(team) for team in record.header.teams for seat in team}
    counts, promises, wronged = collections.Counter(), Promises(record.header.teams), set()
    refused = []
    used, gifts, armed, before = set(), set(), set(), {}
    game = record.replay(0)
    for event in record.events:
        kind, seat = event["type"], event.get("seat")
        if kind == "act":
            view = game.view(seat)
            room = view.players[seat].room
            if view.question.type == "window" and view.question.night:
                excess = getattr(view.zombies, room) - sum(
                    p.alive and p.room == room for p in view.players
                )
                armed = armed - {seat} | (
                    {seat} if view.hand.weapons and 0 < excess <= view.hand.ammo else set()
                )
            used = set(view.history.used)
            game.play(event["move"])
        if kind == "give" and before["type"] == "act":
            counts["window_gifts"] += seat in mine
            counts["gifts_handed_back"] += (
                seat in mine and (event["to"], seat, event["card"]) in gifts
            )
            gifts.add((seat, event["to"], event["card"]))
        if kind in ("dawn", "move"):
            gifts, armed = set(), set()
        if kind == "claim" and seat in mine:
            counts["used_cards_named"] += event["card"] in used
        if kind == "eaten" and seat in mine:
            counts.update(times_eaten=1, eaten_with_ammo=seat in armed)
        if kind == "offer":
            counts["table_offers"] += 1
            if event["to"] in mine and seat not in mine:
                whom = (
                    "betrayers"
                    if any(a in teams[seat] and b in mine for a, b in wronged)
                    else "others"
                )
                counts.update({f"offers_from_{whom}": 1, f"taken_from_{whom}": event["accepted"]})
            if event["to"] in mine and seat in mine and not event["accepted"]:
                counts["teammates_refused"] += 1
                refused.append((event["to"], event["choice"]))
        if kind == "vote" and event["kind"] != "block":
            for voter, choice in ((each["seat"], each["choice"]) for each in event["ballots"]):
                counts["refused_yet_voted"] += refused.count((voter, choice))
                if voter in mine and event["kind"] == "victim" and set(event["candidates"]) - mine:
                    counts.update(ballots_with_opponent=1, ballots_against_teammate=choice in mine)
            refused = []
        wronged |= {(v.seat, other) for v in promises.hear(event) for other in v.betrayed}
        before = event
    return counts


def test_each_count_agrees_with_the_records():
    rules = Rules(players=7, attic_deck="drawn_down", ledger=False)
    match = play_match(["champion-v1", "random"], "oathbreaker", rules, 25, 0, record=True)
    expected = collections.Counter()
    for number, record in enumerate(match.records):
        expected += count(record, set(record.header.teams[number % 2]))
    assert len(expected) == 14
    assert {name: match.conduct[name] for name in expected} == expected


def tournament(out, *args):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["tournament", *args, "--no-adhoc", "--no-interventions", "--out", str(out)])
    return Results.read(out / "results.json")


def test_a_cloned_entrant_moves_the_mean_rating_and_hardly_the_deviation_rating(tmp_path):
    shutil.copy(POLICIES / "novice-v1.safetensors", clone := tmp_path / "clone.safetensors")
    bots, flags = ("champion-v1", "bloc", "novice-v1"), ("--players", "9", "--deals", "40")
    plain, cloned = (
        tournament(tmp_path / "a", *bots, *flags),
        tournament(tmp_path / "b", *bots, str(clone), *flags),
    )
    before, after = ({each.bot: each.rating.value for each in r.deviation} for r in (plain, cloned))
    assert after == pytest.approx(before | {str(clone): before["novice-v1"]}, abs=0.01)
    assert before["champion-v1"] > before["novice-v1"] + 0.1
    means = [{each.bot: each.rating.value for each in r.ranking} for r in (plain, cloned)]
    assert abs(means[0]["bloc"] - means[1]["bloc"]) > 0.1


def test_forfeits_are_also_left_out(tmp_path):
    flags = "--players", "9", "--deals", "12", "--max-days", "3"
    results = tournament(tmp_path, "bloc", "random", "tests.eval.bots:Raises", *flags)
    lucky = next(s for s in results.matches if (s.bot, s.field[-6:]) == ("random", "Raises"))
    assert lucky.score > lucky.without_forfeits.value + 0.2
    place = next(each for each in results.ranking if each.bot == "random")
    assert place.rating.value > place.without_forfeits.value
    # Among its own copies the third bot forfeits every game, so it cannot be rated without them.
    assert [each.bot for each in results.deviation if each.without_forfeits] == ["bloc", "random"]
    assert "without forfeits" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("bot", "frozen"),
    [
        ("champion", "champion-v1"),
        ("veteran+bloc+novice", "veteran-v2+bloc+novice-v2"),
        ("champion-search", "champion-search-v2"),
    ],
)
def test_a_tournament_ends_with_the_policy_that_it_began_with(tmp_path, monkeypatch, bot, frozen):
    flags = "bloc", "--players", "6", "--deals", "1", "--max-days", "2"
    earlier_digest = enter(frozen).digest
    with monkeypatch.context() as earlier:
        earlier.setattr(
            "zombi_env.eval.tournament.as_begun",
            lambda entry, _: replace(entry, digest=earlier_digest) if entry.name == bot else entry,
        )
        earlier.setattr("zombi_env.eval.tournament.play_all", lambda *_: cli.sys.exit(0))
        with pytest.raises(ZombiError, match="cannot read"):  # it is stopped before any game
            tournament(tmp_path / "a", bot, *flags)
    resumed, same, todays = (
        tournament(tmp_path / out, name, *flags)
        for out, name in (("a", bot), ("b", frozen), ("c", bot))
    )
    counts = [[each.counts for each in results.conduct] for results in (resumed, same, todays)]
    assert counts[0] == counts[1] != counts[2]
    assert any(f"{bot} plays as {frozen}," in note for note in resumed.notes)
