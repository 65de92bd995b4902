import json

import pytest

from zombi_env.agents.bots.language.answer import read_answer

DRAFT, FINAL = '{"move": 0, "say": "a secret"}', '{"move": 2}'
REASONING = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<reflection>", "</reflection>"),
    ("<scratchpad>", "</scratchpad>"),
    ('<think type="deep">', "</think>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel>thought", "<channel|>"),
    ('<details type="reasoning" done="true">', "</details>"),
    ("<unused94>thought", "<unused95>"),
    ("Thinking...\n", "...done thinking."),
    ("analysisWe could send", "assistantfinal"),
]


@pytest.mark.parametrize(
    "reply",
    [
        FINAL,
        'Sure!\n```json\n{"move": "2", "say": "a } b"}\n```\nGood luck, all.',
        '{"notes": null, "move": [2]}',
        f"My answer is {FINAL}.",
        f"Here it is: {FINAL} Move 2 keeps me safe.",
        f"<answer>{FINAL}</answer>",
        f"At first I liked {DRAFT}, but now:\n{FINAL}",
        '{"move": 2, "notes": "Seat 3 wrote </think> and <think>."}',
        '{"move": 2, "rejected": {"move": 0}}',
        f"**Final answer:** {FINAL}",
        f"I choose the basement. {FINAL}",
        f"{FINAL} - the basement is safest.",
        f"{FINAL}\n{FINAL}",
        f"```thinking\n{DRAFT}\n```\n```json\n{FINAL}\n```",
        f"```json\n{FINAL}\n```\n- **move**: 2 is the safest choice",
        f"```json\n{FINAL}\n```\nMove: 2 (Ask for the basement)",
        f"```json\n{FINAL}\n```\nMy team is {{2, 3, 5}}",
        f"```json\n{FINAL}\n```\nMove 1 would be risky.",
        pytest.param(f"<think>{DRAFT * 9000}</think>{FINAL}", id="long reasoning"),
    ],
)
def test_an_answer_is_read_as_models_write_it(reply):
    assert read_answer(reply, 3).number == 2


@pytest.mark.parametrize("number", ["3", "-1", "true", "1.5", '"hall"'])
def test_a_move_must_be_on_the_menu(number):
    assert read_answer(f'{{"move": {number}}}', 3) == "no_number"


@pytest.mark.parametrize(("opens", "closes"), REASONING)
def test_reasoning_is_neither_played_nor_spoken(opens, closes):
    assert read_answer(f"{opens}\n{DRAFT}\n{closes}{FINAL}", 3) == (2, "", None)
    assert read_answer(f"{DRAFT}\n{closes}{FINAL}", 3) == (2, "", None)
    assert read_answer(json.dumps({"move": 2, "say": f"{opens} a lie {closes}"}), 3).say == ""
    for unfinished in f"{opens}\n{DRAFT}", f"{opens}\n{DRAFT}\n{closes}", f"{DRAFT}\n{closes}":
        assert read_answer(unfinished, 3) == "no_json"


@pytest.mark.parametrize(
    "reply",
    [
        f'{DRAFT}\nNo, better:\n{{"move": 1,}}',
        f"{DRAFT}\nNo, better: {{'move': 1",
        f"{DRAFT}\nOn second thoughts, move 1.",
        f"{DRAFT}\nFinal answer: the attic",
        f"I could send {DRAFT}. That would be foolish.",
        f"{DRAFT} would lose the game.",
        f"I will not play {DRAFT}.",
        f"For example: {DRAFT}",
        f"For example:\n{DRAFT}",
        f"Send JSON, e.g. {DRAFT}",
        f'Seat 3 said: "{DRAFT}"',
        f"Rejected move: {DRAFT}",
        f"```thinking\n{DRAFT}\n```",
        f"```thinking\n```json\n{FINAL}\n```\n{DRAFT}\n```",
        f"{FINAL}\nRejected alternative: {DRAFT}",
        f"```json\n{FINAL}\n```\nAlternatively, you could play:\n```json\n{DRAFT}\n```",
        f'{DRAFT}\n{{"move": 0, "say": "other words"}}',
        f"{DRAFT}\nActually, move 1 would be better.",
        f"{DRAFT}\nMove: 1",
        f'{{"move": 1, "rejected": {DRAFT}',
        f"<think><reflection>Hm.</reflection>\n{DRAFT}",
        '{"move": 1, "say": "cut o',
        '{"move": 1, "move": 2}',
        pytest.param(f"<think>{'Hm. ' * 50_000}\n{DRAFT}", id="long reasoning"),
        pytest.param('{"a":' * 9000, id="deep nesting"),
    ],
)
def test_a_move_that_is_not_the_last_word_is_not_played(reply):
    assert read_answer(reply, 3) == "no_json"


def test_a_reply_that_was_cut_off_may_be_a_draft():
    assert read_answer(DRAFT, 3, cut_off=True) == "cut_off"
