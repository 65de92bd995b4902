"""`SeatBatch`, and what every environment says when a game ends."""

import gymnasium
import numpy as np
import pytest
import torch

import zombi_env
from tests.train.league.own_nets import Pointer
from zombi_env import Batch, Game, IllegalMoveError, ZombiError, named
from zombi_env.agents import SeatBatch
from zombi_env.train.vec_env import SeatVecEnv


@pytest.mark.parametrize("kind", [Batch, SeatBatch])
def test_an_ending_is_that_of_the_games_record_though_the_next_game_has_begun(kind):
    batch, ended = kind(1, players=7, seed=0, record=True), 0
    while ended < 5:
        batch.step(batch.random_actions())
        if not batch.done[0]:
            assert not batch.evacuated.any() and (batch.final_teams == -1).all()
            assert not batch.rewards.any()
            continue
        (record,), ended = batch.records(), ended + 1
        game = record.replay()
        assert tuple(np.flatnonzero(batch.evacuated[0])) == game.result.evacuated
        assert [np.flatnonzero(batch.final_teams[0] == t).tolist() for t in (0, 1)] == game.teams
        assert batch.rewards[0].tolist() == list(game.result.rewards)
        assert named(batch.observations)["table"]["day"] == 1
        if kind is SeatBatch:
            assert batch.final_bots[0].tolist() == record.header.seat_bots
            assert sorted(record.header.seat_bots) == ["bloc"] * 6 + ["learner"]


def test_records_come_in_the_order_of_their_rows_and_name_snapshots_apart():
    pools = {"opponents": [Pointer(), Pointer()], "teammates": {"mate": "random"}}
    batch, names = SeatBatch(64, players=6, seed=0, record=True, **pools), set()
    for _ in range(60):
        batch.step(batch.random_actions())
        for game, record in zip(np.flatnonzero(batch.done), batch.records(), strict=True):
            assert record.header.seat_bots == batch.final_bots[game].tolist()
            assert record.events[-1]["evacuated"] == np.flatnonzero(batch.evacuated[game]).tolist()
            names |= set(record.header.seat_bots)
    assert names == {"learner", "mate", "Pointer", "Pointer 2"}
    with pytest.raises(ZombiError, match="`learner` is taken"):
        batch.set_opponents("learner=bloc")
    with pytest.raises(ZombiError, match="Did you mean 'opponents'"):
        SeatBatch(1, oponents="bloc")


def test_each_row_is_a_choice_of_the_learners_and_a_seed_repeats_them():
    one, other = (SeatBatch(32, seat=4, opponents=["random", "liar"], seed=3) for _ in range(2))
    for _ in range(60):
        assert (one.seats == 4).all() and (named(one.observations)["table"]["me"] == 4).all()
        assert (one.masks.sum(1) > 1).all() and np.array_equal(one.states(), other.states())
        actions = one.random_actions()
        with pytest.raises(IllegalMoveError, match="game 31"):
            one.step([*actions[:-1], 99])
        one.step(actions), other.step(actions)


def test_without_autoreset_a_game_pays_once_and_shows_the_learners_last_observation():
    batch, paid = SeatBatch(16, seat=2, autoreset=False, seed=0), 0
    while not batch.done.all():
        batch.step(batch.random_actions())
        paid += batch.rewards
    assert paid.sum(1) == pytest.approx([3] * 16)
    assert (named(batch.observations)["table"]["me"] == 2).all() and not batch.masks.any()


def test_a_live_network_joins_a_pool_as_it_is_then():
    net, batch = Pointer(), SeatBatch(16, players=6, whole_team=True, record=True, seed=0)
    with torch.no_grad():
        net.phases.weight[:, zombi_env.action_names(6).index("attic")] = 100
        batch.set_opponents([net, "base=bloc"])
        net.phases.weight[:] = 0
    for _ in range(300):
        batch.step(batch.random_actions())
    records = batch.records()
    assert {bot for each in records for bot in each.header.bots} == {
        "learner",
        "bloc",
        "base",
        "Pointer",
    }
    rooms = {
        event["room"]
        for record in records
        for event in record.events
        if event["type"] == "apply" and record.header.seat_bots[event["seat"]] == "Pointer"
    }
    assert rooms == {"attic"} and net.training


def test_after_a_bot_fails_no_array_shows_its_secrets():
    class Failing:
        def act_batch(self, observations, masks):
            return masks.argmax(1) / (not failing)

    failing = False
    batch = SeatBatch(8, seat=0, seed=0)
    batch.set_opponents(Failing())
    held, failing = batch.observations, True
    with pytest.raises(ZombiError, match="Failing"), np.errstate(all="ignore"):
        batch.reset()
    assert (named(held)["table"]["me"] == 0).all()
    with pytest.raises(ZombiError, match=r"call reset\(\)"):
        batch.random_actions()


def test_the_other_environments_say_who_survived_and_who_played():
    env = zombi_env.parallel_env(players=6)
    seen, infos = env.reset(seed=0)
    while env.agents:
        seen, *_, infos = env.step({a: seen[a]["action_mask"].argmax() for a in env.agents})
    assert tuple(np.flatnonzero(infos["player_5"]["evacuated"])) == env.result.evacuated
    assert infos["player_5"]["teams"].tolist() == [p.team for p in env.view("player_0").players]

    env, over = gymnasium.make("zombi/Seat-v0", opponents="liar", teammates="bloc"), False
    _, info = env.reset(seed=0)
    while not over:
        *_, over, _, info = env.step(info["action_mask"].argmax())
    assert info["evacuated"].tolist() == [player.alive for player in env.view().players]
    assert set(info["bots"][info["teams"] != info["teams"][info["seat"]]]) == {"liar"}

    env, over = SeatVecEnv(1, seed=0), False
    env.reset()
    while not over:
        *_, (over,), (info,) = env.step(env.action_masks().argmax(1))
    assert info["bots"][info["seat"]] == "learner"
    assert named(info["terminal_observation"])["seats"]["alive"].sum() == info["evacuated"].sum()


@pytest.mark.parametrize("players", range(6, 17))
def test_named_reads_a_state_as_an_array_or_a_tensor(players):
    batch, game = Batch(seeds=[1], players=players), Game(seed=1, players=players)
    hands = [game.view(seat).hand.weapons for seat in range(players)]
    deck = next(event["cards"] for event in game.record().events if event["type"] == "deck")
    for state in named(batch.states()), named(torch.tensor(batch.states())):
        assert state["secrets"]["weapons"].tolist() == [hands]
        assert state["deck"][0, : len(deck)].tolist() == [1 + (card == "ammo") for card in deck]
