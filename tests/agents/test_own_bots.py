"""A researcher's batched bots and Players are at home wherever ours are."""

import json
import re

import gymnasium
import numpy as np
import pytest
import torch
from fastapi.testclient import TestClient

from tests.agents.frontends.page.games import new_game, save_of
from tests.agents.frontends.service.serving import plain_view
from tests.agents.own_bots import Chatty, Counting, Diary, Highest
from zombi_env import BotError, Game, Record, Rules, cli
from zombi_env.agents import Player, load
from zombi_env.agents.frontends.service.app import create_app
from zombi_env.eval import Handicap, play_match
from zombi_env.story import tell
from zombi_env.train.vec_env import SeatVecEnv

SHORT = Rules(players=6, max_days=3, talk="whispers")
HERE = "tests.agents.own_bots"


@pytest.fixture
def diaries():
    Diary.finished.clear()
    return Diary.finished


def zombi(*args):
    with pytest.raises(SystemExit) as ended:
        cli.main(list(map(str, args)))
    return ended.value.code


def test_a_batched_bot_plays_alike_in_batches_and_by_the_act_that_load_supplies():
    class Viewed:
        act = staticmethod(load(Highest()).act)

    batched, viewed = (play_match(bot, "bloc", SHORT, 6, 0) for bot in (Highest(), Viewed()))
    assert (batched.counts == viewed.counts).all() and batched.conduct["offers"] > 0


def test_the_nearer_of_act_and_act_batch_is_asked():
    class Both(Highest):
        def act(self, view):
            raise RuntimeError("by view")

    class Batching(Both):
        act_batch = Highest.act_batch

    class OnOurs(type(load("bloc"))):
        def act_batch(self, observations, masks):
            raise RuntimeError("by batch")

    play_match(Batching(), "bloc", SHORT, 1, 0)
    for bot, how in (Both(), "by view"), (OnOurs(), "by batch"):
        with pytest.raises(BotError, match=how):
            play_match(bot, "bloc", SHORT, 1, 0)


@pytest.mark.parametrize("shape", [torch.tensor, list, lambda actions: actions[:, None]])
def test_actions_may_be_a_tensor_a_list_or_a_column(shape):
    class Shaped(Highest):
        def act_batch(self, observations, masks):
            return shape(super().act_batch(observations, masks))

    plain, shaped = (play_match(bot, "bloc", SHORT, 2, 0) for bot in (Highest(), Shaped()))
    assert (plain.counts == shaped.counts).all()


@pytest.mark.parametrize(
    ("give", "said"),
    [
        (lambda masks: masks, r"must be \d+ integers.* not int8 of shape \(\d+, 33\)"),
        (lambda masks: masks.argmax(1) + 0.0, "integers.* not float64"),
        (lambda masks: None, "not object"),
        (lambda masks: masks.argmin(1), r"gave action 0, where its mask allows \[2, 3, 4\]"),
        (lambda masks: masks.argmax(1) + 99, "gave action 101"),
    ],
)
def test_a_wrong_answer_gets_one_line_with_the_bot_and_what_was_wanted(give, said):
    class Wrong:
        def act_batch(self, observations, masks):
            return give(masks)

    with pytest.raises(BotError, match=f"^Wrong .*{said}.*$"):
        play_match(Wrong(), "bloc", SHORT, 1, 0)


def test_a_hidden_state_follows_its_game_and_seat_everywhere():
    before = Counting.calls
    play_match(Counting(), "bloc", Rules(players=6), 30, 0, listen=True)  # games are dropped
    env = SeatVecEnv(4, opponents=Counting(), rules=SHORT, seed=0)
    env.reset()
    assert sum(env.step(env.action_masks().argmax(1))[2].sum() for _ in range(60)) > 4
    client = TestClient(create_app([f"mine={HERE}:Counting"]))
    save, move = save_of(new_game(max_days=3), bot="mine"), None
    for _ in range(200):
        turn = client.post("/v1/page/turn", json={"save": save, "move": move}).json()
        save["actions"] += turn["actions"]
        move = turn["view"] and turn["view"]["legal_moves"][0]
        if turn["events"][-1]["type"] == "end":
            break
    assert turn["events"][-1]["day"] > 1 and Counting.calls > before + 100


def test_the_service_seats_a_batched_bot():
    client = TestClient(create_app([f"mine={HERE}:Highest"]))
    move = client.post("/v1/move", json={"view": plain_view()}).json()["move"]
    assert move == {"type": "vote", "choice": 4, "extra": 2}


@pytest.mark.parametrize("given", [Diary, Diary(), f"{HERE}:Diary"])
def test_each_seat_of_each_game_has_a_player_that_hears_what_the_seat_may_know(given, diaries):
    records = play_match(given, "random", SHORT, 2, 0, record=True).records
    assert len(diaries) == len(set(map(id, diaries))) == 12
    wanted = [
        (seat, record.known_events(seat), record.replay().result)
        for number, record in enumerate(records)
        for seat in record.header.teams[number % 2]
    ]
    for diary in diaries:
        assert re.fullmatch("start (hear act )+hear finish", " ".join(diary.calls))
        assert {player.applied for player in diary.opening.players} == {None}
        wanted.remove((diary.opening.seat, diary.events, diary.result))
        assert diary.seed not in {record.header.seed for record in records}


def test_players_sit_in_the_single_agent_environment(diaries):
    env = gymnasium.make("zombi/Seat-v0", opponents=Diary, rules=SHORT)
    for games in (1, 2):
        over, info = False, env.reset(seed=games)[1]
        while not over:
            _, _, over, _, info = env.step(info["action_mask"].argmax())
        assert len(diaries) == 5 * games


def test_a_player_cannot_change_what_another_hears(diaries):
    class Vandal(Diary):
        def hear(self, events):
            for event in events:
                event.get("ballots", []).clear()
                event.clear()

    play_match(Vandal, Diary, SHORT, 1, 0)
    votes = [e for diary in diaries for e in diary.events if e["type"] == "vote"]
    assert votes and all(vote["ballots"] for vote in votes)


def test_a_games_events_only_grow():
    game, heard, bot = Game(seed=3, rules=SHORT), [], load("random", 0)
    while game.seat is not None:
        game.play(bot.act(game.view(game.seat)))
        heard += game.events(2, len(heard))
    assert heard == game.record().known_events(2) == game.copy().events(2)


def test_handicaps_reach_events_and_words(diaries):
    def kinds(**handicaps):
        diaries.clear()
        play_match(Chatty, "random", SHORT, 3, 0, **handicaps)
        return {event["type"] for diary in diaries for event in diary.events}

    everything = kinds()
    assert everything - kinds(handicap=Handicap.DEAF) == {"claim", "pledge", "say"}
    assert "say" not in kinds(handicap=Handicap.MUTE)
    assert kinds(handicap=Handicap.BARE) == set()


def test_words_reach_those_who_hear_the_move_and_stay_text(diaries):
    records = play_match(Chatty, Chatty, SHORT, 4, 0, record=True).records
    whispers = set()
    for diary in diaries:
        team = [player.team for player in diary.opening.players]
        for said in (event for event in diary.events if event["type"] == "say"):
            assert said["whisper"] == said["text"].startswith("<b>whisper")
            whispers |= (
                {team[said["seat"]] == team[diary.opening.seat]} if said["whisper"] else set()
            )
    assert whispers == {True}
    for record in records:
        assert Record.loads(record.dumps()).replay().record().events == record.events
    assert re.search(r'said: "<b>talk</b> \\"from\\" \d \[2J"', tell(records[0]))


def test_words_are_checked_and_change_no_observation():
    game = Game(seed=0, rules=SHORT)
    with pytest.raises(ValueError, match="the question is 'apply'"):
        game.play({"type": "apply", "room": "attic"}, say="mine")
    while game.view(game.seat).question.type != "talk":
        game.play({"type": "apply", "room": "attic"})
    silent = game.copy()
    with pytest.raises(ValueError, match="280 characters, not 281"):
        game.play({"type": "pass"}, say="я" * 281)
    game.play({"type": "pass"}, say="я" * 280)
    silent.play({"type": "pass"})
    assert np.array_equal(game.core.rows, silent.core.rows)
    assert [e["type"] for e in game.record().events[len(silent.record().events) :]] == ["say"]


@pytest.mark.parametrize("method", ["start", "hear", "say", "finish"])
def test_a_players_fault_in_any_method_names_it(method):
    failing = type("Failing", (Diary,), {method: lambda *_: 1 / 0})
    assert issubclass(failing, Player)
    with pytest.raises(BotError, match="Failing raised ZeroDivisionError"):
        play_match(failing, "random", SHORT, 2, 0)


def test_a_line_up_seats_a_bot_in_each_seat_and_on_each_team():
    class Noting:
        def __init__(self):
            self.seats = set()

        def act(self, view):
            self.seats.add(view.seat)
            return view.legal_moves[0]

    a, b, c, d = (Noting() for _ in range(4))
    rules = Rules(seating="fixed", max_days=1)
    play_match([a, b], [c, [d, "bloc", "bloc"]], rules, 1, 0)
    assert (a.seats, b.seats) == ({0, 2, 3, 5, 6, 8}, {1, 4, 7})
    assert (c.seats, d.seats) == (set(range(9)), {0, 3, 6})
    with pytest.raises(BotError, match="the line-up has 3 teams, and the table room for 2"):
        play_match(a, [b, c, d], rules, 1, 0)


def test_commands_take_line_ups_and_keep_records(tmp_path, capfd):
    flags = "--max-days", 2, "--seating", "fixed", "--json"
    line_up = f"{HERE}:Diary+{HERE}:Highest"
    assert not zombi("simulate", "--bots", f"{line_up},bloc", "--out", tmp_path / "a", *flags)
    assert json.loads(capfd.readouterr().out)["bots"] == [line_up, "bloc", line_up]
    assert not zombi(
        "eval", line_up, "bloc,random", "--deals", 2, "--records", tmp_path / "b", *flags
    )
    records = [Record.load(path) for path in sorted((tmp_path / "b").iterdir())]
    scores = [r.replay().result.scores[r.header.bots.index(line_up)] for r in records]
    assert json.loads(capfd.readouterr().out)["score"] == pytest.approx(sum(scores) / 6)
    assert records[1].header.bots == ["random", line_up, "bloc"]


@pytest.mark.parametrize("bot", ["Noisy", "GivesDict", "Exits"])
def test_eval_and_simulate_treat_a_bot_alike(bot, tmp_path, capfd):
    flags = "--players", 6, "--max-days", 3, "--games", 2, "--json"
    for command in (
        ("eval", f"tests.eval.bots:{bot}", "bloc"),
        ("simulate", "--out", tmp_path, "--bots", f"tests.eval.bots:{bot}"),
    ):
        status, printed = zombi(*command, *flags), capfd.readouterr().out
        if bot == "Exits":
            assert "SystemExit" in status
        else:
            assert not status and json.loads(printed)["games"] == 2


def test_listening_leaves_an_objects_own_luck_alone():
    class Coin:
        def __init__(self):
            self.rng = np.random.default_rng(0)

        def act(self, view):
            return view.legal_moves[self.rng.integers(len(view.legal_moves))]

    rules = Rules(players=6, max_days=1)
    plain, probed = (play_match(Coin(), "random", rules, 30, 0, listen=on) for on in (False, True))
    assert (plain.counts == probed.counts).all() and probed.listening["follows"]
