import json

import numpy as np
import pytest

from tests.train.league.test_run import zombi
from tests.train.runs import FLAGS, SMALL
from zombi_env import BotError, Game, Rules
from zombi_env.agents import load
from zombi_env.eval import play_match
from zombi_env.train.league.checkpoint import CHECKPOINT, Checkpoint

HERE = "tests.train.league.own_nets"
LEAGUE = [
    "--set=league.opponents={self=1,snapshot=1,exploiter=1}",
    "--set=league.exploiter_updates=1",
]


def test_it_trains_in_the_league_resumes_plays_and_is_exploited(tmp_path, capsys):
    flags = *FLAGS, *LEAGUE, "--set=tables.players=[6,9]", "--network", f"{HERE}:Pointer"
    assert not zombi("train", *flags, "--set=samples=6000", "--out", tmp_path)
    before = Checkpoint.load(tmp_path / CHECKPOINT).parts
    assert {"snapshot.0", "exploiter.0"} <= before.keys()
    resume = "train", "--resume", "--set=samples=12000", "--out", tmp_path
    assert "needs --network" in zombi(*resume)
    assert not zombi(*resume, "--network", "tests.train.league.own_nets:Pointer")
    after = Checkpoint.load(tmp_path / CHECKPOINT).parts["network"]
    assert not np.array_equal(after["own.seat.weight"], before["network"]["own.seat.weight"])

    policy = tmp_path / "policy.safetensors"
    assert b"own_nets" not in policy.read_bytes()
    with pytest.raises(BotError, match="name its class, as module:Class@"):
        load(policy)
    with pytest.raises(BotError, match="do not fit the class"):
        load(f"{HERE}:Sized@{policy}")
    game, bot = Game(players=13, seed=0), load(f"{HERE}:Pointer@{policy}")
    assert sum(bot.probabilities(game.view(game.seat))) == pytest.approx(1)

    capsys.readouterr()
    small = [f"--set={name}={value}" for name, value in SMALL.items()]
    assert not zombi(
        "exploit", f"{HERE}:Pointer@{policy}", *small, "--minutes=0.001", "--deals=3", "--json"
    )
    assert json.loads(capsys.readouterr().out)["start"].endswith(f"Pointer@{policy}")


def test_one_that_takes_players_fits_one_table(tmp_path):
    flags = "train", *FLAGS, "--set=samples=1", "--network", f"{HERE}:Sized", "--out", tmp_path
    assert "one table size" in zombi(*flags, "--set=tables.players=[6,9]")
    assert not zombi(*flags, "--players", 7)
    with pytest.raises(BotError, match="for 7 players, and cannot play with 9"):
        play_match(f"{HERE}:Sized@{tmp_path / 'policy.safetensors'}", "bloc", Rules(), 1, 0)


@pytest.mark.parametrize(
    ("network", "said"),
    [
        (f"{HERE}:Narrow", "Narrow gave torch.float32 of shape ("),
        (f"{HERE}:Missing", "no attribute 'Missing'"),
        ("collections:Counter", "a torch.nn.Module is wanted"),
    ],
)
def test_a_wrong_one_gets_a_line_and_leaves_no_folder(tmp_path, network, said):
    assert said in zombi("train", *FLAGS, "--network", network, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()
