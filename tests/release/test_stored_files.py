"""What 2472b39 stored opens whole. The trainer's files and the seat file are tested beside them."""

import json
import shutil

import pytest
from fastapi.testclient import TestClient

from tests.release import FIXTURES
from zombi_env import Record, View, cli
from zombi_env.agents.frontends.service.app import create_app
from zombi_env.eval import Results

STORED = FIXTURES / "2472b39"


def without_playing(monkeypatch, line, out):
    monkeypatch.setattr("zombi_env.eval.runner.workers.Workers.give", None)
    with pytest.raises(SystemExit) as ending:
        cli.main([*line.split(), "--out", str(out)])
    assert not ending.value.code


def holds(new, old):
    """Whether new JSON data has all that the old has. Later releases count more conduct."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_record_with_words_and_house_rules():
    text = (STORED / "game.jsonl").read_text("utf-8")
    record = Record.loads(text)
    assert record.header.rules.applications == "sealed" and "Голосуй со мной" in text
    assert record.replay().record().dumps() == text


def test_a_view():
    text = (STORED / "view.json").read_text("utf-8")
    assert View.model_validate_json(text).model_dump_json(indent=1, exclude={"habits"}) == text


def test_a_tournaments_results_and_journal(tmp_path, monkeypatch):
    stored = Results.read(STORED / "results.json")
    kept = stored.model_dump(mode="json", exclude_unset=True)
    assert kept == json.loads((STORED / "results.json").read_bytes()) and stored.deviation
    shutil.copy(STORED / "journal.sqlite", tmp_path)
    for _ in "upgraded", "opened again":
        line = "tournament bloc diplomat novice --players 9 --deals 3 --no-adhoc"
        without_playing(monkeypatch, line, tmp_path)
        again = Results.read(tmp_path / "results.json")
        assert holds(again.model_dump(), stored.model_dump(exclude={"deviation", "notes"}))
        assert not stored.notes and "novice plays as novice-v2" in again.notes[0]
        ratings = [{d.bot: d.rating.value for d in each.deviation} for each in (again, stored)]
        assert ratings[0] == pytest.approx(ratings[1], abs=1e-4)


def test_the_suites_results_and_journal(tmp_path, monkeypatch):
    shutil.copy(STORED / "suite.sqlite", tmp_path)
    line = "suite bloc novice --group a=bloc --group a=novice --deals 1"
    without_playing(monkeypatch, line, tmp_path)
    (*cards, group), (*stored, stored_group) = (
        list(map(json.loads, (folder / "suite.jsonl").read_text("utf-8").splitlines()))
        for folder in (tmp_path, STORED)
    )
    assert holds(cards, stored) and "plays as novice-v2" in cards[1]["notes"][0]
    assert group["iqm"]["value"] == pytest.approx(stored_group["iqm"]["value"])


@pytest.mark.parametrize("offered", ["novice", "novice-v2"])
def test_the_pages_save(offered):
    client, save = TestClient(create_app([offered])), (STORED / "page-save.json").read_text()
    record = client.post("/v1/page/record", json=json.loads(save)).json()["text"]
    new, old = Record.loads(record), Record.load(STORED / "page-record.jsonl")
    frozen = [bot.replace("novice", "novice-v2") for bot in old.header.bots_by_seat()]
    assert (new.events, new.header.bots_by_seat()) == (old.events, frozen)
    assert new.header.model_dump(exclude={"bots", "seat_bots"}) == old.header.model_dump(
        exclude={"bots"}
    )
    turn = client.post("/v1/page/turn", json={"save": json.loads(save)}).json()
    assert turn["view"] and turn["events"]
