import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.agents.bots.language.stand_in import first_move, prompt_in
from zombi_env import BotError, Game
from zombi_env.agents import load
from zombi_env.agents.bots.language.seat_file import SeatFile, read_seat
from zombi_env.agents.bots.language.tokens import estimate_tokens
from zombi_env.agents.interface.guard import OutageError

ROOT = Path(__file__).parents[4]


def test_a_file_of_version_1_opens_with_the_same_values():
    path = ROOT / "tests" / "fixtures" / "2472b39" / "seat.toml"
    seat, written = read_seat(str(path)), tomllib.loads(path.read_text())
    assert seat.model_dump(include=set(written)) == written
    assert seat.prompt_budget(least=3000) == 4096 - 300 - 48


def test_the_manual_describes_each_key_as_its_field_does():
    page = (ROOT / "docs" / "language-models.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| (.*?) \| (.*) \|$", page)

    def default(field):
        if field.is_required():
            return "required"
        return "unset" if field.default in (None, "") else f"`{json.dumps(field.default)}`"

    fields = SeatFile.model_fields.items()
    assert rows == [(name, default(field), field.description) for name, field in fields]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('model = "m"', "base_url: Field required"),
        ('base_url = "host"\nmodel = "m"', "must look like"),
        ("modle = 1", "Did you mean 'model'"),
    ],
)
def test_a_wrong_seat_file_is_explained(tmp_path, text, said):
    (tmp_path / "seat.toml").write_text(text)
    with pytest.raises(BotError, match=said):
        load(tmp_path / "seat.toml")


def test_the_digest_follows_what_decides_play_and_not_the_caps():
    def digest(**keys):
        return SeatFile(**{"base_url": "http://127.0.0.1:1/v1", "model": "m"} | keys).digest

    assert digest() == digest(max_requests=5, timeout=1, base_url="http://127.0.0.1:1/v1/")
    assert (
        len({digest(), digest(base_url="http://127.0.0.1:2/v1"), digest(context_window=9000)}) == 3
    )


@pytest.mark.parametrize(
    ("keys", "most"),
    [
        ("", 4096 - 512),
        ("max_tokens = 1500", 4096 - 1500),
        ("max_completion_tokens = 30000", 2048),
        ("context_window = 2048", 2048 - 256),
        ("context_window = 16000", 14_000),
    ],
)
def test_a_long_history_is_cut_to_leave_room_for_the_reply(server, keys, most):
    game, player = Game(seed=0, players=6), load(server.seat(keys))
    player.hear([{"type": "dawn", "day": day} for day in range(5000)])
    player.act(game.view(game.seat))
    assert most / 2 < estimate_tokens(prompt_in(server.seen[0][1])) < most


def test_a_window_too_small_for_a_turn_is_refused_with_a_size_that_works(server):
    with pytest.raises(OutageError, match="context_window = 900") as refusal:
        first_move(server.seat("context_window = 900"))
    assert not server.seen
    assert (
        first_move(server.seat(f"context_window = {str(refusal.value).split()[-1]}")).room
        == "basement"
    )


def test_an_own_prompt_longer_than_the_default_window_is_sent_whole(server):
    with pytest.warns(UserWarning, match="set context_window"):
        first_move(server.seat(f'prompt = "{"Be bold. " * 2200}"'))
    assert prompt_in(server.seen[0][1]).count("Be bold.") == 2200
