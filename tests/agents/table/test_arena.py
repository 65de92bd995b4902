import numpy as np
import pytest

from tests.agents.positions import Asked, finish, mixed_table, seated, transcript
from zombi_env import Batch, Game, Move, named
from zombi_env.agents import load
from zombi_env.agents.table.arena import Arena
from zombi_env.engine.codes import Part
from zombi_env.engine.secrecy.handicaps import Handicap
from zombi_env.engine.state import as_sight
from zombi_env.errors import BotError


class ByView:
    """One of our bots, as a user's own would be: it has only `act`."""

    def __init__(self, name):
        self.bot, self.views = load(name, 0), []

    def act(self, view):
        self.views.append(view)
        return self.bot.act(view)


class Stubborn:
    def __init__(self, answer):
        self.answer = answer

    def act(self, view):
        return self.answer


def test_seat_teams_are_those_of_the_games():
    for seed, row in enumerate(Batch(seeds=[0, 1, 2], players=10).core.seat_teams()):
        teams = [np.flatnonzero(row == team).tolist() for team in range(3)]
        assert teams == Game(seed=seed, players=10).teams


def test_each_bot_is_asked_for_its_own_seats_alone():
    bots = [ByView("random"), ByView("random")]
    arena = mixed_table(bots, 1)
    finish(arena)
    for number, bot in enumerate(bots):
        assert {view.seat for view in bot.views} == set(np.flatnonzero(arena.seating[0] == number))


@pytest.mark.parametrize(
    "handicap", [0, Handicap.DEAF, Handicap.BARE, Handicap.MUTE, Handicap.NO_DEALS]
)
def test_a_bot_plays_alike_by_views_and_by_sights(handicap):
    tables = [
        mixed_table([bot], 2, handicaps=[handicap]) for bot in ("diplomat", ByView("diplomat"))
    ]
    assert np.array_equal(*map(transcript, tables))


def test_a_game_goes_the_same_way_in_any_batch():
    def last_game(seeds, bot_seed):
        arena = Arena(Batch(seeds=seeds, autoreset=False).core, [load("random", bot_seed)])
        actions = transcript(arena)[:, -1]
        return actions[actions >= 0].tolist()

    assert last_game([7], 0) == last_game([1, 2, 7], 1) != last_game([8], 0)


def seen_under(handicap):
    bot = ByView("random")
    arena = mixed_table([bot, "diplomat"], 2, talk="whispers")
    seated(arena, arena.seating.copy(), (arena.seating == 0) * handicap)
    finish(arena)
    return bot.views


@pytest.mark.parametrize(
    ("handicap", "barred"),
    [
        (Handicap.MUTE, {"claim", "whisper", "pledge", "offer", "accept"}),
        (Handicap.NO_DEALS, {"offer", "accept"}),
    ],
)
def test_a_handicap_bars_just_its_moves(handicap, barred):
    talk = {"claim", "whisper", "pledge", "offer", "accept", "decline"}
    offered = {move.type for view in seen_under(handicap) for move in view.legal_moves}
    assert talk - offered == barred


@pytest.mark.parametrize("hidden", list(Part))
def test_a_handicap_hides_just_its_part(hidden):
    for view in seen_under(1 << hidden):
        assert [part for part in Part if getattr(view, part.word) is None] == [hidden]


@pytest.mark.parametrize("answer", [Move(type="shoot"), {"type": "shoot"}, {"type": "nap"}, None])
def test_an_illegal_answer_names_the_bot_and_changes_nothing(answer):
    arena = mixed_table([Stubborn(answer)], 1)
    before = arena.core.rows.copy()
    with pytest.raises(BotError, match=r"Stubborn moved illegally: it gave .* not one of view"):
        arena.finish()
    assert np.array_equal(arena.core.rows, before)


def test_games_pause_for_the_caller_but_only_where_there_is_a_choice():
    arena, script, asked = mixed_table(["bloc", "random"], 8), load("random"), 0
    arena.bots[1] = caller = Asked()
    while not arena.core.done.all():
        caller.given = []
        arena.finish()
        for games, sights, keys in caller.given:
            assert (arena.seating[games, arena.core.seats[games]] == 1).all()
            assert all(as_sight(sight).legal.bit_count() > 1 for sight in sights)
            arena.actions[games] = script.choose_actions(sights, keys)
            asked += len(games)
    whole = mixed_table(["bloc", "random"], 8)
    finish(whole)
    assert asked
    assert np.array_equal(arena.core.states(), whole.core.states())


def test_a_subclass_of_one_of_our_bots_plays_by_its_own_act():
    class Homebody(type(load("bloc"))):
        def act(self, view):
            applying = view.question.type == "apply"
            return Move(type="apply", room="hall") if applying else super().act(view)

    arena = Arena(Batch(seeds=[0], autoreset=False, max_days=1).core, [load(Homebody())])
    finish(seated(arena))
    assert named(arena.core.observations)["seats"]["applied"].tolist() == [[0] * 9]
