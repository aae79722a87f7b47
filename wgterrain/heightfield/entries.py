"""Named blobs in one SQLite file, each under a checksum."""

import sqlite3
import threading
import weakref
import zlib
from contextlib import suppress
from pathlib import Path

WAIT_S = 60  # for another process that is writing


def _checksum(key: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key.encode()))


class Entries:
    """Safe to share between threads, and its file between processes.

    A `new` file is written without a journal, so it is of no use to anyone until it is closed.
    """

    def __init__(self, path: Path, *, new: bool = False) -> None:
        self.path = path
        self._lock = threading.Lock()
        if not new:
            path.stat()  # SQLite would make the file. Its URIs can forbid that, but cannot name every path.
        self._db = sqlite3.connect(path.absolute(), timeout=WAIT_S, check_same_thread=False)
        self._close = weakref.finalize(self, self._db.close)
        with suppress(sqlite3.DatabaseError, UnicodeError):  # a damaged file shows when it is read
            self._db.execute("PRAGMA synchronous = OFF")  # the checksums catch what a power cut loses
        if new:
            self._db.executescript(
                "PRAGMA page_size = 65536; PRAGMA journal_mode = OFF;"
                "CREATE TABLE entries (key TEXT PRIMARY KEY, checksum INTEGER, data BLOB)"
            )

    def close(self) -> None:
        """Frees the file, which Windows cannot remove until then. Every entry is absent afterwards."""
        with self._lock:
            self._close()

    def get(self, key: str) -> bytes | None:
        """None if the entry is absent or damaged."""
        try:
            with self._lock:
                rows = self._db.execute("SELECT checksum, data FROM entries WHERE key = ?", (key,)).fetchall()
        except (sqlite3.DatabaseError, UnicodeError):
            return None
        checksum, data = rows[0] if rows else (None, None)
        return data if isinstance(data, bytes) and checksum == _checksum(key, data) else None

    def put(self, entries: dict[str, bytes]) -> None:
        """Stores all of the entries or none."""
        rows = [(key, _checksum(key, data), data) for key, data in entries.items()]
        with self._lock, self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
