"""The chunks played so far, in SQLite, whose commits survive a kill."""

import contextlib
import json
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from zombi_env.compiled import NONE
from zombi_env.errors import BotError, ZombiError
from zombi_env.eval.measures.conduct import COLUMNS
from zombi_env.eval.pairing import Pairing
from zombi_env.eval.played import ARRAYS, Match, abandoned_by, join
from zombi_env.files import check_version

VERSION = 3
_T = TypeVar("_T")
_TABLES = (
    "plan (version INTEGER, settings TEXT)",
    "blocks (pairing TEXT, block INTEGER, arrays BLOB, details TEXT, PRIMARY KEY (pairing, block))",
    "fingerprints (bot TEXT PRIMARY KEY, fingerprint TEXT)",
)


def _pack(arrays: dict[str, Any]) -> bytes:
    return zlib.compress(safetensors.numpy.save(arrays), 1)


def _unpack(data: bytes) -> dict[str, Any]:
    return safetensors.numpy.load(zlib.decompress(data))


def _key(pairing: Pairing) -> str:
    """Return the text under which a pairing's chunks are stored."""
    key = [pairing.bot.name, pairing.field.name, pairing.rules.teams, pairing.condition]
    return json.dumps(key + [pairing.label] * bool(pairing.label))


def check_distinct(pairings: Iterable[Pairing]) -> None:
    """Raise BotError if two pairings would be stored as one, and so get each other's games."""
    owners: dict[str, Pairing] = {}
    for pairing in pairings:
        if (first := owners.setdefault(_key(pairing), pairing)) != pairing:
            side = pairing.field if pairing.bot == first.bot else pairing.bot
            raise BotError(f"two different bots are called {side.name:.60}")


def upgrade(db: sqlite3.Connection, version: int, settings: dict[str, Any]) -> None:
    """Rewrite an older journal. The counts of conduct that it lacks become 0."""
    if version == 1:
        _upgrade_first(db, settings)
    for row, data in db.execute("SELECT rowid, arrays FROM blocks").fetchall():
        arrays = _unpack(data)
        lacking = len(COLUMNS) - arrays["counts"].shape[2]
        arrays["counts"] = np.pad(arrays["counts"], [(0, 0), (0, 0), (0, lacking)])
        db.execute("UPDATE blocks SET arrays = ? WHERE rowid = ?", (_pack(arrays), row))
    db.execute("UPDATE plan SET version = ?", (VERSION,))


def _upgrade_first(db: sqlite3.Connection, settings: dict[str, Any]) -> None:
    """Add what version 1 lacks. Its first layout has no `table` or `usage` either."""
    for row, data, details in db.execute("SELECT rowid, arrays, details FROM blocks").fetchall():
        arrays = _unpack(data)
        faults = arrays["faults"]
        arrays.setdefault("table", np.full((*faults.shape, faults.shape[1]), np.nan))
        arrays.setdefault("usage", np.zeros((*faults.shape, 2, 5), np.int64))
        arrays["scores"] = np.where(faults < 0, 1, arrays["scores"])  # a mixed field shared it
        arrays["culprits"] = np.full(faults.shape, NONE, np.int8)
        listed = json.dumps([[int(code), NONE, text] for code, text in json.loads(details).items()])
        query = "UPDATE blocks SET arrays = ?, details = ? WHERE rowid = ?"
        db.execute(query, (_pack(arrays), listed, row))
    for players in settings.get("--players", ()):
        for name, default in ("applications", "open"), ("revote", "all"), ("ledger", True):
            settings.setdefault(f"{name} at {players} players", default)
    # A seat file's digest did not cover its server.
    kept = {name: value for name, value in settings.items() if ".toml" not in name.lower()}
    db.execute("UPDATE plan SET settings = ?", (json.dumps(kept),))


def _peek(path: Path, query: str, kind: Callable[[Any], _T]) -> list[_T]:
    """Return a column's JSON values, or none. Opening the file as a Journal names any fault."""
    with contextlib.suppress(sqlite3.Error, LookupError, TypeError, ValueError):
        if path.is_file():
            with contextlib.closing(sqlite3.connect(path, timeout=1)) as journal:
                return [kind(json.loads(text)) for (text,) in journal.execute(query)]
    return []


def settings_in(path: Path) -> dict[str, Any]:
    """Return what a journal was begun with."""
    return next(iter(_peek(path, "SELECT settings FROM plan", dict)), {})


def labels_in(path: Path) -> list[tuple[str, str]]:
    """Return each stored pairing's scored bot and label."""
    query = "SELECT DISTINCT pairing FROM blocks"
    return _peek(path, query, lambda key: (str(key[0]), str(key[-1])))


class Journal:
    """With no path, it is kept in memory. A file serves one set of settings, and one process."""

    def __init__(self, path: Path | None = None, settings: dict[str, Any] | None = None) -> None:
        self._path = path
        with self._explaining_errors(), contextlib.ExitStack() as on_failure:
            self._db = sqlite3.connect(path or ":memory:", timeout=1, isolation_level=None)
            on_failure.callback(self.close)
            self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._db.execute("BEGIN EXCLUSIVE")
            for table in _TABLES:
                self._db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            self._check_settings(json.dumps(settings or {}))
            self._db.execute("COMMIT")
            on_failure.pop_all()

    def put(self, pairing: Pairing, chunk: int, match: Match) -> None:
        details = json.dumps([[*key, text] for key, text in match.details.items()])
        row = _key(pairing), chunk, _pack({name: getattr(match, name) for name in ARRAYS}), details
        self._execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?)", *row)

    def get(self, pairing: Pairing, chunk: int) -> Match | None:
        query = "SELECT arrays, details FROM blocks WHERE pairing = ? AND block = ?"
        with self._explaining_errors():
            for arrays, listed in self._execute(query, _key(pairing), chunk):
                details = {(code, culprit): text for code, culprit, text in json.loads(listed)}
                return Match(**_unpack(arrays), details=details)
        return None

    def scored_chunks(self, pairing: Pairing) -> Iterator[Match | None]:
        """Yield the chunks that count, in order. None stands for one that is not played yet."""
        scores, requests = list[Any](), list[int]()
        while True:
            yield (chunk := self.get(pairing, len(scores)))
            if chunk:
                scores.append(chunk.scores)
                requests.append(int(chunk.usage[..., 0].sum()))
                over = pairing.stops_after(scores) or pairing.is_spent(requests)
                if over or abandoned_by(chunk) is not None:
                    return

    def latest_chunks(self, pairings: Iterable[Pairing]) -> list[tuple[Pairing, int]]:
        """Return, for each table size, the chunk of these pairings that was stored last."""
        by_key = {_key(pairing): pairing for pairing in pairings}
        rows = self._execute("SELECT pairing, block FROM blocks ORDER BY rowid")
        stored = [(by_key[key], index) for key, index in rows if key in by_key]
        return list({pairing.rules.teams: (pairing, index) for pairing, index in stored}.values())

    def fingerprint(self, bot: str) -> str | None:
        rows = self._execute("SELECT fingerprint FROM fingerprints WHERE bot = ?", bot)
        return rows[0][0] if rows else None

    def set_fingerprint(self, bot: str, fingerprint: str | None) -> None:
        self._execute("INSERT OR REPLACE INTO fingerprints VALUES (?, ?)", bot, fingerprint)

    def forget(self, bot: str) -> bool:
        """Delete every chunk in which this entry played. Returns whether there was any."""
        keys = {key for (key,) in self._execute("SELECT pairing FROM blocks")}
        named = re.compile(f"[,+]{re.escape(bot)}[,+]")
        its = [key for key in keys if named.search(",{},{},".format(*json.loads(key)))]
        for key in its:
            self._execute("DELETE FROM blocks WHERE pairing = ?", key)
        return bool(its)

    def close(self) -> None:
        self._db.close()

    def _execute(self, query: str, *values: object) -> list[Any]:
        with self._explaining_errors():
            return self._db.execute(query, values).fetchall()

    def _check_settings(self, settings: str) -> None:
        """Store the settings in a new journal. Upgrade an old one, and refuse if they differ."""
        if not (rows := self._execute("SELECT version, settings FROM plan")):
            self._execute("INSERT INTO plan VALUES (?, ?)", VERSION, settings)
            return
        check_version("tournament journal", rows[0][0], VERSION, ZombiError)
        if rows[0][0] < VERSION:
            upgrade(self._db, rows[0][0], json.loads(rows[0][1]))
        old = json.loads(self._execute("SELECT settings FROM plan")[0][0])
        for name, new in json.loads(settings).items():
            if old.get(name, new) != new:
                raise ZombiError(
                    f"{self._path} belongs to another tournament: {name} was "
                    f"{old[name]!r:.200}, and is now {new!r:.200}. "
                    "Repeat its command to resume it, or choose another --out."
                )

    @contextlib.contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Turn the errors of a locked or damaged file into a ZombiError that names it."""
        try:
            yield
        except (sqlite3.Error, zlib.error, SafetensorError, json.JSONDecodeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise ZombiError(f"{self._path} is in use by another command") from None
            raise ZombiError(f"cannot use {self._path}: {error}") from None


class StoredMatches(Mapping[Pairing, Match]):
    """Finished matches. Each is read from the journal when it is wanted, to keep memory flat."""

    def __init__(self, journal: Journal, pairings: Iterable[Pairing]) -> None:
        self._journal, self._pairings = journal, list(pairings)

    def __getitem__(self, pairing: Pairing) -> Match:
        chunks = []
        for chunk in self._journal.scored_chunks(pairing):
            if chunk is None:
                raise KeyError(pairing)
            chunks.append(chunk)
        return join(chunks)

    def __iter__(self) -> Iterator[Pairing]:
        return iter(self._pairings)

    def __len__(self) -> int:
        return len(self._pairings)


def open_journal(path: Path, files: Iterable[str], settings: dict[str, Any]) -> Journal:
    """Open or begin a journal. A new one needs the names of `files` beside it to be free."""
    for name in () if path.exists() else files:
        if path.with_name(name).exists():
            raise ZombiError(f"{path.with_name(name)} would be overwritten: choose another --out")
    path.parent.mkdir(parents=True, exist_ok=True)
    return Journal(path, settings)
