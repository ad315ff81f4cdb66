"""Results kept between runs. The cache only saves time: whatever goes wrong with it, the run goes on."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

log = logging.getLogger(__name__)
_NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "READONLY", "IOERR", "FULL", "CANTOPEN", "PERM"))
_KEYS_PER_QUERY = 900  # below the oldest SQLite limit on variables
_unusable_folders: set[Path] = set()  # each gets one warning


def results_folder() -> Path:
    return Path(os.environ.get("FUSELOC_RESULT_CACHE") or user_cache_path("fuseloc") / "results")


def models_folder() -> Path:
    return Path(os.environ.get("FUSELOC_MODEL_CACHE") or user_cache_path("fuseloc") / "models")


class ResultCache:
    """A key-value store for one predictor or search with one set of settings. Concurrent runs can share it."""

    def __init__(self, producer: str, settings: str) -> None:
        self.path = results_folder() / f"{producer}-{hashlib.sha256(settings.encode()).hexdigest()[:16]}.sqlite"

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if isinstance(error, OSError) or getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                if self.path.parent not in _unusable_folders:
                    problem = "Results are not cached in %s (%s); set FUSELOC_RESULT_CACHE."
                    log.warning(problem, self.path.parent, error)
                _unusable_folders.add(self.path.parent)
            else:
                log.warning("The cache file %s was damaged, and is started again.", self.path)
                with suppress(OSError):
                    self.path.unlink()

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=60)
        try:
            database.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
        except sqlite3.Error:
            database.close()
            raise
        return database

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """The stored values of those keys that have one."""
        found: dict[bytes, bytes] = {}
        with self._tolerating_faults(), closing(self._connect()) as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(some))
                found.update(database.execute(f"SELECT key, value FROM results WHERE key IN ({marks})", some))
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        with self._tolerating_faults(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO results (key, value) VALUES (?, ?)", entries.items())
