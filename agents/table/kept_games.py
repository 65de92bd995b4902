"""The game records that commands write."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

import filelock

from zombi_env.core.games import GameHistory
from zombi_env.errors import ZombiError
from zombi_env.files import write_atomically
from zombi_env.game import Record


def keep_game(path: Path, history: GameHistory, new: bool = True) -> Record:
    """Write a game's record, and any prompts beside it. With `new`, the name must be free."""
    record = Record.of(history)
    write_atomically(path, record.dumps().encode(), new)
    if prompts := [each for each in history.requests if "messages" in each]:
        lines = "".join(json.dumps(each) + "\n" for each in prompts)
        write_atomically(path.with_suffix(".prompts.jsonl"), lines.encode())
    return record


class RecordFolder:
    """The records of one seed in a folder. Only one command may ever write them.

    Until that command ends well, a note in the folder holds its `plan`. The same command may then
    start again, and its records replace those of its earlier try.
    """

    def __init__(self, folder: Path, seed: int) -> None:
        self._folder, self._seed, self._stale = folder, seed, set[Path]()

    def keep(self, number: int, history: GameHistory) -> Record:
        """Write the record of the command's game of this number."""
        path = self._folder / f"game-{self._seed}-{number:05}.jsonl"
        record = keep_game(path, history, path not in self._stale)
        self._stale -= {path, path.with_suffix(".prompts.jsonl")}
        return record

    @contextlib.contextmanager
    def claim(self, plan: object) -> Iterator["RecordFolder"]:
        """Lock the folder for this seed. Raises ZombiError if it has another command's records."""
        folder, wanted = self._folder, json.dumps(plan).encode()
        if folder.exists() and not folder.is_dir():
            raise ZombiError(f"records need a folder, and {folder} is a file")
        folder.mkdir(parents=True, exist_ok=True)
        note, lock = (folder / f".{kind}-{self._seed}" for kind in ("unfinished", "lock"))
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(filelock.FileLock(lock, blocking=False))
            except filelock.Timeout:
                raise ZombiError(f"another command is writing this seed into {folder}") from None
            if os.name == "posix":  # elsewhere, the library removes its file
                stack.callback(lock.unlink, missing_ok=True)
            self._stale = set(folder.glob(pattern := f"game-{self._seed}-*.jsonl"))
            if self._stale and not (note.exists() and note.read_bytes() == wanted):
                raise ZombiError(
                    f"{min(self._stale)} exists, and is never overwritten by another run: "
                    "use another folder or --seed"
                )
            write_atomically(note, wanted)
            try:
                yield self
            except BaseException:
                if not any(folder.glob(pattern)):
                    note.unlink()
                raise
            for path in (*self._stale, note):
                path.unlink()
