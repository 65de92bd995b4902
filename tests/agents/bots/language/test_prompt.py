import itertools
import re

import pytest

from tests.referee.styles import some_game
from tests.zombi_env.engine.secrecy import secret_choices
from zombi_env import Game
from zombi_env.agents.bots.language.prompt import Prompter, phrases_in
from zombi_env.agents.bots.language.seat_file import SeatFile
from zombi_env.agents.bots.language.tokens import estimate_tokens

SPEECH = {"en": "Vote with me, or else. " * 12, "ru": "Голосуй со мной, а не то. " * 10}


def prompt(game, seat):
    prompter, view = Prompter("en"), game.view(seat)
    prompter.hear(game.events(seat))
    return prompter.prompt(view, prompter.question(view), 4000)


def test_a_secret_changes_no_other_seats_prompt():
    for twins in secret_choices():
        for seat in twins.strangers[:3]:
            assert prompt(twins.game, seat) == prompt(twins.twin, seat)
        if twins.secret == "gift":
            assert all(prompt(twins.game, s) != prompt(twins.twin, s) for s in twins.knowers)


@pytest.mark.parametrize("language", ["en", "ru"])
def test_prompts_fit_the_default_window_start_alike_and_reach_every_move(language):
    seat = SeatFile(base_url="http://127.0.0.1/v1", model="m", language=language)
    for seed, size in enumerate([16, 16, 9, 7, 6]):
        game, turns = some_game(seed, sizes=[size], days=[6])
        prompter, heard, starts = Prompter(language), 0, set()
        prompter.notes = SPEECH[language] * 2
        for _ in (turn for turn in turns if game.seat == 0):
            view, events = game.view(0), game.events(0, heard)
            prompter.hear([*events, {"type": "say", "seat": 1, "text": SPEECH[language]}])
            heard += len(events)
            first, least = prompter.question(view), prompter.least_tokens(view)
            moves = sorted(itertools.chain(*first.menu), key=view.legal_moves.index)
            assert moves == view.legal_moves and len(first.menu) <= 33
            for question in first, *(prompter.follow_up(view, m) for m in first.menu[-2:] if m[1:]):
                text = prompter.prompt(view, question, seat.prompt_budget(least), "no_json")
                assert estimate_tokens(text) <= 4096 - 512
                assert estimate_tokens(prompter.prompt(view, question, least, "no_json")) <= least
                rules, teams, *rest = text.split("\n\n")
                starts.add((rules, teams))
                untranslated = "[a-z]{3}" if language == "ru" else "None|[{}]"
                assert not re.search(untranslated, re.sub(r'"\w+"', "", "".join(rest)))
        assert len(starts) == 1


def test_the_newest_history_is_kept_and_its_start_seldom_moves():
    game, prompter, oldest = Game(seed=0), Prompter("en"), set()
    view = game.view(game.seat)
    for day in range(1, 401):
        prompter.hear([{"type": "dawn", "day": day}])
        days = re.findall(r"Day (\d+)\.", prompter.prompt(view, prompter.question(view), 1800))
        assert list(map(int, days)) == list(range(int(days[0]), day + 1))
        oldest.add(days[0])
    assert 1 < len(oldest) < 12


@pytest.mark.parametrize(
    ("text", "tokens"),  # as SmolLM2's tokenizer counts them
    [
        ("Seat 12 offered Seat 3 a truce to vote for Seat 10: declined.", 24),
        ("Vote (victim): 0>13, 1>2 x2, 11>13. Chosen: 13.", 34),
        ("Игрок 12 отдаёт патрон, получает Игрок 3.", 37),
        ("ВСЕ В ПОДВАЛ, ЖИВО!", 27),
        ("今晚大家都去地下室 🧟🧟", 23),
    ],
)
def test_the_estimate_is_above_a_real_count_but_not_far(text, tokens):
    assert tokens <= estimate_tokens(text) <= 2 * tokens


def test_both_languages_have_the_same_phrases():
    en, ru = phrases_in("en"), phrases_in("ru")
    assert [part for part in en if en[part].keys() != ru[part].keys()] == ["words"]
