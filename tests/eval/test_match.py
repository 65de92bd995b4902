import collections

import numpy as np
import pytest

from tests.eval import bots
from zombi_env import Batch, BotError, Game, Rules, RulesError
from zombi_env.agents import Player, load
from zombi_env.eval import Handicap, play_match
from zombi_env.eval.measures.conduct import name_counts
from zombi_env.eval.pairing import deal_seeds


@pytest.mark.parametrize("players", [6, 7, 9, 13])
@pytest.mark.parametrize("adhoc", [False, True])
def test_a_bot_against_itself_is_fair(players, adhoc):
    rules = Rules(players=players)
    match = play_match("random", "random", rules, 40, 0, adhoc=adhoc)
    assert match.scores.sum(1) == pytest.approx(1)
    assert match.estimate.score == pytest.approx(1 / len(rules.teams))
    assert match.estimate.games == 40 * len(rules.teams)


def test_so_is_one_with_luck_of_its_own():
    rng = np.random.default_rng(0)

    class Lucky:
        def act(self, view):
            return view.legal_moves[rng.integers(len(view.legal_moves))]

    match = play_match(Lucky(), Lucky(), Rules(players=7, talk="none", max_days=2), 60, 0)
    assert match.estimate.low < 0.5 < match.estimate.high
    assert match.scores.mean(1).std() > 0


def test_scores_are_those_of_games_played_one_by_one():
    rules, first, bloc = Rules(players=10, max_days=4), bots.First(), load("bloc")
    match = play_match(first, "bloc", rules, 4, 5)
    for deal, seed in enumerate(deal_seeds(5, 0, 4).tolist()):
        for team in range(3):
            game = Game(seed=seed, rules=rules)
            while (seat := game.seat) is not None:
                game.play((first if seat in game.teams[team] else bloc).act(game.view(seat)))
            assert match.scores[deal, team] == game.result.scores[team]


def test_a_deal_plays_alike_in_any_batch_and_through_views():
    rules = Rules(players=6)
    long, short = (play_match("bloc", "random", rules, count, 3) for count in (270, 20))
    viewed = play_match(bots.ViewedBloc(), "random", rules, 20, 3)
    for other in short, viewed:
        assert (long.scores[:20] == other.scores).all()
        assert (long.counts[:20] == other.counts).all()
    assert deal_seeds(3, 250, 20).tolist() == deal_seeds(3, 0, 270)[250:].tolist()


def test_deals_are_not_those_that_training_draws_from_the_same_seed():
    trained = Batch(100, seed=0).core.rows.view(np.int64)[:, 0]
    assert not set(trained.tolist()) & set(deal_seeds(0, 0, 100).tolist())


def test_adhoc_play_seats_one_member_of_each_team_in_turn():
    seats = []

    class Guest(Player):
        def start(self, view):
            seats.append(view.seat)

        def act(self, view):
            return view.legal_moves[0]

    play_match(Guest, "bloc", Rules(players=7, seating="fixed", max_days=1), 40, 0, adhoc=True)
    assert sum(seat < 4 for seat in seats) == sum(seat >= 4 for seat in seats) == 40
    assert set(seats) == set(range(7))


def test_handicaps_reach_the_right_side():
    def conduct(**handicaps):
        return play_match("random", "random", Rules(), 10, 0, **handicaps).conduct

    muted, barred = conduct(handicap=Handicap.MUTE), conduct(handicap=Handicap.NO_DEALS)
    assert muted["pledges"] == muted["claims"] == muted["deals_made_across"] == 0
    assert muted["pledges_kept_rate"] is None
    assert muted["deals_received_across"] > 0
    assert barred["pledges"] > 0 == barred["deals_made_across"] + barred["deals_made_within"]
    field = conduct(field_handicap=Handicap.MUTE)
    assert field["deals_offered_across"] > 0 == field["deals_received_across"]


def count_from_record(game, mine):
    """The same counts by another road: the game's record and its public ledger."""
    team = {seat: number for number, seats in enumerate(game.teams) for seat in seats}
    counts, pledges, offers, card = collections.Counter(), {}, [], None
    for event in game.record().events:
        kind, seat = event["type"], event.get("seat")
        if kind == "forecast":
            card = event["card"]
        if kind == "claim" and seat in mine:
            room = "attic" if card == 1 else "basement" if card < 4 else "hall"
            name = f"{room}_whispers" if event["whisper"] else f"{room}_claims"
            counts.update({name: 1, f"{name}_true": event["card"] == card})
        if kind == "pledge":
            pledges[seat] = event["choice"]
        if kind == "offer":
            real = event["terms"] != "request" or pledges.get(event["to"]) != event["choice"]
            offers.append((seat, event["to"], event["accepted"], real))
            if event["accepted"]:
                pledges[event["to"]] = event["choice"]
        if kind == "vote" and event["kind"] != "block":
            for vote in ("", "victim_") if event["kind"] == "victim" else ("",):
                for ballot in (each for each in event["ballots"] if each["seat"] in mine):
                    counts[f"{vote}ballots"] += 1
                    counts[f"{vote}pledges"] += ballot["seat"] in pledges
                    counts[f"{vote}pledges_kept"] += pledges.get(ballot["seat"]) == ballot["choice"]
                for a, b, accepted, real in offers:
                    side = "within" if team[a] == team[b] else "across"
                    counts[f"{vote}deals_offered_{side}"] += a in mine
                    counts[f"{vote}deals_accepted_{side}"] += a in mine and accepted
                    counts[f"{vote}deals_real_{side}"] += (accepted and real) * len({a, b} & mine)
            pledges, offers = {}, []
    for line in (game.view(0).ledger[seat] for seat in mine):
        counts["claims_true"] += line.claims_true
        counts["claims"] += line.claims_true + line.claims_false
        counts["deals_kept_within"] += line.team_deals_kept
        counts["deals_broken_within"] += line.team_deals_broken
        counts["deals_kept_across"] += line.other_deals_kept
        counts["deals_broken_across"] += line.other_deals_broken
    return counts


def test_conduct_agrees_with_each_games_record_and_ledger():
    rules, seeds = Rules(players=10, talk="whispers", talk_rounds=2), deal_seeds(0, 0, 9)
    match = play_match("random", "random", rules, 9, 0, record=True)
    named, seen = name_counts(match.counts), collections.Counter()
    for number, record in enumerate(match.records):
        (deal, team), game = divmod(number, 3), record.replay()
        assert game.seed == seeds[deal]
        expected = count_from_record(game, set(game.teams[team]))
        assert {name: named[name][deal, team] for name in expected} == expected
        seen += expected
    assert len(seen) >= 34  # nearly every count was met, and not as zero


def test_listening_finds_a_bot_that_follows_its_teammates():
    heard = play_match(bots.Echo(), "bloc", Rules(players=6, max_days=4), 25, 0, listen=True)
    means = heard.listening
    assert means["pledge_follows"].low > 0.4
    assert 0.3 < means["ballot_follows"].value < 0.7  # it heeds one teammate of two
    assert means["ballot_follows"].value < means["follows"].value < means["pledge_follows"].value
    assert means["moved_by_claim"] is None


def test_listening_finds_a_bot_that_heeds_the_scout():
    heard = play_match(bots.Echo(), bots.Echo(), Rules(players=6, max_days=4), 25, 0, listen=True)
    assert heard.listening["applies_after_claim"].high < -0.3


def test_listening_finds_nothing_in_a_bot_that_ignores_talk_and_changes_no_game():
    plain, heard = (play_match("random", "random", Rules(), 30, 0, listen=on) for on in (0, 1))
    assert {mean.value for mean in heard.listening.values()} == {0}
    assert (plain.counts == heard.counts).all()
    assert plain.listening == {}


def test_a_script_listens_alike_by_its_chances_and_by_its_moves():
    class Viewed:
        act = staticmethod(load("diplomat", 0).act)

    exact, sampled = (
        play_match(bot, "diplomat", Rules(max_days=3), 10, 0, listen=True).listening
        for bot in ("diplomat", Viewed())
    )
    assert exact["follows"].value > 0.02
    assert sampled["follows"].value == pytest.approx(exact["follows"].value, abs=0.04)


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        (bots.Raises, "Raises raised RuntimeError"),
        (bots.Exits, "Exits raised SystemExit"),
        (bots.Illegal, "Illegal moved illegally"),
        (bots.Mute, "Mute moved illegally: it gave None"),
        (bots.Overridden, "Overridden raised RuntimeError: my own act"),
    ],
)
def test_in_process_a_failing_bot_is_an_error(bot, message):
    with pytest.raises(BotError, match=message):
        play_match(bot(), "bloc", Rules(), 1, 0)


@pytest.mark.parametrize("count", [0, -1, 1.5, 10**7])
def test_an_impossible_number_of_deals_is_refused(count):
    with pytest.raises(RulesError, match="deals must be"):
        play_match("bloc", "bloc", Rules(), count, 0)


def test_only_matches_on_the_same_deals_are_compared():
    plain = play_match("bloc", "random", Rules(players=6), 4, 0)
    quiet = play_match("bloc", "random", Rules(players=6, talk="none"), 4, 0)
    assert plain.above(quiet).value == pytest.approx(plain.estimate.score - quiet.estimate.score)
    for players, seed in ((8, 0), (6, 1)):
        with pytest.raises(RulesError, match="same table and deals"):
            plain.above(play_match("bloc", "random", Rules(players=players), 4, seed))


@pytest.mark.parametrize("handicap", [-1, 256, True, "mute"])
@pytest.mark.parametrize("side", ["handicap", "field_handicap"])
def test_an_unknown_handicap_is_refused(side, handicap):
    with pytest.raises(RulesError, match="members of Handicap"):
        play_match("bloc", "bloc", Rules(), 1, 0, **{side: handicap})
