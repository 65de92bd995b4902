import copy
import gc
import multiprocessing
import pickle
import random
import threading
import tracemalloc

import numba
import numpy as np
import pytest

import zombi_env
from zombi_env import Batch, Game, IllegalMoveError, RulesError, named
from zombi_env.engine.jit.decorators import INTERPRETED

ARRAYS = ("observations", "masks", "seats", "teams", "done", "rewards")


def shown(batch):
    return [getattr(batch, name).tobytes() for name in ARRAYS]


def play(batch, steps):
    history = []
    for _ in range(steps):
        batch.step(batch.random_actions())
        history.append(hash(tuple(shown(batch))))
    return history


@pytest.fixture
def four_cores(monkeypatch):
    if INTERPRETED:
        pytest.skip("interpreted rules use one thread")
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 4)


def helpers():
    return {thread for thread in threading.enumerate() if thread.name.startswith("zombi-batch")}


@pytest.mark.parametrize("players", [6, 11, 16])
def test_each_game_is_the_aec_game_of_its_seed(players):
    batch = Batch(seeds=[5, 2**63 - 1], players=players, max_days=3, autoreset=False)
    envs = [zombi_env.env(players=players, max_days=3) for _ in range(2)]
    envs[0].reset(seed=5), envs[1].reset(seed=2**63 - 1)
    while not batch.done.all():
        actions, going, states = batch.random_actions(), np.flatnonzero(~batch.done), batch.states()
        for game in going:
            env, seen = envs[game], envs[game].last()[0]
            assert env.agent_selection == f"player_{batch.seats[game]}"
            assert np.array_equal(seen["observation"], batch.observations[game])
            assert np.array_equal(seen["action_mask"], batch.masks[game])
            assert np.array_equal(env.state(), states[game])
            assert named(seen["observation"])["seats"]["team"][0] == batch.teams[game]
            env.step(actions[game])
        batch.step(actions)
        for game in going:
            assert batch.done[game] == (envs[game].result is not None)
            assert batch.rewards[game].tolist() == pytest.approx([*envs[game].rewards.values()])


@pytest.mark.parametrize("bad", [0, -1, -2, 42, 63, 66, 2**62, -(2**63)])
def test_one_illegal_action_changes_no_game(bad):
    batch, untouched = Batch(8, seed=0), Batch(8, seed=0)
    with pytest.raises(IllegalMoveError, match=rf"game 7: action {bad} .* 2 \(hall\)"):
        batch.step([3] * 7 + [bad])
    assert shown(batch) == shown(untouched)
    assert play(batch, 50) == play(untouched, 50)


def test_legality_does_not_rest_on_arrays_that_the_caller_can_change():
    batch = Batch(2, seed=0)
    batch.masks[:] = 1
    with pytest.raises(IllegalMoveError):
        batch.step([0, 0])


@pytest.mark.parametrize("actions", [[2], [2, 2, 2], [[2, 2]], [2.0, 2.0], [True] * 2, None, 2])
def test_actions_are_one_integer_for_each_game(actions):
    with pytest.raises(IllegalMoveError, match="2 integers"):
        Batch(2, seed=0).step(actions)


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int32, np.uint64])
def test_any_integer_array_will_do(kind):
    batch, plain = Batch(2, seed=0), Batch(2, seed=0)
    batch.step(np.array([3, 0, 4], kind)[::2]), plain.step([3, 4])
    assert shown(batch) == shown(plain)


def test_a_finished_game_pays_once_and_restarts_with_a_new_deal():
    batch, deals = Batch(16, seed=0, max_days=1), []
    for _ in range(400):
        batch.step(batch.random_actions())
        assert batch.masks.any(axis=1).all()
        assert batch.rewards.sum(axis=1) == pytest.approx(3 * batch.done)
        assert (named(batch.observations[batch.done])["seats"]["applied"] == -1).all()
        deals += map(bytes, batch.states()[batch.done])
    assert len(set(deals)) == len(deals) > 32


def test_without_autoreset_a_finished_game_rests():
    batch = Batch(4, seed=0, max_days=1, autoreset=False)
    paid = np.zeros((4, 9))
    for _ in range(500):
        batch.step(np.where(batch.done, 10**9, batch.random_actions()))
        paid += batch.rewards
    assert batch.done.all() and not batch.masks.any()
    assert (batch.seats == -1).all() and (batch.teams == -1).all()
    assert paid.sum(axis=1) == pytest.approx([3] * 4)


def test_games_differ_and_one_seed_repeats_them_without_global_generators():
    runs = []
    for global_seed in (1, 2):
        random.seed(global_seed), np.random.seed(global_seed)
        before = random.getstate(), pickle.dumps(np.random.get_state())
        runs.append(play(Batch(32, seed=7, max_days=1), 200))
        assert (random.getstate(), pickle.dumps(np.random.get_state())) == before
    assert runs[0] == runs[1]
    batches = Batch(32, seed=7), Batch(32, seed=8), Batch(32), Batch(32)
    assert len({bytes(state) for batch in batches for state in batch.states()}) == 128


def test_random_actions_are_even_over_the_legal_ones():
    batch = Batch(64, seed=0, players=16)
    play(batch, 300)
    counts = np.zeros(batch.masks.shape)
    for _ in range(3000):
        counts[np.arange(64), batch.random_actions()] += 1
    expected = 3000.0 * batch.masks / batch.masks.sum(axis=1, keepdims=True)
    assert batch.masks.sum(axis=1).max() > 8
    assert (abs(counts - expected) <= 5 * np.sqrt(expected)).all()


@pytest.mark.parametrize(("games", "threads"), [(1, 2), (33, 2), (200, 3), (1024, 256)])
def test_threads_give_identical_results(games, threads, four_cores):
    shared, alone = (Batch(games, seed=1, max_days=1, threads=n) for n in (threads, 1))
    assert play(shared, 150) == play(alone, 150)
    assert np.array_equal(shared.states(), alone.states())


def test_threads_end_with_their_batch(four_cores):
    gc.collect()
    before, batch = helpers(), Batch(8, threads=3)
    started = helpers() - before
    assert 1 <= len(started) <= 2
    del batch
    for thread in started:
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_goes_on_with_a_threaded_batch(four_cores):
    batch, fork = Batch(64, seed=0, threads=2), multiprocessing.get_context("fork")
    play(batch, 5)
    ours, theirs = fork.Pipe()
    child = fork.Process(target=lambda: theirs.send(play(batch, 20)), daemon=True)
    child.start()
    assert ours.poll(120) and ours.recv() == play(batch, 20)
    child.join()


@pytest.mark.parametrize("threads", [1, 2])
def test_copies_and_pickles_go_on_identically_and_apart(threads):
    batch = Batch(32, seed=0, max_days=2, threads=threads)
    play(batch, 100)
    twins = copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))
    assert play(batch, 200) == play(twins[0], 200) == play(twins[1], 200)


def test_arrays_are_refreshed_in_place_and_steps_keep_no_memory():
    batch = Batch(16, seed=0, max_days=1)
    held = [getattr(batch, name) for name in ARRAYS]
    play(batch, 1)
    tracemalloc.start()
    for _ in range(3000):
        batch.step(batch.random_actions())
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 10_000
    assert [array.tobytes() for array in held] == shown(batch)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "games must be"),
        ({"games": 0}, "games must be"),
        ({"games": 10**9}, "1,000,000"),
        ({"games": 2.5}, "games must be"),
        ({"seeds": []}, "games must be"),
        ({"seeds": 7}, "seeds must be"),
        ({"seeds": [1], "seed": 1}, "leave out"),
        ({"seeds": [1], "games": 2}, "leave out"),
        ({"seeds": [-1]}, "seed must be"),
        ({"games": 1, "threads": 0}, "threads must be"),
        ({"games": 1, "players": 17}, "players"),
    ],
)
def test_impossible_arguments_are_named(arguments, cause):
    with pytest.raises(RulesError, match=cause):
        Batch(**arguments)


@pytest.mark.parametrize("players", [6, 11, 16])
def test_each_seats_team_is_that_of_the_single_game(players):
    teams = Batch(seeds=[3, 4], players=players).core.seat_teams()
    for row, seed in zip(teams, (3, 4), strict=True):
        rosters = [np.flatnonzero(row == team).tolist() for team in range(row.max() + 1)]
        assert rosters == Game(seed=seed, players=players).teams
