import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from tests.playthroughs import GAMES, playthrough
from zombi_env.move import MoveType
from zombi_env.records.events import FIELDS

HERE = Path(__file__).parent


def lines(folder, name):
    return (folder / f"{name}.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("name", GAMES)
def test_the_game_goes_as_recorded(name):
    """If the change is meant, see "Playthroughs" in docs/rules.md."""
    assert playthrough(**GAMES[name]).splitlines() == lines(HERE, name)


def test_the_games_are_the_same_without_the_compiler(tmp_path):
    command = [sys.executable, "-m", "tests.playthroughs", tmp_path]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run(command, cwd=HERE.parents[1], env=environment, check=True)
    for name in GAMES:
        assert lines(tmp_path, name) == lines(HERE, name)


def test_they_show_every_kind_of_move_and_event():
    text = "\n".join(line for name in GAMES for line in lines(HERE, name))
    assert set(re.findall(r"^seat \d+: (\w+)", text, re.M)) == set(get_args(MoveType))
    assert set(re.findall(r"^  > (\w+)", text, re.M)) == set(FIELDS) - {"act", "say"}
