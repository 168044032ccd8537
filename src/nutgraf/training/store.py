"""Cached records on disk, read one at a time. Filling goes on from where it was stopped."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from filelock import FileLock
from tqdm import tqdm

from nutgraf.runtime.conversion import cache_folder

_COMMIT_EVERY = 64

Fill = Callable[[int], Iterable[tuple[int, bytes]]]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


class Store:
    """`fill(done)` yields (length, record) for all but the first `done` records."""

    def __init__(
        self,
        name: str,
        key: str,
        fill: Fill,
        total: int | None = None,
    ) -> None:
        self.key = key
        path = cache_folder() / "training" / f"{name}-{key}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            self._database = database = sqlite3.connect(path, check_same_thread=False)
            database.execute("CREATE TABLE IF NOT EXISTS records (length INTEGER, record BLOB)")
            if not database.execute("PRAGMA user_version").fetchone()[0]:
                done = len(self)
                with database:
                    for count, row in enumerate(
                        tqdm(fill(done), name, total, initial=done, disable=None)
                    ):
                        database.execute("INSERT INTO records VALUES (?, ?)", row)
                        if count % _COMMIT_EVERY == 0:
                            database.commit()
                database.execute("PRAGMA user_version = 1")  # marks it as whole

    def __len__(self) -> int:
        return int(
            self._database.execute("SELECT IFNULL(MAX(rowid), 0) FROM records").fetchone()[0]
        )

    def __getitem__(self, index: int) -> bytes:
        query = "SELECT record FROM records WHERE rowid = ?"
        return bytes(self._database.execute(query, [index + 1]).fetchone()[0])

    def records(self, start: int = 0) -> Iterator[bytes]:
        return (self[index] for index in range(start, len(self)))

    def lengths(self) -> np.ndarray:
        rows = self._database.execute("SELECT length FROM records ORDER BY rowid")
        return np.fromiter((length for (length,) in rows), np.int32)
