from zombi_env import Rules
from zombi_env.eval import Handicap, play_match
from zombi_env.eval.card import card


def test_the_cards_cells_are_the_matches_that_they_name(capsys):
    card("trusting", rival=["staller"], control="liar", deals=4, seed=3)
    tables = [
        {cells[0]: cells[1:] for cells in (row[2:-2].split(" | ") for row in table.splitlines())}
        for table in capsys.readouterr().out.strip().split("\n\n")
    ]
    talk, company, strength = tables

    def played(field, players, **how):
        return play_match("trusting", field, Rules(players=players), 4, 3, **how)

    def cell(*match, **how):
        return "{:.3f} [{:.3f}, {:.3f}]".format(*played(*match, **how).estimate)

    assert strength["7"][:2] == ["0.500", cell("bloc", 7)]
    assert company["staller"] == [cell("staller", 8), cell("staller", 9)]
    assert company["liar, muted"][1] == cell("liar", 9, field_handicap=Handicap.MUTE)
    plain, muted = played("trusting", 9), played("trusting", 9, handicap=Handicap.MUTE)
    assert talk["score lost by mute"] == [str(plain.above(muted))]
    assert talk["pledge_rate"] == [f"{plain.conduct['pledge_rate']:.3f}"]
