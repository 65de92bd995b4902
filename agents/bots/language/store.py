"""The replies that a command has paid for, and what it has spent, shared by all its processes."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path

from zombi_env.agents.interface.guard import OutageError

STORE_VARIABLE = "ZOMBI_REPLIES"  # names the running command's file, for its worker processes
_TABLES = """
CREATE TABLE IF NOT EXISTS replies (key PRIMARY KEY, reply);
CREATE TABLE IF NOT EXISTS runs (size);
CREATE TABLE IF NOT EXISTS spent (seat PRIMARY KEY, requests DEFAULT 0, tokens DEFAULT 0);
"""
_ONE_THREAD = threading.Lock()
_IN_MEMORY = sqlite3.connect(":memory:", check_same_thread=False)


class Store:
    """A SQLite file. With no path it keeps no replies, and counts spending for this process."""

    def __init__(self, path: Path | None) -> None:
        self.path = path

    @classmethod
    def of_running_command(cls) -> "Store":
        return cls(Path(path) if (path := os.environ.get(STORE_VARIABLE)) else None)

    def start_run(self, size: int) -> tuple[int, int]:
        """Reset the spending. Return the number of kept replies, and the largest `size` yet."""
        with self._transaction() as db:
            db.execute("DELETE FROM spent")
            db.execute("INSERT INTO runs VALUES (?)", [size])
            (kept,) = db.execute("SELECT count(*) FROM replies").fetchone()
            return kept, db.execute("SELECT max(size) FROM runs").fetchone()[0]

    def reply(self, key: str) -> str | None:
        with self._transaction() as db:
            row = db.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone()
        return row[0] if row else None

    def keep(self, key: str, reply: str) -> None:
        if self.path:
            with self._transaction() as db:
                db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", [key, reply])

    def spend(self, seat: str, requests: int = 0, tokens: int = 0) -> tuple[float, float]:
        """Add to a seat's requests and tokens, and return both totals."""
        add = "UPDATE spent SET requests = requests + ?, tokens = tokens + ? WHERE seat = ?"
        with self._transaction() as db:
            db.execute("INSERT OR IGNORE INTO spent (seat) VALUES (?)", [seat])
            db.execute(add, [requests, tokens, seat])
            row = db.execute("SELECT requests, tokens FROM spent WHERE seat = ?", [seat]).fetchone()
        return row[0], row[1]

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """Open the database for one transaction. A failure stops the run, and costs no game."""
        try:
            with _ONE_THREAD, contextlib.ExitStack() as stack:
                db = _IN_MEMORY
                if self.path:
                    db = stack.enter_context(contextlib.closing(sqlite3.connect(self.path, 60)))
                with db:
                    db.executescript(_TABLES)
                    yield db
        except sqlite3.Error as error:
            raise OutageError(f"cannot keep replies in {self.path}: {error}") from None
