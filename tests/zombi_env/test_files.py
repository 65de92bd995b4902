import gzip
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from zombi_env import Game, Record, RecordError, View, ZombiError
from zombi_env.files import write_atomically


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    target = tmp_path / "game"
    write_atomically(target, b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space left"):
        write_atomically(target, b"new")
    assert (list(tmp_path.iterdir()), target.read_bytes()) == ([target], b"old")


@pytest.mark.parametrize("name", ["absent/game", "file/game", "folder", "."])
def test_an_error_names_the_file_that_was_asked_for(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    with pytest.raises(OSError) as caught:
        write_atomically(name, b"")
    assert caught.value.filename == name


def test_the_longest_name_can_be_written(tmp_path):
    write_atomically(tmp_path / ("x" * 255), b"data")
    assert (tmp_path / ("x" * 255)).read_bytes() == b"data"


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "game")
    write_atomically(tmp_path / "link", b"data")
    assert (tmp_path / "game").read_bytes() == b"data"


def test_threads_that_write_one_file_leave_one_whole_version(tmp_path):
    versions = [bytes([number]) * 10_000 for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_atomically, [tmp_path / "game"] * 40, versions))
    assert (tmp_path / "game").read_bytes() in versions


def test_a_key_given_twice_is_refused_in_a_view_and_a_record():
    game = Game(seed=0)
    with pytest.raises(ZombiError, match="'seat' is given twice"):
        View.model_validate_json('{"seat": 1, ' + game.view(0).model_dump_json()[1:])
    with pytest.raises(ZombiError, match="line 1: the key 'seed' is given twice"):
        Record.loads('{"seed": 1, ' + game.record().dumps()[1:])


def test_a_new_file_has_no_name_until_it_is_whole(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fsync", lambda _: seen.append((tmp_path / "new").exists()))
    write_atomically(tmp_path / "new", b"whole", new=True)
    assert seen == [False] and [path.name for path in tmp_path.iterdir()] == ["new"]


def test_a_file_that_a_reader_holds_on_windows_is_replaced_once_it_lets_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 2, Path.replace

    def reluctant(self, target):
        if refusals:
            raise refusals.pop()
        replace(self, target)

    monkeypatch.setattr(Path, "replace", reluctant)
    write_atomically(tmp_path / "policy", b"new")
    assert (tmp_path / "policy").read_bytes() == b"new"


def as_pandas_writes(lines):
    columns = {name for line in lines for name in line}
    rows = [
        dict.fromkeys(columns) | {k: float(v) if type(v) is int else v for k, v in line.items()}
        for line in lines
    ]
    return "\n".join(map(json.dumps, rows)).encode()


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda lines: gzip.compress(json.dumps(lines).encode()), "gzip"),
        (lambda lines: json.dumps(lines).encode(), "an array with"),
        (lambda lines: "".join(json.dumps(line, indent=2) for line in lines).encode(), "indented"),
        (as_pandas_writes, "pandas"),
    ],
)
def test_a_record_saved_another_way_is_told_why(tmp_path, save, cause):
    lines = list(map(json.loads, Game(seed=0).record().dumps().splitlines()))
    (tmp_path / "game").write_bytes(save(lines))
    with pytest.raises(RecordError, match=cause):
        Record.load(tmp_path / "game")


def test_a_view_in_a_code_page_is_told_so():
    saved = Game(seed=0, names=["Zoë"] * 9).view(0).model_dump_json().encode("cp1252")
    with pytest.raises(ValueError, match=r"not UTF-8.*Windows-1252"):
        View.model_validate_json(saved)
