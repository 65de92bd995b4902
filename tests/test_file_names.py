"""A file's name is only ever text in what a command prints, so it cannot steer a terminal."""

import shutil
from pathlib import Path

import pytest

from tests.train.runs import FLAGS
from zombi_env import cli

NAME, SPELLED = "a\x1b[31m\n\x07\x9b\u202eb", r"a\x1b[31m\n\x07\x9b\u202eb"
NOVICE = Path(__file__).parents[1] / "agents/policies/novice-v2.safetensors"


@pytest.fixture
def zombi(tmp_path, monkeypatch, capsys):
    """Run a command with NAME in its arguments, check what it prints, and return its status."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        with pytest.raises(SystemExit) as stop:
            cli.main([word.replace("NAME", NAME) for word in [*line.split(), *more]])
        printed = "".join([*capsys.readouterr(), str(stop.value.code)])
        assert SPELLED in printed and printed.replace("\n", "").isprintable()
        return stop.value.code

    return run


@pytest.mark.parametrize(
    "line",
    [
        "replay NAME",
        "replay NAME.jsonl",
        "simulate --bots NAME.safetensors --out games",
        "eval NAME.toml bloc",
        "train --config NAME.toml --out run",
        "train --out NAME --resume",
        "convert NAME policy.safetensors",
    ],
)
def test_in_an_error(zombi, line):
    Path(NAME).write_text("not what it should be")
    assert zombi(line).startswith("error: ")


def test_in_what_a_finished_command_says(zombi):
    shutil.copy(NOVICE, f"{NAME}.safetensors")
    assert not zombi("simulate --bots NAME.safetensors --max-days 1 --out NAME-games")
    assert not zombi("train --out NAME --set samples=1", *FLAGS)
