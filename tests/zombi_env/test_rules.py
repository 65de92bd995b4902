import inspect
from pathlib import Path
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from pydantic import ValidationError

from zombi_env import Game, Rules, RulesError
from zombi_env.commands.flags import with_rule_flags
from zombi_env.rules import DERIVED_DEFAULTS


def test_defaults():
    assert dict(Rules()) == {
        "players": 9,
        "teams": (3, 3, 3),
        "seating": "drawn",
        "attic_deck": "reshuffled",
        "ballots": "sealed",
        "talk": "public",
        "talk_rounds": 1,
        "binding": False,
        "victory": "plurality",
        "max_days": 90,
        "applications": "open",
        "revote": "all",
        "ledger": True,
    }


@pytest.mark.parametrize("teams", [[3, 4, 3], (3, 4, 3), "3+4+3", "3, 4, 3", np.array([3, 4, 3])])
def test_players_and_days_follow_from_the_teams(teams):
    rules = Rules(teams=teams)
    assert (rules.players, rules.teams, rules.max_days) == (10, (3, 4, 3), 100)


def test_options_are_read_as_people_type_them():
    typed = Rules(Players="8", TALK=" Whispers ", binding="TRUE", teams=None, max_days=np.int64(4))
    assert typed == Rules(players=8, talk="whispers", binding=True, max_days=4)


def test_rules_survive_json_and_cannot_be_changed():
    rules = Rules(teams=[3, 4], victory="majority")
    assert {Rules.model_validate_json(rules.model_dump_json())} == {rules}
    with pytest.raises(ValidationError, match="frozen"):
        rules.players = 99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 5}, "players: .* 6 .got 5"),
        ({"players": 17}, "players: .* 16 .got 17"),
        ({"players": 7.5}, "players: .*integer"),
        ({"players": True}, "players is not a switch, so it cannot be true"),
        ({"teams": [5, 4]}, "3 or 4 players each"),
        ({"teams": [4]}, "between 6 and 16"),
        ({"teams": []}, "between 6 and 16"),
        ({"teams": [4] * 5}, "between 6 and 16"),
        ({"teams": [3, 3], "players": 9}, r"add up to players \(9\)"),
        ({"talk": "loud"}, "talk: .*'none', 'public' or 'whispers'"),
        ({"talk_rounds": 4}, "talk_rounds: .* 3"),
        ({"max_days": 0}, "max_days: .* 1"),
        ({"max_days": 2**63}, "max_days"),
        ({"binding": "maybe"}, "binding"),
        ({"player": 8}, "Did you mean 'players'"),
        ({"players": 8, "PLAYERS": 9}, "given twice"),
        ({"threads": 2}, "unknown option 'threads'"),
        ({"autoreset": True}, "unknown option 'autoreset'"),
        ({"rules": Rules(), "players": 8}, "either a Rules object or options"),
        ({"rules": {"players": 8}}, "either a Rules object or options"),
        *(({"seed": seed}, "seed must be a whole number") for seed in (-1, 1.5, "1", True)),
        ({"names": ["Ada"]}, "names needs 9 entries, not 1"),
        ({"names": "abcdefghi"}, "names: .*list"),
        ({"names": ["x" * 41] * 9}, "at most 40 characters"),
        ({"names": ["two\nlines"] * 9}, "names: 0"),
        ({"names": ["\ud800"] * 9}, "names: 0"),
    ],
)
def test_an_impossible_option_is_named(options, message):
    with pytest.raises(RulesError, match=message):
        Game(**options)


def test_a_rules_object_that_skipped_its_checks_does_not_reach_the_engine():
    with pytest.raises(RulesError, match="players"):
        Game(rules=Rules().model_copy(update={"players": 100}))
    with pytest.raises(RulesError, match="add up to"):
        Game(rules=Rules().model_copy(update={"players": 6}))


def test_the_manuals_table_gives_each_fields_default_and_description():
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    section = page.split("## Options\n")[1].split("\n#")[0]
    rows = [line for line in section.splitlines() if line.startswith("| `")]
    expected = []
    for name, field in Rules.model_fields.items():
        default = "by `players`" if name in DERIVED_DEFAULTS else f"`{str(field.default).lower()}`"
        expected.append(f"| `{name}` | {default} | {field.description} |")
    assert rows == expected


@pytest.mark.parametrize("name", Rules.model_fields)
def test_each_option_has_a_flag_whose_help_names_its_choices(name):
    field = Rules.model_fields[name]
    flag = inspect.signature(with_rule_flags(lambda options: None)).parameters[name]
    text = get_args(flag.annotation)[1].help
    assert text.startswith(field.description) and "default" in text.lower()
    if get_origin(field.annotation) is Literal:
        assert all(f"`{choice}`" in text for choice in get_args(field.annotation))
