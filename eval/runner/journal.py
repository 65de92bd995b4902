"""The blocks played so far, in SQLite, whose commits survive a kill."""

import contextlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from zombi_env.agents.interface.player import USAGE
from zombi_env.errors import ZombiError
from zombi_env.eval.match import ARRAYS, Match
from zombi_env.eval.measures.conduct import COLUMNS
from zombi_env.eval.runner.pairing import Pairing
from zombi_env.files import check_version
from zombi_env.rules import Rules

VERSION = 1
_TABLES = """
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS plan (version INTEGER, settings TEXT);
CREATE TABLE IF NOT EXISTS blocks (
    pairing TEXT, block INTEGER, arrays BLOB, details TEXT, PRIMARY KEY (pairing, block)
);
COMMIT;
"""


def _key(pairing: Pairing) -> str:
    key = [pairing.bot.name, pairing.field.name, pairing.rules.teams, pairing.condition]
    return json.dumps(key + [pairing.label] * bool(pairing.label))


def settings_in(path: Path) -> dict[str, Any]:
    """What a journal was begun with. Opening it as a Journal names any fault."""
    with contextlib.suppress(sqlite3.Error, TypeError, ValueError):
        if path.is_file():
            with contextlib.closing(sqlite3.connect(path, timeout=1)) as journal:
                return dict(json.loads(journal.execute("SELECT settings FROM plan").fetchone()[0]))
    return {}


class Journal:
    """With no path, it is kept in memory. A file serves one set of settings, and one process."""

    def __init__(self, path: Path | None = None, settings: dict[str, Any] | None = None) -> None:
        self._path = path
        with self._explained():
            self._db = sqlite3.connect(path or ":memory:", timeout=1, isolation_level=None)
            try:
                self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._db.executescript(_TABLES)
                self._agree(json.dumps(settings or {}))
            except Exception:
                self.close()
                raise

    def put(self, pairing: Pairing, block: int, match: Match) -> None:
        arrays = safetensors.numpy.save({name: getattr(match, name) for name in ARRAYS})
        row = _key(pairing), block, zlib.compress(arrays, 1), json.dumps(match.details)
        with self._explained():
            self._db.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?)", row)

    def get(self, pairing: Pairing, block: int) -> Match | None:
        query = "SELECT arrays, details FROM blocks WHERE pairing = ? AND block = ?"
        with self._explained():
            if (row := self._db.execute(query, (_key(pairing), block)).fetchone()) is None:
                return None
            arrays: dict[str, Any] = safetensors.numpy.load(zlib.decompress(row[0]))
            # Blocks of the first release lack these, and conduct's later columns.
            shape, lacking = arrays["scores"].shape, len(COLUMNS) - arrays["counts"].shape[2]
            arrays["counts"] = np.pad(arrays["counts"], [(0, 0), (0, 0), (0, lacking)])
            arrays.setdefault("table", np.full((*shape, shape[1]), np.nan))
            arrays.setdefault("usage", np.zeros((*shape, 2, len(USAGE)), np.int64))
            details = {int(code): text for code, text in json.loads(row[1]).items()}
            return Match(**arrays, details=details)

    def close(self) -> None:
        self._db.close()

    def _agree(self, settings: str) -> None:
        if (row := self._db.execute("SELECT version, settings FROM plan").fetchone()) is None:
            self._db.execute("INSERT INTO plan VALUES (?, ?)", (VERSION, settings))
            return
        check_version("tournament journal", row[0], VERSION, ZombiError)
        old, new = json.loads(row[1]), json.loads(settings)
        for name in new:
            # An option that the journal's release lacked was at its default.
            if option := Rules.model_fields.get(name.partition(" at ")[0]):
                old.setdefault(name, option.default)
            if name in old and old[name] != new[name]:
                raise ZombiError(
                    f"{self._path} belongs to another tournament: {name} was "
                    f"{old[name]!r:.200}, and is now {new[name]!r:.200}. "
                    "Repeat its command to resume it, or choose another --out."
                )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, zlib.error, SafetensorError, json.JSONDecodeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise ZombiError(f"{self._path} is in use by a running tournament") from None
            raise ZombiError(f"cannot use {self._path}: {error}") from None


def open_journal(path: Path, files: Iterable[str], settings: dict[str, Any]) -> Journal:
    """`files` will be written beside it, so a new journal needs their names to be free."""
    for name in () if path.exists() else files:
        if path.with_name(name).exists():
            raise ZombiError(f"{path.with_name(name)} would be overwritten: choose another --out")
    path.parent.mkdir(parents=True, exist_ok=True)
    return Journal(path, settings)
