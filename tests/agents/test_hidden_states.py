"""What a user's bot is handed: its hidden state stays in one game, and links no two games."""

import collections
import copy
import pickle

import numpy as np
import pytest
from fastapi.testclient import TestClient

from tests.agents.frontends.service.serving import plain_view
from tests.agents.own_bots import Counting, Diary, Highest
from zombi_env import BotError, Game, Rules, View, named
from zombi_env.agents import Player, load
from zombi_env.agents.frontends.service.app import create_app
from zombi_env.agents.seat import SeatEnv
from zombi_env.eval import play_match


class Fresh(Highest):
    def __init__(self):
        self.begun = []

    def act_batch(self, observations, masks, seats, new):
        self.begun += seats[new].tolist()
        return super().act_batch(observations, masks)


@pytest.mark.parametrize("options", [{"max_days": 1}, {"players": 7, "seating": "fixed"}, {}])
def test_ones_own_loop_begins_each_seat_once_in_each_game(options):
    bot = load(Fresh())
    for seed in 0, 0, 1, 2:
        game, bot.begun = Game(seed=seed, **options), []
        while game.result is None:
            game.play(bot.act(game.view(game.seat)))
        assert sorted(bot.begun) == list(range(game.rules.players))


def test_a_hidden_state_is_refused_where_it_cannot_be_carried():
    with pytest.raises(BotError, match="its views need `history`"):
        load(Fresh()).act(View.model_validate(plain_view()))
    client = TestClient(create_app(["mine=tests.agents.own_bots:Counting"]))
    for route in "move", "hint":
        reply = client.post(f"/v1/{route}", json={"view": plain_view()})
        assert (reply.status_code, reply.json()["field"]) == (422, "events")
        assert "has a memory" in reply.json()["detail"]


def test_one_object_keeps_the_games_of_several_environments_apart():
    bot = Counting()  # it fails if a seat's day goes back
    envs = [SeatEnv(opponents=bot, players=6, seat=0) for _ in range(3)]
    for seed, env in enumerate(envs):
        env.reset(seed=seed)
    for step in range(300):
        env = envs[step % 3 if step > 40 else 0]
        if env.step(env.action_masks().argmax())[2]:
            env.reset()
    assert len({game for game, _ in bot.days}) == 3


class Watcher(Highest):
    """Notes each game's opening, which is the same in all rotations of a deal."""

    made = []

    def __init__(self, seed=None):
        self.seed, self.openings = seed, {}
        Watcher.made.append(self)

    def act_batch(self, observations, masks, games):
        seen = named(observations)
        for game, table, seats in zip(games.tolist(), seen["table"], seen["seats"], strict=True):
            self.openings.setdefault(game, (*np.roll(seats["team"], table["me"]), table["first"]))
        return super().act_batch(observations, masks)


def test_no_instance_of_a_class_meets_a_deal_twice_or_gets_a_part_of_its_seed():
    Watcher.made.clear()
    match = play_match(Watcher, "bloc", Rules(max_days=1), 30, 5, record=True)
    players = [each for each in Watcher.made if each.openings]
    assert [len(set(each.openings.values())) for each in players] == [30] * 3
    assert sum(len(each.openings) for each in players) == 90
    dealt = {r.header.seed >> shift & 2**32 - 1 for r in match.records for shift in range(32)}
    assert not {each.seed + step for each in players for step in range(-4, 5)} & (dealt | {5})


def test_the_numbers_of_a_deals_games_follow_no_pattern():
    play_match(watcher := Watcher(), "bloc", Rules(max_days=1), 100, 5)
    by_deal = collections.defaultdict(list)
    for game, opening in watcher.openings.items():
        by_deal[opening].append(game)
    gaps = collections.Counter(np.diff(sorted(games))[0] for games in by_deal.values())
    assert len(by_deal) > 95 and max(gaps.values()) < 10


def test_a_plain_class_is_a_bot_and_gets_a_seed():
    assert load(Watcher, seed=7).seed == 7
    assert play_match(Highest, "bloc", Rules(players=6, max_days=1), 1, 0).estimate.games == 2


def test_a_loaded_bot_of_ones_own_still_shows_and_takes_its_attributes():
    own = Diary()
    loaded = load(own)
    loaded.seed = 4
    assert own.seed == 4 and loaded.calls is own.calls and isinstance(loaded, Player)
    for twin in copy.deepcopy(loaded), pickle.loads(pickle.dumps(loaded)):
        twin.hear([])
        assert (twin.calls, own.calls) == (["hear"], [])
    assert load(loaded) is loaded and not isinstance(load(Highest()), Player)
