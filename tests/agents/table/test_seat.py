import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from zombi_env import BotError, IllegalMoveError, RulesError, ZombiError, named
from zombi_env.agents.seat import SeatEnv
from zombi_env.engine.state import as_state


class Spy:
    """A user's own bot, with a generator of its own. It notes where it sat."""

    def __init__(self, seed=None):
        self.rng, self.seats, self.broken = random.Random(seed), set(), False

    def act(self, view):
        self.seats.add(view.seat)
        return None if self.broken else self.rng.choice(view.legal_moves)


SPY = f"{__name__}:Spy"
SHORT = {"players": 6, "max_days": 2, "talk": "none"}


def finish(env, seed=0):
    rng, steps = np.random.default_rng(seed), []
    while not (steps and steps[-1][2]):
        steps.append(env.step(rng.choice(np.flatnonzero(env.action_masks()))))
    return steps


def episode(env, seed=None):
    return [env.reset(seed=seed), *finish(env)]


@pytest.mark.parametrize("players", [6, 9, 16])
@pytest.mark.filterwarnings("error")
def test_passes_gymnasiums_checker(players):
    env = gymnasium.make("zombi/Seat-v0", players=players, illegal="replace")
    check_env(env.unwrapped, skip_render_check=players != 6)


def test_make_gives_masks_without_unwrapping():
    env = gymnasium.make("zombi/Seat-v0", players=9, opponents="bloc")
    _, info = env.reset(seed=0)
    assert np.array_equal(env.action_masks(), info["action_mask"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"players": 7, "ballots": "open", "binding": True, "talk": "whispers"},
        {"players": 16, "talk": "none", "max_days": 8},
    ],
)
def test_each_step_is_the_learners_choice_and_the_return_is_its_teams_score(options):
    env, eaten, scores = SeatEnv(opponents="random", **options), False, set()
    for seed in range(25):
        (first, start), *steps = episode(env, seed)
        seat = start["seat"]
        for observation, reward, _, truncated, info in [(first, 0, 0, False, start), *steps[:-1]]:
            table = named(observation)["table"]
            assert table["me"] == table["turn"] == seat
            assert observation in env.observation_space
            assert info["action_mask"].sum() >= 2
            assert (reward, truncated) == (0, False)
        last, reward, over, truncated, info = steps[-1]
        assert over is True and truncated is False and not info["action_mask"].any()
        rows = named(last)["seats"]
        left = np.bincount(rows["team"], rows["alive"])
        assert rows["seat"][0] == seat
        assert reward == (left[rows["team"][0]] == left.max()) / (left == left.max()).sum()
        eaten |= not rows["alive"][0]
        scores.add(reward)
    assert len(scores) > 1 and eaten


def test_nothing_that_the_learner_gets_depends_on_what_it_cannot_know():
    def shown(env):
        env._games.core.refresh()
        env._games._play_to_learner()
        view = env.view().model_dump_json()
        return *env._observation_and_info(), env.action_masks(), view, env.render()

    env, rng = SeatEnv(opponents="random", render_mode="ansi", seat=0), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(150):
        twin = copy.deepcopy(env)
        state = as_state(twin._games.core.rows[0])
        state.seed += 1
        state.deck[: state.board.table.deck] = state.deck[: state.board.table.deck][::-1]
        if state.forecast and state.board.table.scout != 0:
            state.forecast = state.forecast % 6 + 1
        for hand in state.secrets[1:9]:
            hand.weapons, hand.ammo = hand.ammo, hand.weapons
        assert data_equivalence(shown(twin), shown(env), exact=True)
        state.secrets[0].ammo += 1
        assert not data_equivalence(shown(twin)[0], shown(env)[0], exact=True)
        if env.step(rng.choice(np.flatnonzero(env.action_masks())))[2]:
            env.reset()


def test_teammates_and_opponents_are_chosen_separately():
    friend, foe = Spy(0), Spy(0)
    episode(SeatEnv(opponents=foe, teammates=friend, seat=4, seating="fixed", **SHORT), 0)
    assert (friend.seats, foe.seats) == ({3, 5}, {0, 1, 2})


def test_teammates_come_from_the_opponents_by_default():
    everyone = Spy(0)
    episode(SeatEnv(opponents=everyone, seat=4, **SHORT), 0)
    assert everyone.seats == {0, 1, 2, 3, 5}


def test_a_new_pool_plays_from_the_next_game_on():
    old, new = Spy(0), Spy(0)
    env = SeatEnv(opponents=old, **SHORT)
    env.reset(seed=0)
    env.set_opponents(new)
    finish(env)
    assert old.seats and not new.seats
    old.seats.clear()
    episode(env)
    assert new.seats and not old.seats


def test_a_pool_that_cannot_be_loaded_changes_nothing():
    env = SeatEnv(**SHORT)
    before = episode(env, 0)
    with pytest.raises(BotError, match="unknown bot 'blok'"):
        env.set_opponents(["random", "blok"])
    assert data_equivalence(before, episode(env, 0), exact=True)


@pytest.mark.parametrize("opponents", ["random", ["Bloc", "random"], SPY])
def test_an_unseeded_reset_goes_on_from_the_last_seed(opponents):
    used, fresh = SeatEnv(opponents=opponents, **SHORT), SeatEnv(opponents=opponents, **SHORT)
    episode(used)
    first, second = ([episode(env, 5), episode(env)] for env in (used, fresh))
    assert data_equivalence(first, second, exact=True)
    assert not data_equivalence(first[0], first[1], exact=True)


def test_unseeded_environments_differ_and_global_generators_are_left_alone():
    def globals_now():
        return pickle.dumps((random.getstate(), np.random.get_state()))

    before = globals_now()
    games = [[episode(env) for _ in range(3)] for env in (SeatEnv(), SeatEnv())]
    episode(SeatEnv(), 1)
    assert not data_equivalence(*games, exact=True)
    assert globals_now() == before


def test_no_array_or_info_is_shared_between_calls():
    env = SeatEnv(illegal="replace", **SHORT)
    steps = episode(env, 0)
    arrays = [array for step in steps for array in (step[0], step[-1]["action_mask"])]
    assert not any(np.shares_memory(a, b) for at, a in enumerate(arrays) for b in arrays[:at])
    assert len({id(step[-1]) for step in steps}) == len(steps)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically(clone):
    env = SeatEnv(opponents=["random", "bloc"])
    env.reset(seed=3)
    for _ in range(15):
        env.step(env.action_masks().argmax())
    twin = clone(env)
    first, second = (finish(each) + episode(each) for each in (env, twin))
    assert data_equivalence(first, second, exact=True)


@pytest.mark.parametrize("action", [0, -1, 99, 2**70, 2.0, "2", None, [2]])
def test_an_illegal_action_names_the_legal_ones_and_changes_nothing(action):
    env = SeatEnv(**SHORT)
    expected = episode(env, 0)[1:]
    env.reset(seed=0)
    with pytest.raises(IllegalMoveError, match=r"Legal actions: 2 \(hall\), 3 \(attic\)"):
        env.step(action)
    assert data_equivalence(finish(env), expected, exact=True)


def test_replacing_takes_the_lowest_legal_action_and_counts_it():
    env, strict = SeatEnv(illegal="Replace", **SHORT), SeatEnv(**SHORT)
    env.reset(seed=0)
    strict.reset(seed=0)
    for count in (1, 2):
        observation, *_, info = env.step(np.int8(99))
        assert np.array_equal(observation, strict.step(strict.action_masks().argmax())[0])
        assert info["illegal_actions"] == count
    assert env.step(np.array(env.action_masks().argmax()))[-1]["illegal_actions"] == 2
    with pytest.raises(IllegalMoveError):
        env.step(2.5)
    assert env.reset()[1]["illegal_actions"] == 0


def test_nobody_acts_before_the_start_or_after_the_end():
    env = SeatEnv(illegal="replace", **SHORT)
    for call in (lambda: env.step(2), env.action_masks, env.view):
        with pytest.raises(ZombiError, match=r"call reset\(\)"):
            call()
    episode(env, 0)
    with pytest.raises(IllegalMoveError, match="the game is over"):
        env.step(0)


def test_after_a_bot_fails_the_learner_is_not_shown_its_seat():
    bot = Spy(0)
    env = SeatEnv(opponents=bot, **SHORT)
    env.reset(seed=0)
    bot.broken = True
    with pytest.raises(BotError, match="Spy moved illegally: it gave None"):
        finish(env)
    with pytest.raises(ZombiError, match=r"call reset\(\)"):
        env.action_masks()
    bot.broken = False
    assert episode(env)[-1][2]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"seat": 9}, RulesError, "seat must be from 0 to 8"),
        ({"seat": True}, RulesError, "seat must be"),
        ({"illegal": "ignore"}, RulesError, "raise, replace"),
        ({"render_mode": "text"}, RulesError, "ansi, human, rgb_array"),
        ({"player": 9}, RulesError, "Did you mean 'players'"),
        ({"opponents": []}, BotError, "at least one bot"),
        ({"opponents": None}, BotError, "not a bot"),
        ({"teammates": "nobody"}, BotError, "unknown bot"),
    ],
)
def test_an_impossible_option_is_named(options, error, words):
    with pytest.raises(error, match=words):
        SeatEnv(**options)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_rendering_is_headless_and_changes_with_play(mode, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    env = SeatEnv(render_mode=mode, **SHORT)
    env.reset(seed=0)
    first = env.render()
    finish(env)
    assert isinstance(first, str) if mode == "ansi" else first.dtype == np.uint8 and first.std() > 0
    assert not np.array_equal(first, env.render())


def test_human_mode_prints_the_learners_view(capsys):
    from zombi_env.text import describe

    env = SeatEnv(render_mode="human", seat=2, **SHORT)
    env.reset(seed=0)
    assert env.view().seat == 2
    assert capsys.readouterr().out.strip() == describe(env.view()).strip()


@pytest.mark.parametrize("mode", ["NEXT_STEP", "SAME_STEP"])
def test_gymnasiums_vector_env_carries_masks_across_resets(mode):
    mode = gymnasium.vector.AutoresetMode[mode]
    envs = gymnasium.make_vec("zombi/Seat-v0", 3, "sync", {"autoreset_mode": mode}, **SHORT)
    assert envs.metadata["autoreset_mode"] is mode
    observations, infos = envs.reset(seed=0)
    assert len(np.unique(observations, axis=0)) == 3
    ends = 0
    for _ in range(30):
        _, _, over, _, infos = envs.step(infos["action_mask"].argmax(1))
        assert np.array_equal(envs.call("action_masks"), infos["action_mask"])
        ends += over.sum()
    assert ends > 3
