import numpy as np

from zombi_env.agents.bots.neural.critic_features import DEFECTOR
from zombi_env.engine.secrecy.handicaps import UNTOLD, Handicap
from zombi_env.train.league.matchmaking import LEARNER, Matchmaker
from zombi_env.train.settings.config import Config, best_response

TEAMS = [0, 1, 2] * 3
PLAIN = dict.fromkeys(
    ("strangers", "defectors", "mixed", "mute", "silent", "field_dropout", "forgetful"), 0
)


def tables(settings, count=200):
    """Each game's bots by name, and its handicaps. The first three seats stand for the teams."""
    names = ["self", "snapshot", "exploiter", *settings.opponents, *settings.teammates]
    league = Matchmaker(settings, list(dict.fromkeys(names)), np.random.default_rng(0))
    for _ in range(count):
        seating, handicaps = (each.T[:3].ravel().tolist() for each in league.draw((3, 3, 3)))
        assert LEARNER in seating
        yield [league.names[bot] for bot in seating], handicaps


def only(**settings):
    return Config().changed({"league": PLAIN | settings}).league


def test_the_league_gives_opponents_teammates_and_handicaps():
    settings, opponents, teammates, seen = Config().league, set(), set(), set()
    for bots, handicaps in tables(settings, 3000):
        ours = {team for team, bot in zip(TEAMS, bots, strict=True) if bot == "self"}
        for team, bot in zip(TEAMS, bots, strict=True):
            (teammates if team in ours else opponents).add(bot)
        seen |= set(handicaps)
    assert opponents == set(settings.opponents) - {"self"}
    assert teammates >= set(settings.teammates)
    assert seen >= {0, Handicap.MUTE, Handicap.BARE, Handicap.BARE | UNTOLD, Handicap.DEAF}
    assert DEFECTOR not in seen


def test_an_exploiter_or_a_defector_has_one_team_against_the_learners():
    for bots, _ in tables(only(opponents={"exploiter": 1})):
        assert sorted(bots[:3]) == ["exploiter", "self", "self"]
    for bots, handicaps in tables(only(defectors=1)):
        assert set(bots) == {"self"} and sorted(handicaps[:3]) == [0, 0, DEFECTOR]


def test_at_a_silent_table_only_the_learners_team_speaks():
    for bots, handicaps in tables(only(silent=1, opponents={"diplomat": 1})):
        assert handicaps == [0 if bot == "self" else Handicap.MUTE for bot in bots]


def test_strangers_join_the_learners_team_or_fill_the_table():
    settings = only(strangers=1, field_dropout=1, opponents={"bloc": 1}, teammates={"liar": 1})
    seen = set()
    for bots, handicaps in tables(settings):
        seen.add((bots.count("self"), bots.count("liar")))
        assert not any(h for bot, h in zip(bots, handicaps, strict=True) if bot != "self")
    assert seen == {(1, 2), (2, 1), (1, 8), (2, 7)}


def test_a_learner_that_is_always_mute_never_meets_a_past_self_that_speaks():
    settings = only(mute=1, opponents={"snapshot": 1, "exploiter": 1, "diplomat": 1})
    for bots, handicaps in tables(settings):
        assert handicaps == [0 if bot == "diplomat" else Handicap.MUTE for bot in bots]


def test_a_best_response_meets_only_its_unhindered_target():
    for bots, handicaps in tables(best_response(Config(), "bloc").league):
        assert sorted(bots[:3]) == ["bloc", "bloc", "self"] and not any(handicaps)
