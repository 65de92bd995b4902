import sys

import pytest

from zombi_env import Game
from zombi_env.agents import Bot, load
from zombi_env.agents.bots.shipped import HELD_OUT, SCRIPTS
from zombi_env.errors import BotError

OWN_BOTS = """
class Plain:
    def act(self, view):
        return view.legal_moves[0]

class Seeded(Plain):
    def __init__(self, seed):
        self.seed = seed

class Broken:
    def __init__(self):
        raise RuntimeError("no weights")

class Idle:
    pass
"""


@pytest.fixture
def own_bots(tmp_path, monkeypatch):
    (tmp_path / "own_bots.py").write_text(OWN_BOTS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    yield
    sys.modules.pop("own_bots", None)


@pytest.fixture
def view():
    game = Game(seed=0)
    return game.view(game.seat)


@pytest.mark.parametrize("name", [*SCRIPTS, *HELD_OUT])
def test_each_name_loads_in_any_letter_case(name):
    bot = load(f" {name.upper()}\n")
    assert isinstance(bot, Bot)
    assert type(bot).__name__.lower() == name.replace("-", "")


def test_a_seed_repeats_a_bots_moves(view):
    bots = [load("random", seed) for seed in (1, 1, 2)]
    first, again, other = ([bot.act(view) for _ in range(20)] for bot in bots)
    assert first == again != other


def test_a_bot_is_given_back_as_it_is():
    bot = load("bloc")
    assert load(bot) is bot


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(BotError, match=r"unknown bot 'diplomt'\. Did you mean 'diplomat'"):
        load("diplomt")


@pytest.mark.parametrize("thing", [None, 7, ["bloc"], dict])
def test_what_is_no_bot_is_refused(thing):
    with pytest.raises(BotError, match="is not a bot"):
        load(thing)


def test_a_missing_policy_file_is_named(tmp_path):
    for path in (tmp_path / "lost.safetensors", str(tmp_path / "lost.safetensors")):
        with pytest.raises(BotError, match=r"lost\.safetensors"):
            load(path)


def test_a_class_is_found_in_the_working_folder(own_bots, view):
    assert load("own_bots:Plain", seed=5).act(view) == view.legal_moves[0]
    assert load("own_bots:Seeded", seed=5).seed == 5


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("own_bots:Broken", "RuntimeError: no weights"),
        ("own_bots:Idle", "no act"),
        ("own_bots:Absent", "has no attribute 'Absent'"),
        ("no_such_bots:Plain", "No module named"),
    ],
)
def test_a_class_that_will_not_do_is_explained(own_bots, spec, cause):
    with pytest.raises(BotError, match=f"{spec}.*{cause}"):
        load(spec)
