import codecs
import json
from pathlib import Path

import pytest

from zombi_env import Game, Record, RecordError
from zombi_env.records.file import MAX_BYTES
from zombi_env.story import tell

FIXTURE = Path(__file__).parents[2] / "fixtures" / "game.jsonl"
TEXT = FIXTURE.read_text("utf-8")
SCORES = (0.0, 1.0)
NAMES = ["Аня", "李雷", "Zoë", "🧟", 'a "b"\u2028c', "=1+1"]


def edited(number, **fields):
    """The fixture with these fields set in one line, counted from 1."""
    lines = [json.loads(line) for line in TEXT.splitlines()]
    lines[number - 1] |= fields
    return "\n".join(map(json.dumps, lines))


def test_the_fixture_opens_replays_and_is_written_back_the_same():
    record = Record.load(FIXTURE)
    game = record.replay()
    assert (game.result.scores, game.result.reason) == (SCORES, "day_limit")
    assert game.view(0).players[0].name == "Аня"
    assert game.record().dumps() == record.dumps() == TEXT


def test_an_unfinished_game_is_saved_and_goes_on(tmp_path):
    game = Game(players=6, seed=3, names=NAMES)
    for _ in range(20):
        game.play(game.view(game.seat).legal_moves[-1])
    game.record().save(tmp_path / "игра.jsonl")
    resumed = Record.load(tmp_path / "игра.jsonl").replay()
    assert resumed.view(resumed.seat) == game.view(game.seat)
    assert [player.name for player in resumed.view(0).players] == NAMES


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        ("\n" + TEXT.replace("\n", " \n\t\n")).encode(),
        TEXT.rstrip().encode(),
        TEXT.replace('"sealed"', '"Sealed"').replace('"victory"', '"VICTORY"').encode(),
    ],
    ids=["BOM", "UTF-16", "UTF-16 BE", "CRLF", "CR", "blank lines", "no last newline", "case"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "game").write_bytes(data)
    assert Record.load(tmp_path / "game") == Record.loads(TEXT)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_text_may_have_a_mark_and_any_newline(newline):
    assert Record.loads("\ufeff" + TEXT.replace("\n", newline)) == Record.loads(TEXT)


@pytest.mark.parametrize("line", [1, 3])
@pytest.mark.parametrize("note", [{"note": "mine"}, {"move": 5}, {"ballots": [1]}, {"to": 99}])
def test_other_peoples_fields_are_kept_and_ignored(tmp_path, line, note):
    record = Record.loads(edited(line, **note))
    assert record.replay().result.scores == SCORES
    record.save(tmp_path / "game")
    saved = json.loads((tmp_path / "game").read_text("utf-8").splitlines()[line - 1])
    assert saved.items() >= note.items()


DEEP = json.loads("[" * 400 + "]" * 400)
DAMAGED = {
    "is empty": " \n",
    "line 1 is not JSON": "hello",
    "line 1 is not JSON: maximum recursion": "[" * 100_000,
    "line 2 is not a JSON object": TEXT.replace("\n", "\n[]\n", 1),
    r"line \d+ is not JSON": TEXT[:-20],
    "not a game record": TEXT.split("\n", 1)[1],
    "version 2, and this release reads up to version 1": edited(1, version=2, rules="new"),
    "no valid version": edited(1, version="1"),
    "env: .*zombipocalypse-v1": edited(1, env="zombipocalypse-v1"),
    "line 1: seed": edited(1, seed=-1),
    "line 1: rules.players": edited(1, rules={"players": 99}),
    "seat each player once": edited(1, teams=[[0, 1, 2], [2, 3, 4]]),
    "names needs 6": edited(1, names=["Ada"]),
    "line 3: .*'sunrise'": edited(3, type="sunrise"),
    "line 3: dawn.day": edited(3, day=0),
    "line 3: dawn.first": edited(3, first=True),
    "line 3: no seat 6 among 6": edited(3, first=6),
    "line 4: no seat 9": edited(4, move={"type": "vote", "choice": 9}),
    "line 4: .*needs choice": edited(4, move={"type": "vote"}),
    "line 1: .*recursion limit": edited(1, note=DEEP),
    "line 3: .*JSON": edited(3, note="\ud800"),
    "line 3: .*recursion limit": edited(3, note=DEEP),
    "scores needs 2": edited(0, scores=[1]),
    "end.scores": edited(0, scores=[float("nan"), 1]),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage_is_named_with_its_file_and_line(tmp_path, message):
    (tmp_path / "bad.jsonl").write_text(DAMAGED[message], "utf-8")
    with pytest.raises(RecordError, match=f"bad.jsonl: .*{message}"):
        Record.load(tmp_path / "bad.jsonl")


AT_ODDS = {
    "seed 0 gives teams": edited(1, seed=0),
    r"event 3 \(act, day 1\): 'shoot' is illegal": edited(4, move={"type": "shoot"}),
    "the engine has 'day_limit'": edited(0, reason="hall_empty"),
    "cut short: .* 'end'": TEXT.rstrip().rsplit("\n", 1)[0],
    "the game is over": TEXT + TEXT.splitlines()[3],
}


@pytest.mark.parametrize("message", AT_ODDS)
def test_replay_says_where_the_engine_disagrees(message):
    record = Record.loads(AT_ODDS[message])
    with pytest.raises(RecordError, match=message):
        record.replay()


def test_a_file_that_cannot_be_read(tmp_path):
    (tmp_path / "cp1251").write_bytes("Аня".encode("cp1251"))
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    causes = {"cp1251": "Save it as UTF-8", "huge": "limit", "absent": "cannot read"}
    for name, message in (causes | {"": "cannot read", "a\0b": "cannot read"}).items():
        with pytest.raises(RecordError, match=message):
            Record.load(tmp_path / name)


SPACES = [chr(code) for code in range(0x3001) if chr(code).isspace()]


def game_with_words(words):
    game = Game(players=6, seed=7)
    while game.view(game.seat).question.type != "talk":
        game.play(game.view(game.seat).legal_moves[-1])
    game.play({"type": "pass"}, say=words)
    return game


@pytest.mark.parametrize("escaped", [True, False])
def test_any_white_space_in_another_programs_words_is_kept(tmp_path, escaped):
    text, path = game_with_words("WORDS").record().dumps(), tmp_path / "game.jsonl"
    for words in [*(f"Vote{s}with{s}{s}me" for s in SPACES), " Vote with me\r\n", "\t"]:
        path.write_bytes(text.replace('"WORDS"', json.dumps(words, ensure_ascii=escaped)).encode())
        record = Record.load(path)
        assert [event["text"] for event in record.events if event["type"] == "say"] == [words]
        record.replay().record().save(path)
        assert Record.load(path) == record
        assert ('said: "Vote with me"' if words.strip() else 'said: ""') in tell(record)


def test_words_that_are_played_become_one_line_and_replay():
    record = Record.loads(game_with_words(f"Vote{''.join(SPACES)}with me\n").record().dumps())
    assert record.replay().record() == record
    assert 'said: "Vote with me"' in tell(record)


def test_replay_refuses_words_where_nobody_may_speak():
    lines = TEXT.splitlines()
    say = {"type": "say", "day": 1, "seat": 0, "text": " ", "whisper": False}
    with pytest.raises(RecordError, match="words go with a claim"):
        Record.loads("\n".join([*lines[:4], json.dumps(say), *lines[4:]])).replay()
