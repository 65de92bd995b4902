"""The released Python names and keywords, and the scores that a seed gave."""

import copy
import importlib
import json
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pydantic import ValidationError

import zombi_env
from tests.release import FIXTURES, OPTIONS, POLICY, has
from zombi_env import Batch, Game, Move, Record, Rules, View
from zombi_env.agents import load
from zombi_env.agents.bots.shipped import FROZEN
from zombi_env.agents.search import Search
from zombi_env.agents.seat import SeatEnv
from zombi_env.eval import Handicap, Match, Results, play_match
from zombi_env.picture import draw, draw_game
from zombi_env.story import tell
from zombi_env.text import describe, describe_game, describe_move

EXPORTS = {
    "zombi_env": "Batch BotError Game IllegalMoveError Move Record RecordError Result Rules "
    "RulesError View ZombiError action_names env named parallel_env",
    "zombi_env.agents": "Bot load",
    "zombi_env.eval": "Handicap Match Results play_match",
    "zombi_env.text": "describe describe_game describe_move",
    "zombi_env.story": "tell",
    "zombi_env.picture": "draw draw_game",
}
VIEW = {
    "": "version seat players zombies hand question scout forecast rules legal_moves",
    "talk": "claim whisper pledges deals truces",
    "history": "day horde used last_vote gave ammo_spent entered gift_to gift_from",
    "cards": "deck hands weapons_shown ammo_shown",
    "order": "first lap again voted",
}
TABLE = (
    "players teams sealed talk talk_rounds binding majority drawn_down knows day days_left first "
    "turn phase night room lap zombies deck searching used horde scout claim vote round places "
    "last_vote offer_from offer_choice offer_terms me weapons ammo forecast whisper drawn draft"
)
ROW = (
    "seat order team team_size alive room applied admitted entered cards weapons_shown ammo_shown "
    "ammo_spent again candidate voter blocked pledge committed pledges voted ballot extra votes "
    "last_ballot last_extra last_votes ledger teammate gift_to gift_from"
)


class Counter:
    """A user's bot with only `act`. It has no luck, and each handicap changes its moves."""

    def act(self, view):
        heard = sum(each is not None for each in view.talk.pledges) if view.talk else 0
        day = view.history.day if view.history else 0
        return view.legal_moves[(view.seat + heard + day) % len(view.legal_moves)]


@pytest.mark.parametrize("name", EXPORTS)
def test_exports(name):
    module = importlib.import_module(name)
    has([each for each in module.__all__ if hasattr(module, each)], EXPORTS[name])


def test_errors():
    for error in (zombi_env.BotError, zombi_env.IllegalMoveError, zombi_env.RecordError):
        assert issubclass(error, zombi_env.ZombiError)
    with pytest.raises(zombi_env.RulesError) as caught:
        Game(players=5)
    assert isinstance(caught.value, zombi_env.ZombiError) and isinstance(caught.value, ValueError)
    with pytest.raises(ValidationError):
        Rules(players=5)
    with pytest.raises(zombi_env.IllegalMoveError):
        Game(seed=0).play({"type": "accept"})
    with pytest.raises(zombi_env.ZombiError):
        load("no such bot")


def test_games_views_and_records(tmp_path):
    game, bot = Game(seed=0, names=list("ABCDEFG"), **OPTIONS), load("diplomat", seed=0)
    while (view := game.view(game.seat)).question.type != "apply":
        game.play(bot.act(view))
    assert View.model_validate_json(view.model_dump_json(indent=1)) == view
    fields = view.model_dump()
    for part, names in VIEW.items():
        has(fields[part] if part else fields, names)
    has(fields["players"][0], "name team alive room applied admitted")
    has(fields["ledger"][0], "claims_true claims_false pledges_kept pledges_broken broke_with")
    has(fields["ledger"][0], "team_deals_kept team_deals_broken other_deals_kept")
    has(fields["ledger"][0], "other_deals_broken")
    assert Game.from_view(view, seed=1).view(view.seat) == game.copy().view(view.seat) == view
    assert describe_move(view.legal_moves[1], view) and describe(view) and describe_game(game)
    assert draw(view).shape == draw_game(game).shape == (640, 960, 3)
    game.play(Move(type="apply", room="hall"))
    game.play({"type": "apply", "room": "attic"})
    while game.result is None:
        game.play(bot.act(game.view(game.seat)))
    assert isinstance(game.result, zombi_env.Result) and len(game.teams) == 2
    has(dir(game.result), "scores rewards evacuated reason days")

    game.record().save(tmp_path / "game.jsonl")
    record = Record.load(tmp_path / "game.jsonl")
    assert record.replay().result == game.result and record.header.teams and record.events
    assert tell(record) != tell(record, seat=0)
    header, *_, end = map(json.loads, (tmp_path / "game.jsonl").read_text("utf-8").splitlines())
    has(header, "format version env seed teams rules names")
    assert OPTIONS.items() <= header["rules"].items()
    has(end, "type day evacuated scores reason")


def test_released_files_open():
    assert Record.load(FIXTURES / "game.jsonl").replay()
    assert View.model_validate_json((FIXTURES / "view.json").read_bytes())
    assert isinstance(Results.read(FIXTURES / "results-v1.json"), Results)


def test_the_aec_environment():
    made = pettingzoo.make("aec", "zombi/zombipocalypse-v0", players=9)
    made.reset(seed=0)
    assert made.observe("player_0")["observation"].shape == (476,)
    assert made.state().shape == (539,)
    env = zombi_env.env(illegal="replace", render_mode="ansi", render_seat=0, **OPTIONS)
    env.reset(seed=0)
    assert env.rules == Rules(**OPTIONS) and env.result is None and env.render()
    env.step(1)  # there is no offer to accept
    assert sum(info.get("illegal_actions", 0) for info in env.infos.values()) == 1
    env, bot = pickle.loads(pickle.dumps(copy.deepcopy(env))), load("bloc")
    for agent in env.agent_iter():
        observation, _, terminated, _, _ = env.last()
        has(observation, "observation action_mask")
        env.step(None if terminated else bot.act(env.view(agent)))
    assert env.record().replay().result.scores == env.result.scores


def test_the_parallel_environment():
    assert pettingzoo.make("parallel", "zombi/zombipocalypse-v0", players=6).possible_agents
    env = zombi_env.parallel_env(illegal="raise", render_mode="rgb_array", render_seat=0, **OPTIONS)
    seen, infos = env.reset(seed=0)
    assert env.render().shape == (640, 960, 3) and env.view("player_0").seat == 0
    while env.agents:
        (agent,) = [each for each in env.agents if infos[each]["active"]]
        action = env.action_space(agent).sample(seen[agent]["action_mask"])
        seen, _, _, _, infos = env.step({agent: action})
    assert env.record().replay().result == env.result and env.rules.players == 7


def test_batch():
    batch = Batch(games=2, players=9, seed=0, threads=1)
    batch.step(batch.random_actions())
    has(dir(batch), "observations masks seats teams done rewards")
    assert batch.states().shape == (2, 539)
    seen = zombi_env.named(batch.observations)
    assert seen["table"]["day"].tolist() == [1, 1] and seen["seats"]["alive"].shape == (2, 9)
    has(seen["table"].dtype.names, TABLE)
    has(seen["table"]["draft"].dtype.names, "step choice to")
    has(seen["seats"].dtype.names, ROW)
    assert seen["bonds"].shape == (2, 9, 9)
    names = zombi_env.action_names(players=9)
    assert (len(names), names[0], names[15], names[41]) == (42, "pass", "seat+0", "spend_18")
    batch = Batch(seeds=[1, 2], autoreset=False, **OPTIONS)
    while not batch.done.all():
        batch.step(load("bloc").act_batch(batch.observations, batch.masks))
    assert batch.seats.tolist() == batch.teams.tolist() == [-1, -1]


@pytest.mark.parametrize("name", ["novice", "veteran", "Champion", "diplomat", "search"])
def test_a_bots_three_methods(name):
    bot, game, batch = load(name, seed=0), Game(seed=0), Batch(games=1, seed=0)
    view = game.view(game.seat)
    assert bot.act(view) in view.legal_moves and load(bot) is bot
    assert sum(bot.probabilities(view)) == pytest.approx(1, abs=1e-4)
    batch.step(bot.act_batch(batch.observations, batch.masks))


def test_search():
    game = Game(players=6, seed=0)
    game.play(Search(seed=0, rollouts=20).act(game.view(game.seat)))


def test_the_single_seat():
    keywords = {"opponents": ["bloc", "random"], "teammates": "random", "seat": 2}
    env = gymnasium.make("zombi/Seat-v0", illegal="replace", **keywords, **OPTIONS)
    assert isinstance(env.unwrapped, SeatEnv)
    _, info = env.reset(seed=0)
    assert np.array_equal(env.get_wrapper_attr("action_masks")(), info["action_mask"])
    has(env.step(1)[-1], "seat action_mask illegal_actions")
    env = SeatEnv(rules=Rules(players=6), render_mode="ansi")
    env.set_opponents([POLICY, Counter()])
    env.set_teammates("diplomat")
    _, info = env.reset(seed=0)
    assert env.view().seat == info["seat"] and env.render()
    assert gymnasium.make_vec("zombi_env:zombi/Seat-v0", 2).reset(seed=0)[0].shape == (2, 476)


def test_the_action_space_that_saved_models_name():
    # A Stable-Baselines3 .zip pickles its action space by this path.
    space = pickle.loads(b"czombi_env.spaces\nActions\n.")(42)
    assert isinstance(space, gymnasium.spaces.Discrete)
    assert space.sample(np.eye(42, dtype=np.int8)[7]) == 7


def test_a_matchs_figures():
    rules = Rules(players=9)
    plain = play_match("diplomat", "bloc", rules, deals=4, seed=0, listen=True)
    muted = play_match("diplomat", "bloc", rules, deals=4, seed=0, handicap=Handicap.MUTE)
    assert isinstance(plain, Match) and plain.scores.shape == (4, 3)
    has(dir(plain.estimate), "score low high fair games")
    has(dir(plain.above(muted)), "value low high")
    has(plain.listening, "pledge_follows ballot_follows follows moved_by_claim applies_after_claim")
    has(plain.listening, "applies_after_teammates_claim applies_after_opponents_claim")
    votes = ["pledge", "pledges_kept"]
    for side in ("within", "across"):
        votes += [f"deals_{fate}_{side}" for fate in ("accepted", "real", "broken")]
    claims, rooms = ("claim", "claims_true", "whispers_true"), ("", "hall_", "attic_", "basement_")
    rates = [f"games_with_{kind}_deal_across" for kind in ("real", "paid", "any_real")]
    rates += votes + [f"victim_{each}" for each in votes] + [r + c for r in rooms for c in claims]
    has(plain.conduct, " ".join(f"{each}_rate" for each in rates))


def sixths(bot, field, deals=8, **keywords):
    """Each game's score at 9 players as one digit, since it is 0, 1/3, 1/2 or 1."""
    scores = play_match(bot, field, Rules(players=9), deals=deals, seed=1, **keywords).scores
    return "".join(f"{6 * score:.6g}" for score in scores.flat)


SELF_PLAY = {
    "random": "060303222330600600600600",
    "bloc": "600060600060060006006600",
    "tactician": "600330222303330222222330",
    "diplomat": "600330222222033222303006",
    "liar": "600222060303222006222600",
    "trusting": "600006222222600222060006",
    "staller": "222222222222222222222222",
    "martyr": "600222222006033222222033",
    "hermit": "006006006600060060006060",
    "avenger": "600033006006060222060060",
    "merchant": "006006600006222600060060",
}
VERSIONED = {
    "novice-v1": "060006600330",
    "novice-v2": "600330222600",
    "novice-v3": "060060006006",
    "veteran-v1": "600222222006",
    "veteran-v2": "006006222600",
    "veteran-v3": "006303600006",
    "champion-v1": "222222222303",
    "champion-v2": "006222033222",
    "champion-v3": "600222222060",
    "cheat-v1": "222600600222",
    "maverick-v1": "600222600006",
    "stalwart-v1": "222222006222",
}
CONDITIONS = {
    "plain": {},
    "adhoc": {"adhoc": True},
    "mute": {"handicap": Handicap.MUTE},
    "deaf": {"handicap": Handicap.DEAF},
    "no deals": {"handicap": Handicap.NO_DEALS},
    "bare": {"handicap": Handicap.BARE},
    "mute and deaf": {"handicap": Handicap.MUTE | Handicap.DEAF},
    "mute field": {"field_handicap": Handicap.MUTE},
}
# A script against liar, then the policy file and a user's bot against random.
SCORES = {
    "plain": ("620000000300000002323600", "233306006202063020202030", "260600002620"),
    "adhoc": ("600322060303022600223630", "620263026033006200262263", "323600666030"),
    "mute": ("600320060303220602222330", "060002300603000002300003", "033000660000"),
    "deaf": ("000000300606630002022630", "220630030223066000206600", "623660330066"),
    "no deals": ("603300002303030602223600", "026620330323000230066302", "630633002200"),
    "bare": ("000060230303320602022630", "222200030602200300002323", "020202220060"),
    "mute and deaf": ("600360060303020622222330", "262630206000062000000002", "000203202003"),
    "mute field": ("600330220303330222223630", "002333030003000060632032", "333636632636"),
}


@pytest.mark.parametrize("name", SELF_PLAY)
def test_a_scripts_seeded_scores(name):
    assert sixths(name, name) == SELF_PLAY[name]


@pytest.mark.parametrize("name", FROZEN)
def test_a_name_with_a_version_keeps_its_play(name):
    assert sixths(name, name, deals=4) == VERSIONED[name]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_seeded_scores_under_each_condition(condition):
    matches = ("diplomat", "liar"), (POLICY, "random"), (Counter(), "random", 4)
    assert tuple(sixths(*each, **CONDITIONS[condition]) for each in matches) == SCORES[condition]
