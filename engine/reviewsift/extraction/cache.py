"""Predictions on disk, one row per window. It stores hashes, offsets, labels and gist vectors, and no review text."""

import hashlib
import json
import sqlite3
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from zlib import crc32

from reviewsift.errors import UserError
from reviewsift.models.predictions import ClauseLabel, ClausePrediction, SentencePrediction, Triplet

MAX_WINDOWS = 1_500_000  # about 2 GB; the oldest are evicted first
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

type WindowPrediction = list[SentencePrediction]


def compute_cache_key(*parts: object) -> bytes:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).digest()


class PredictionCache:
    def __init__(self, data_directory: Path) -> None:
        self.path = data_directory / "cache" / "predictions.sqlite"

    def get(self, keys: Sequence[bytes]) -> dict[bytes, WindowPrediction]:
        """A row whose checksum fails is a miss, so it is predicted and stored again."""
        found = {}
        with self._open_transaction() as database:
            for key in keys:
                query = "SELECT CAST(value AS BLOB), checksum FROM windows WHERE key = ?"
                for value, checksum in database.execute(query, (key,)):
                    if value is not None and crc32(key + value) == checksum:
                        found[key] = _deserialize(value)
        return found

    def put(self, predictions: Mapping[bytes, WindowPrediction]) -> None:
        values = {key: _serialize(prediction) for key, prediction in predictions.items()}
        with self._open_transaction() as database:
            rows = [(key, value, crc32(key + value)) for key, value in values.items()]
            database.executemany("INSERT OR REPLACE INTO windows VALUES (?, ?, ?)", rows)
            database.execute("DELETE FROM windows WHERE rowid <= (SELECT max(rowid) FROM windows) - ?", (MAX_WINDOWS,))

    def __len__(self) -> int:
        row_count = 0
        with self._open_transaction() as database:
            (row_count,) = database.execute("SELECT count(*) FROM windows").fetchone()
        return int(row_count)

    def clear(self) -> None:
        for suffix in ("", "-journal"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    @contextmanager
    def _open_transaction(self) -> Iterator[sqlite3.Connection]:
        """A corrupt database is deleted, and its predictions are computed again."""
        try:
            with closing(self._connect()) as database, database:
                yield database
        except (OSError, sqlite3.Error, UnicodeError) as error:
            if not _is_corruption(error):
                raise UserError(
                    f"Could not use the cache in {self.path.parent} ({error}). "
                    "Free some space there, set REVIEWSIFT_HOME to another directory, or pass --no-cache."
                ) from error
            self.clear()

    def _connect(self, *, is_retry: bool = False) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=60)
        try:
            database.execute("CREATE TABLE IF NOT EXISTS windows (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER)")
        except (sqlite3.Error, UnicodeError) as error:
            database.close()
            if is_retry or not _is_corruption(error):
                raise
            self.clear()
            return self._connect(is_retry=True)
        return database


def _is_corruption(error: Exception) -> bool:
    """SQLite quotes a corrupt schema in its message, which then may not decode."""
    return isinstance(error, UnicodeError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _CORRUPTION_CODES


def _serialize(prediction: WindowPrediction) -> bytes:
    return json.dumps(prediction, separators=(",", ":"), default=lambda gist: b64encode(gist).decode()).encode()


def _deserialize(value: bytes) -> WindowPrediction:
    return [
        SentencePrediction(
            [Triplet(aspect and tuple(aspect), tuple(opinion), *rest) for aspect, opinion, *rest in triplets],
            probabilities,
            gate,
            [
                ClausePrediction(
                    tuple(span), [ClauseLabel(a, s, c, f, g and b64decode(g)) for a, s, c, f, g in labels], flags
                )
                for span, labels, flags in clauses
            ],
        )
        for triplets, probabilities, gate, clauses in json.loads(value)
    ]
