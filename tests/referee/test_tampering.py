"""A changed record fails both checks: the referee's, and the engine's replay."""

import ast
import copy
import functools
from pathlib import Path

import pytest

from tests.referee import Foul, check
from tests.referee.audit import as_json, audit
from tests.referee.styles import some_game
from zombi_env import Record, RecordError
from zombi_env.records import events as known

# No rule decides what is said, so there is nothing to check words against.
FIELDS = {kind: fields for kind, fields in known.FIELDS.items() if kind != "say"}
OTHER = {
    "hall": "attic", "attic": "basement", "basement": "hall", "weapon": "ammo", "ammo": "weapon",
    "request": "truce", "truce": "request", "search": "victim", "victim": "search",
    "block": "victim", "hall_empty": "day_limit", "day_limit": "hall_empty",
}  # fmt: skip


@functools.cache
def honest(kind):
    """A whole game's record, and where it first has an event of this kind."""
    for seed in range(100):
        record = whole_game(seed)
        for index, event in enumerate(record.events):
            if event["type"] == kind:
                return record, index
    raise AssertionError(f"no game has a {kind}")


@functools.cache
def whole_game(seed):
    game, turns = some_game(seed, sizes=[7])
    audit(game, turns, view_every=1000)
    record = game.record()
    assert record.replay().result == game.result
    return record


def changed(value):
    """Another value that looks as if it could be right."""
    match value:
        case None | []:
            return 0 if value is None else [0]
        case bool():
            return not value
        case int() | float():
            return value - 1 if value > 1 else value + 1
        case str():
            return OTHER[value]
        case [first, *rest]:
            return [changed(first), *rest]
        case {"type": _}:
            return {"type": "accept"}
    name = next(iter(value))
    return value | {name: changed(value[name])}


def assert_refused(record, events):
    forged = Record(record.header, events)
    with pytest.raises(Foul):
        check(*as_json(forged))
    with pytest.raises(RecordError):
        forged.replay()


@pytest.mark.parametrize(
    ("kind", "field"), [(kind, field) for kind in FIELDS for field in ("day", *FIELDS[kind])]
)
def test_a_changed_field(kind, field):
    record, index = honest(kind)
    events = copy.deepcopy(record.events)
    events[index][field] = changed(events[index][field])
    assert_refused(record, events)


@pytest.mark.parametrize("kind", FIELDS)
def test_a_repeated_event(kind):
    record, index = honest(kind)
    assert_refused(record, record.events[: index + 1] + record.events[index:])


@pytest.mark.parametrize("kind", [kind for kind in FIELDS if kind != "end"])
def test_a_missing_event(kind):
    record, index = honest(kind)
    assert_refused(record, record.events[:index] + record.events[index + 1 :])


@pytest.mark.parametrize(
    "rooms", [["hall", "attic"], ["hall", "attic", "basement", "hall"], ["hall", "attic", "roof"]]
)
def test_a_wrong_list_of_legal_moves(rooms):
    record, index = honest("apply")
    header, events = as_json(record)
    events[index - 1]["legal"] = [{"type": "apply", "room": room} for room in rooms]
    with pytest.raises(Foul, match="wrong legal moves"):
        check(header, events)


def test_the_referee_imports_nothing_of_the_engine():
    for name in ("__init__", "bloc", "cards", "days", "table", "talk", "tape", "votes"):
        for node in ast.walk(ast.parse(Path(__file__).with_name(f"{name}.py").read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "zombi_env" not in ast.unparse(node)
