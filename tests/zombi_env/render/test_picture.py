import importlib
import sys

import numpy as np
import pytest

import zombi_env
from tests.zombi_env.render.test_text import BARE, NIGHT, views
from zombi_env import View
from zombi_env.picture import draw


@pytest.mark.parametrize("seat", [None, 2])
@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_rendering_needs_no_display_and_changes_with_play(monkeypatch, mode, seat):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    env = zombi_env.env(players=6, render_mode=mode, render_seat=seat)
    env.reset(seed=1)
    frames = []
    for _ in range(10):
        frames.append(env.render())
        env.step(env.view(env.agent_selection).legal_moves[-1])
    if mode == "rgb_array":
        assert all(frame.shape == (640, 960, 3) and frame.dtype == np.uint8 for frame in frames)
        assert frames[0].std() > 30
        frames = [frame.tobytes() for frame in frames]
    assert len(set(frames)) == len(frames)


def test_every_question_is_drawn_from_a_full_view_and_a_bare_one():
    asked = {view.question and view.question.type: view for view in views()}
    assert len(asked) == 12
    for view in asked.values():
        full, bare = draw(view), draw(View.model_validate(view.model_dump(include=BARE)))
        assert full.shape == bare.shape == (640, 960, 3)
        assert not np.array_equal(full, bare)


def test_any_number_of_zombies_stays_in_its_room():
    def house(hall):
        zombies = NIGHT["zombies"] | {"hall": hall}
        return draw(View.model_validate(NIGHT | {"zombies": zombies}))

    for count in (6, 40, 10**9):
        rows, columns = np.nonzero((house(count) != house(5)).any(2))
        assert 230 < rows.min() < rows.max() < 452
        assert 217 < columns.min() < columns.max() < 600  # clear of the two survivors


def test_a_name_that_the_font_lacks_becomes_the_seats_number():
    def named(name):
        players = [dict(player) for player in NIGHT["players"]]
        players[3]["name"] = name
        return draw(View.model_validate(NIGHT | {"players": players}))

    assert np.array_equal(named("Дина"), named(None))
    assert not np.array_equal(named("Dina"), named(None))


def test_without_pillow_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    for module in ("zombi_env.picture", "zombi_env.render.canvas"):
        monkeypatch.delitem(sys.modules, module)
    with pytest.raises(ModuleNotFoundError, match=r"render extra, run: .* pip install .pillow"):
        importlib.import_module("zombi_env.picture")
