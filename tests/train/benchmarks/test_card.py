import pytest

from zombi_env import Rules
from zombi_env.agents import load
from zombi_env.eval import Handicap, play_match
from zombi_env.train.benchmarks.card import HOUSE_RULES, TERSE, card
from zombi_env.train.benchmarks.omissions import OTHERS_TALK, Uninformed, omissions


def test_the_cards_cells_are_the_matches_that_they_name(capsys):
    card("trusting", rival=["staller"], control="liar", deals=4, seed=3)
    tables = [
        [row[2:-2].split(" | ") for row in table.splitlines()[2:]]
        for table in capsys.readouterr().out.strip().split("\n\n")
    ]
    talk, company, strength, manners, house, _ = ({r[0]: r[1:] for r in t} for t in tables)

    def played(field, players, **how):
        return play_match("trusting", field, Rules(players=players), 4, 3, **how)

    def cell(*match, **how):
        return "{:.3f} [{:.3f}, {:.3f}]".format(*played(*match, **how).estimate)

    assert strength["7"][:2] == ["0.500", cell("bloc", 7)]
    assert company["staller"] == [cell("staller", 8), cell("staller", 9)]
    assert company["liar, muted"][1] == cell("liar", 9, field_handicap=Handicap.MUTE)
    assert manners["against champion-v1 at 8"] == [cell("champion-v1", 8)]
    rules = Rules(applications="sealed", revote="tied", talk="none", ledger=False)
    alone = play_match("trusting", "newcomer", rules, 4, 3, adhoc=True)
    assert house["all four"][3] == "{:.3f} [{:.3f}, {:.3f}]".format(*alone.estimate)
    terse = play_match("trusting", "newcomer", rules, 4, 3, handicap=Handicap.BARE)
    assert house[TERSE][1] == "{:.3f} [{:.3f}, {:.3f}]".format(*terse.estimate)
    plain, muted = played("trusting", 9), played("trusting", 9, handicap=Handicap.MUTE)
    assert talk["score lost by mute"] == [str(plain.above(muted))]
    both = played("trusting", 9, handicap=Handicap.MUTE | Handicap.DEAF)
    assert talk["score lost by deaf, when mute too"] == [str(muted.above(both))]
    assert talk["pledge_rate"][0].startswith(f"{plain.conduct['pledge_rate']:.3f} [")

    leads = {(r[0], r[1]): float(r[2][:5]) - float(r[3][:5]) for r in tables[-2]}
    again = [leads[rule, players] for rule, players, *_ in tables[-1]]
    assert again == pytest.approx(sorted(leads.values())[:3], abs=0.002)
    rule, players, ours, theirs = tables[-1][0]
    plan = "newcomer", Rules(players=int(players), **HOUSE_RULES[rule]), 12, 103
    for bot, figure in (("trusting", ours), (theirs.split()[-1], theirs)):
        fresh = play_match(bot, *plan, handicap=Handicap.BARE * (rule == TERSE))
        assert figure.startswith("{:.3f} [{:.3f}, {:.3f}]".format(*fresh.estimate))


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
