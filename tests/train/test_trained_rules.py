"""A policy file stores the rules of its training, and says when it plays under others."""

from pathlib import Path

import numpy as np
import pytest

from tests.train.league.test_run import zombi
from tests.train.runs import small
from zombi_env import BotError, Rules
from zombi_env.agents import load
from zombi_env.agents.bots.neural.policy_file import read_policy, write_policy
from zombi_env.agents.seat import SeatEnv
from zombi_env.eval import play_match
from zombi_env.train.league.matchmaking import League
from zombi_env.train.league.run import POLICY, run_training

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUIET = Rules(players=6, talk="none")


@pytest.mark.parametrize("module", ["", "tests.train.league.own_nets:Pointer"])
def test_one_trained_at_6_without_talk_says_so_at_9(tmp_path, capsys, module):
    rules = {"players": 6, "talk": "none"}
    run_training(tmp_path, small(samples=1, reports=0, rules=rules, network__module=module))
    said = ["trained with players=6, not 9", "trained with talk=none, not public"]
    for path in tmp_path / POLICY, *(tmp_path / "snapshots").iterdir():
        bot = f"{module}@{path}" if module else path
        assert load(bot).seeded(1).unfamiliar(Rules()) == said
        assert load(bot).unfamiliar(QUIET) == []
    with pytest.warns(UserWarning, match="; ".join(said)):
        play_match(bot, "random", Rules(), 1, 0)
    with pytest.warns(UserWarning, match=f"^The policy: {said[0]}"):
        SeatEnv(opponents=load(bot))
    with pytest.warns(UserWarning, match=said[0]):
        League(small(league__opponents={str(bot): 1}), np.random.default_rng(0))
    assert not zombi("eval", bot, "random", "--deals=1", "--workers=1")
    assert said[0] in " ".join("".join(capsys.readouterr()).split())


def test_every_table_size_and_variant_of_a_run_is_familiar(tmp_path):
    tables = {"tables__players": [10, 6], "tables__variants": 0.5}
    run_training(tmp_path, small(samples=1, reports=0, **tables))
    unfamiliar = load(tmp_path / POLICY).unfamiliar
    assert unfamiliar(Rules(players=10, talk="whispers", ledger=False, binding=True)) == []
    assert unfamiliar(Rules(players=8)) == ["trained with players=6 or 10, not 8"]
    assert unfamiliar(Rules(teams="3+3+4", max_days=3)) == [
        "trained with teams=3+3 or 4+3+3, not 3+3+4",
        "trained with max_days=60 or 100, not 3",
    ]


def test_the_sb3_recipe_stores_its_rules(tmp_path, monkeypatch):
    monkeypatch.setattr("zombi_env.train.sb3.recipe.GAMES", 8)
    flags = "--algo=sb3", "--minutes=1e-9", "--players=6", "--talk=none"
    assert not zombi("train", *flags, "--out", tmp_path)
    said = load(tmp_path / POLICY).unfamiliar(Rules(players=6))
    assert said == ["trained with talk=none, not public"]


def test_files_with_no_rules_released_rules_or_damaged_ones(tmp_path):
    old = FIXTURES / "seats-policy-v1.safetensors"
    assert load(old).unfamiliar(QUIET) == []
    path, weights = tmp_path / POLICY, read_policy(old)[1]
    write_policy(path, "seats", weights, rules=QUIET.model_dump_json())
    assert load(path).unfamiliar(Rules(players=6)) == ["trained with talk=none, not public"]
    for damaged in "[", "[]", '{"players": 6}':
        write_policy(path, "seats", weights, trained_rules=damaged)
        with pytest.raises(BotError, match="cannot read the rules of policy"):
            load(path)
