"""Conversions, and data from games."""

import numpy as np
import pytest

import zombi_env
from tests.referee.styles import some_game
from zombi_env import Batch, Game, IllegalMoveError, Record, RecordError


@pytest.mark.parametrize("seed", range(8))
def test_views_and_moves_convert_to_what_a_batch_shows_and_takes(seed):
    game, turns = some_game(seed, sizes=[6, 9, 13], days=[3])
    views = [game.view(game.seat) for _ in turns]
    moves = [event["move"] for event in game.record().events if event["type"] == "act"]
    batch = Batch(seeds=[game.seed], rules=game.rules)
    for view, move in zip(views, moves, strict=True):
        actions = zombi_env.move_to_actions(move, view)
        assert zombi_env.actions_to_move(actions, view).model_dump() == move
        for done, action in enumerate(actions):
            assert zombi_env.actions_to_move(actions[:done], view) is None
            observation, mask = zombi_env.to_observation(view, actions[:done])
            assert np.array_equal(observation, batch.observations[0])
            assert np.array_equal(mask, batch.masks[0])
            batch.step([action])
    assert batch.done[0]


def test_conversions_refuse_what_is_illegal():
    game = Game(seed=0)
    view = game.view(game.seat)
    with pytest.raises(IllegalMoveError, match="no legal move starts with"):
        zombi_env.actions_to_move([0], view)
    with pytest.raises(IllegalMoveError, match="no legal move goes on"):
        zombi_env.to_observation(view, [2])
    with pytest.raises(IllegalMoveError, match="not among"):
        zombi_env.move_to_actions({"type": "shoot"}, view)
    assert not zombi_env.to_observation(game.view((game.seat + 1) % 9))[1].any()


def played(steps, **options):
    batch, rows = Batch(3, seed=0, players=6, max_days=2, record=True, **options), []
    for _ in range(steps):
        before = batch.observations.copy(), batch.masks.copy(), batch.seats.copy()
        batch.step(actions := batch.random_actions())
        rows.append((*before, actions, batch.done.copy(), batch.rewards.copy()))
    return batch, *map(np.stack, zip(*rows, strict=True))


def test_a_batchs_games_become_records_and_then_the_same_decisions():
    batch, observations, masks, seats, actions, done, rewards = played(400)
    records = batch.records()
    assert len(records) == done.sum() > 3 and batch.records() == []
    data = zombi_env.decisions(records)
    for number, (end, game) in enumerate(np.argwhere(done)):
        own = data.games == number
        span = slice(end + 1 - own.sum(), end + 1), game
        for found, true in zip(data, (observations, masks, actions, seats), strict=False):
            assert np.array_equal(found[own], true[span])
        assert np.array_equal(data.returns[own], rewards[end, game][seats[span]])
    with pytest.raises(RecordError, match="record=True"):
        Batch(1).records()
    with pytest.raises(RecordError, match="one table size"):
        zombi_env.decisions([records[0], Game(seed=0).record()])


@pytest.mark.parametrize("autoreset", [True, False])
def test_with_a_lambda_of_one_every_decision_leads_to_its_teams_score(autoreset):
    _, _, _, seats, _, done, rewards = played(300, autoreset=autoreset)
    values = np.random.default_rng(0).random(seats.shape)
    advantages, closed = zombi_env.seat_advantages(seats, values, done, rewards)
    for step, game in np.argwhere(seats >= 0):
        ends, seat = np.flatnonzero(done[step:, game]), seats[step, game]
        assert closed[step, game] == (len(ends) > 0 or seat in seats[step + 1 :, game])
        if len(ends):
            score = rewards[step + ends[0], game, seat]
            assert values[step, game] + advantages[step, game] == pytest.approx(score, abs=1e-5)
    assert not closed[seats < 0].any()


def test_with_a_lambda_of_zero_a_decision_leads_to_its_seats_next_value():
    seats, values = [[0], [1], [0]], [[0.2], [0.5], [0.7]]
    found = zombi_env.seat_advantages(seats, values, [[0]] * 3, np.zeros((3, 1, 6)), 0)
    assert found[0].ravel() == pytest.approx([0.5, 0, 0]) and found[1].ravel().tolist() == [1, 0, 0]


@pytest.mark.parametrize(("gae_lambda", "expected"), [(1, [7, 0, 2, 0]), (0, [5, 0, 2, 0])])
def test_a_reward_counts_for_its_seats_latest_decision_in_that_game(gae_lambda, expected):
    seats, done, rewards = [[0], [1], [0], [0]], [[0], [0], [1], [0]], np.zeros((4, 1, 6))
    rewards[:, 0, 0] = 1, 4, 2, 100  # the last is in the next game
    rewards[0, 0, 1] = 9  # before that seat's first decision
    found, known = zombi_env.seat_advantages(seats, np.zeros((4, 1)), done, rewards, gae_lambda)
    assert found.ravel().tolist() == expected and known.ravel().tolist() == [1, 1, 1, 0]


def test_a_record_replays_up_to_any_event_and_goes_on():
    record = played(200)[0].records()[0]
    for until in range(len(record.events) + 1):
        events = record.replay(until).record().events
        assert events == record.events[: len(events)] and len(events) >= until
        assert not any(event["type"] == "act" for event in events[until:])
    game = record.replay(until=20)
    game.play(game.view(game.seat).legal_moves[0])
    assert np.isnan(zombi_env.decisions([Record.loads(game.record().dumps())]).returns).all()
