import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from zombi_env import Game, Record, View, ZombiError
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
