import io
import random
import re

import pytest

from tests.zombi_env.render.test_text import views
from zombi_env import Move, Record, cli
from zombi_env.agents.frontends.terminal.menu import make_menu
from zombi_env.agents.table import arena
from zombi_env.story import tell


@pytest.fixture
def play(tmp_path, monkeypatch, capsys):
    """Run `zombi play` with typed text, or with a function that answers each prompt."""
    monkeypatch.setenv("COLUMNS", "1000")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)

    def run(player, *flags):
        monkeypatch.setattr("sys.stdin", io.StringIO(player if isinstance(player, str) else ""))
        if callable(player):
            monkeypatch.setattr("builtins.input", player)
        with pytest.raises(SystemExit) as stop:
            cli.main(["play", "--bots", "bloc", "--seed", "3", "--out", "game.jsonl", *flags])
        return stop.value.code, capsys.readouterr().out

    return run


def leaves(menu):
    assert 1 < len(menu) <= 20
    for entry in menu.values():
        yield from [entry] if isinstance(entry, Move) else leaves(entry)


def test_every_legal_move_is_reached_once_by_short_menus():
    choices = [view for view in views() if len(view.legal_moves) > 1]
    assert max(len(view.legal_moves) for view in choices) > 100
    for view in choices:
        assert sorted(map(str, leaves(make_menu(view)))) == sorted(map(str, view.legal_moves))


def test_a_whole_game_is_told_as_the_seat_knows_it(play):
    rng, sizes = random.Random(0), []

    def anything(prompt):
        sizes.append(int(re.search(r"1-(\d+)", prompt)[1]))
        return str(rng.randint(1, sizes[-1]))

    error, screen = play(anything, "--bots", "random", "--seat", "4", "--players", "7")
    record = Record.load("game.jsonl")
    assert not error
    assert f"scores {record.replay().result.rewards[4]:g}." in screen
    assert min(sizes) > 1

    def news(words):
        kinds = "searched|scouted|gave|Vote|Re-vote|broke|The card sent|ate|Evacuated"
        return [
            line.strip()
            for line in words.splitlines()
            if re.search(rf"^[^│]*\b({kinds}) ", line) and not re.match(r" *\d", line)
        ]

    assert news(screen) == news(tell(record, 4))
    assert news(screen) != news(tell(record))
    assert "top first" not in screen


def test_a_forced_move_is_not_asked(play, monkeypatch):
    def only_the_hall(*where, view_of=arena.view_of, **how):
        seen = view_of(*where, **how)
        return seen.model_copy(update={"legal_moves": seen.legal_moves[:1]})

    monkeypatch.setattr(arena, "view_of", only_the_hall)
    assert "Your choice" not in play("", "--max-days", "1")[1]
    assert Record.load("game.jsonl").replay().result


def own_moves():
    events = Record.load("game.jsonl").events
    return [e["move"] for e in events if e["type"] == "act" and e["seat"] == 0]


def test_bad_input_is_asked_again(play):
    bad = ["", "0", "4", "-1", "one", "²", "[/]", "9" * 5000]
    error, screen = play("\n".join([*bad, "b", "H", "look", "\ufeff 2.\r", ""]))
    assert not error
    assert screen.count("That is not a number from 1 to 3") == len(bad)
    assert "The basement deck has 22 cards" in screen
    assert own_moves() == [{"type": "apply", "room": "attic"}]


def test_an_offer_is_made_in_steps_and_a_step_can_be_taken_back(play):
    _, screen = play("1\n3\nb\n2\n3\n2\n")
    assert "Offer no deal" in screen
    events = Record.load("game.jsonl").events
    first = min(e["seat"] for e in events if e["type"] == "apply" and e["room"] == "attic")
    assert own_moves()[1] == {"type": "offer", "choice": first, "to": 2, "terms": "truce"}


@pytest.mark.parametrize("leaving", [EOFError, KeyboardInterrupt, "q"])
def test_leaving_keeps_the_game_so_far(play, leaving):
    answers = ["3", leaving]

    def answer(_):
        if isinstance(typed := answers.pop(0), str):
            return typed
        raise typed

    error, screen = play(answer)
    assert not error
    assert "You left the game" in screen
    assert own_moves() == [{"type": "apply", "room": "basement"}]
    assert Record.load("game.jsonl").replay().result is None


def test_no_file_is_overwritten(play, tmp_path):
    def take_the_name(_):
        (tmp_path / "game.jsonl").write_text("mine")
        return "q"

    assert "Saved to game-2.jsonl" in play(take_the_name)[1]
    assert "never overwritten" in play("")[0]
    assert (tmp_path / "game.jsonl").read_text() == "mine"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--seat", "9"], "from 0 to 8"),
        (["--level", "champoin"], "Did you mean 'champion'"),
        (["--out", "missing/game.jsonl"], "cannot write"),
    ],
)
def test_a_bad_flag_is_named_before_the_game_starts(play, tmp_path, flags, cause):
    error, screen = play("", *flags)
    assert cause in error
    assert not screen
    assert not list(tmp_path.iterdir())


def test_a_bot_that_fails_is_reported_and_the_game_is_saved(play):
    error, _ = play("1\n", "--bots", "tests.agents.frontends.terminal.test_simulate:Sulky")
    assert "not today" in error
    assert Record.load("game.jsonl").replay().result is None
