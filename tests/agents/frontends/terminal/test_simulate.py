import json

import pytest

from zombi_env import Game, Record, cli
from zombi_env.agents import load
from zombi_env.agents.frontends.terminal import simulate
from zombi_env.agents.interface.names import name_of
from zombi_env.agents.table.kept_games import keep_game
from zombi_env.files import write_atomically


class Sulky:
    def act(self, view):
        raise RuntimeError("not today")


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        cli.main(["simulate", *map(str, arguments)])
    return stop.value.code


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def test_each_team_is_played_by_its_bot_and_each_record_replays(tmp_path, capsys):
    out = tmp_path / "new" / "игры"
    flags = "--games", 3, "--teams", "4+3+3", "--talk", "NONE", "--json"
    assert not run("--bots", "Bloc, random", "--out", out, *flags)
    figures, bloc = json.loads(capsys.readouterr().out), load("bloc")
    records = [Record.load(path) for path in sorted(out.iterdir())]
    assert len({record.header.seed for record in records}) == figures["games"] == 3
    scores = [record.replay().result.scores for record in records]
    assert figures["scores"] == pytest.approx([sum(each) / 3 for each in zip(*scores, strict=True)])
    assert figures["bots"] == records[0].header.bots == ["Bloc", "random", "Bloc"]

    header, unlike_bloc = records[0].header, set()
    game = Game(seed=header.seed, rules=header.rules)
    for event in records[0].events:
        if event["type"] == "act":
            view = game.view(game.seat)
            if bloc.act(view).model_dump() != event["move"]:
                unlike_bloc.add(view.players[view.seat].team)
            game.play(event["move"])
    assert unlike_bloc == {1}


def test_a_seed_repeats_the_games_however_many_are_played_at_once(tmp_path, monkeypatch):
    flags = "--bots", "random", "--players", 6, "--games", 3, "--max-days", 2
    assert not run(*flags, "--out", tmp_path / "a")
    monkeypatch.setattr(simulate, "AT_ONCE", 2)
    assert not run(*flags, "--out", tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_records_are_never_overwritten(tmp_path):
    assert not run("--out", tmp_path)
    before = contents(tmp_path)
    assert "never overwritten" in run("--out", tmp_path, "--bots", "random", "--games", 2)
    (path,) = tmp_path.iterdir()
    with pytest.raises(FileExistsError):
        write_atomically(path, b"another record", new=True)
    assert contents(tmp_path) == before
    assert not run("--out", tmp_path, "--seed", 1)
    assert len(contents(tmp_path)) == 2
    assert contents(tmp_path).items() >= before.items()
    assert "need a folder" in run("--out", path)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--bots", "block"], "Did you mean 'bloc'"),
        (["--bots", "bloc,"], "name is missing"),
        (["--bots", "bloc,bloc,bloc", "--players", 8], "has 3 teams, and the table room for 2"),
        (["--players", 5], "players"),
        (["--bots", f"{__name__}:Sulky"], "not today"),
    ],
)
def test_bad_input_is_named_and_writes_no_record(tmp_path, flags, cause):
    assert cause in run("--out", tmp_path, *flags)
    assert not contents(tmp_path)
    assert not run("--out", tmp_path)  # the failed try does not bar another command
    assert list(contents(tmp_path)) == ["game-0-00001.jsonl"]


def test_a_name_that_the_locale_could_not_read_is_kept_as_it_was_typed(tmp_path):
    history = Game(players=6).core.histories[0]
    history.bots = [name_of("\udcc3\udca9")] * 6
    keep_game(tmp_path / "game.jsonl", history)
    assert Record.load(tmp_path / "game.jsonl").header.bots == ["é", "é"]
