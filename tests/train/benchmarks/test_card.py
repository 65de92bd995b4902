import numpy as np
import pytest

from zombi_env import Rules
from zombi_env.agents import load
from zombi_env.agents.bots.held_out.tempers import Temper
from zombi_env.eval import Handicap, play_match
from zombi_env.eval.empty_seat import TABLES
from zombi_env.train.benchmarks.card import Cheat, card
from zombi_env.train.benchmarks.omissions import OTHERS_TALK, Uninformed, omissions


def test_the_cards_cells_are_the_matches_that_they_name(capsys):
    card("novice-v2", rival=["staller"], control="liar", family="bloc", deals=8, seed=3)
    strength, leads, cheats, talk, hosting, large = (
        {
            cells[0]: cells[1:]
            for row in table.splitlines()[2:]
            for cells in [row[2:-2].split(" | ")]
        }
        for table in capsys.readouterr().out.strip().split("\n\n")
    )

    def played(field, players, bot="novice-v2", **how):
        return play_match(bot, field, Rules(players=players), 8, 3, **how)

    def cell(*match, **how):
        return "{:.3f} [{:.3f}, {:.3f}]".format(*played(*match, **how).estimate)

    assert strength["against staller"] == [cell("staller", size) for size in (6, 8, 9, 12)]
    assert strength["diplomat against it"][2] == cell("novice-v2", 9, bot="diplomat")
    assert strength["against liar, muted"][2] == cell("liar", 9, field_handicap=Handicap.MUTE)
    for (row,), how in zip(
        leads.values(), ({}, {"adhoc": True, "handicap": Handicap.BARE}), strict=True
    ):
        found = [play_match("novice-v2", "bloc", r, 8, 3, **how).estimate for r in TABLES.values()]
        lead = np.mean([each.score - each.fair for each in found])
        assert float(row.split()[0]) == pytest.approx(lead, abs=6e-4)
    cheat = Cheat(load("novice-v2").weights, Temper.TURNCOAT)
    unseen = play_match(cheat, "novice-v2", Rules(ledger=False), 8, 3).estimate.score
    assert cheats["turncoat"][1].startswith(f"{3 * unseen:.3f} [")
    plain, muted = played("novice-v2", 9), played("novice-v2", 9, handicap=Handicap.MUTE)
    assert talk["score lost when mute"] == [str(plain.above(muted))]
    assert talk["claim_rate"][0].startswith(f"{plain.conduct['claim_rate']:.3f} [")
    hosted = play_match("neighbour", "novice-v2", Rules(), 2, 3, adhoc=True, record=True)
    nights = [e["rooms"] for each in hosted.records for e in each.events if e["type"] == "move"]
    in_hall = np.mean([len(each["hall"]) == sum(map(len, each.values())) for each in nights])
    assert in_hall and hosting["9"][1].startswith(f"{in_hall:.3f} [")
    seated = play_match("novice-v2", "neighbour", Rules(players=16), 2, 3, adhoc=True)
    assert large["16"][0].startswith(f"{seated.estimate.score - 1 / 4:.3f} [")
    assert large["16"][3].startswith(f"{seated.conduct['accepts_teammates_rate']:.3f} [")


def test_a_cheat_breaks_the_deals_that_its_networks_manners_would_keep():
    cheat = Cheat(load("champion").weights, Temper.OATHBREAKER)
    assert play_match(cheat, "diplomat", Rules(), 10, 0).conduct["deals_broken_across_rate"] > 0.3
    built, shipped = (
        play_match(bot, "diplomat", Rules(), 10, 0).scores
        for bot in (Cheat(load("champion-v1").weights, Temper.TURNCOAT), "turncoat")
    )
    assert np.array_equal(built, shipped)


def test_an_omission_changes_play_only_where_the_policy_reads_the_fact(capsys):
    omissions("champion-v1", deals=20)
    losses = [row.split(" | ")[2].split()[0] for row in capsys.readouterr().out.splitlines()[2:-1]]
    sealed, tied, _, whisper, others_talk = map(float, losses)
    assert sealed == tied == 0 != whisper  # champion-v1 is older than those two options
    assert others_talk != 0


def test_a_policy_that_misses_others_talk_still_gives_its_word_and_keeps_it():
    unhearing = Uninformed(load("champion"), OTHERS_TALK)
    match = play_match(unhearing, "champion", Rules(), 10, 0, listen=True)
    assert match.conduct["pledge_rate"] > 0.9
    assert match.conduct["pledges_kept_rate"] == 1
    for name in "pledge_follows", "moved_by_claim":  # BLAS may round two equal rows differently
        assert match.listening[name].value == pytest.approx(0, abs=1e-6)
