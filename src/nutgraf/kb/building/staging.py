"""A scratch SQLite database, in which counts are gathered and sorted on disk."""

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

from nutgraf.kb.keys import Kind, alias_key, case_of, short_title

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -65536;
CREATE TABLE entities (
    title TEXT PRIMARY KEY, qid INTEGER, popularity REAL, type TEXT, description TEXT
);
CREATE TABLE aliases (key TEXT, title TEXT, count INTEGER, kinds INTEGER);
CREATE TABLE redirects (source TEXT PRIMARY KEY, title TEXT);
CREATE TABLE usage (key TEXT, is_lower_case INTEGER, linked INTEGER, seen INTEGER);
CREATE TABLE related (title TEXT, other TEXT);
CREATE TABLE ambiguous (key TEXT PRIMARY KEY);
CREATE TABLE samples (text TEXT, anchors TEXT);
"""

AliasRow = tuple[str, str, int, int]


def create_staging(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path)
    database.executescript(_SCHEMA)
    return database


def insert(database: sqlite3.Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Of two rows with one primary key, the first stays."""
    columns = len(database.execute(f"SELECT * FROM {table} LIMIT 0").description)
    database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * columns)})", rows)


def alias_row(alias: str, title: str, count: int = 0, kinds: int = 0) -> AliasRow:
    return alias_key(alias), title, count, kinds | case_of(alias).value


def title_aliases(name: str, title: str) -> list[AliasRow]:
    """For a title, or the name of a redirect to it."""
    rows = [alias_row(name, title, kinds=Kind.TITLE.value)]
    if short_title(name) != name:
        rows.append(alias_row(short_title(name), title, kinds=Kind.SHORT_TITLE.value))
    return rows
