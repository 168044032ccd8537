"""From the staging database to the arrays of a knowledge base."""

import sqlite3
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby

import marisa_trie
import numpy as np
from tqdm import tqdm

from nutgraf.errors import InputError
from nutgraf.kb.keys import NAMING, alias_key, short_title
from nutgraf.kb.knowledge_base import AMBIGUOUS, TYPES, prior_of, starts_of
from nutgraf.kb.storage import Arrays, to_log_byte

MAX_ENTITIES = 2**24
_MOST_CANDIDATES = 16
_UNSEEN_PAGES = 4  # added to those that have an alias, so that 1 link in 1 page is not certainty
_VIEWS_A_LINK = 30  # a dump has no page views

_BITS = " | ".join(f"MAX(a.kinds & {1 << bit})" for bit in range(8))
_MERGE = f"""
UPDATE redirects SET title = further.title
    FROM redirects AS further WHERE further.source = redirects.title;
DELETE FROM redirects WHERE source IN (SELECT title FROM entities);
CREATE TABLE merged AS
    SELECT a.key, e.title, SUM(a.count) AS count, {_BITS} AS kinds
    FROM aliases AS a
    LEFT JOIN redirects AS r ON r.source = a.title
    JOIN entities AS e ON e.title = COALESCE(r.title, a.title)
    WHERE a.key != '' GROUP BY a.key, e.title ORDER BY a.key, e.title;
UPDATE entities SET popularity = {_VIEWS_A_LINK} * links.total
    FROM (SELECT title, SUM(count) AS total FROM merged GROUP BY title) AS links
    WHERE links.title = entities.title AND popularity IS NULL;
"""


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_MERGE)
        self.titles = _trie(title for (title,) in database.execute("SELECT title FROM entities"))
        if not 0 < len(self.titles) <= MAX_ENTITIES:
            raise InputError(
                f"found {len(self.titles):,} entities; 1 to {MAX_ENTITIES:,} can be built"
            )
        self._aliases = _trie(key for (key,) in database.execute("SELECT DISTINCT key FROM merged"))
        self._popularity = np.zeros(len(self.titles))

    def arrays(self) -> Arrays:
        return {
            "titles": np.frombuffer(self.titles.tobytes(), np.uint64),
            "aliases": np.frombuffer(self._aliases.tobytes(), np.uint64),
            **self._entities(),
            **self._candidates(),
            "link_probability": self._link_probability(),
        }

    def staged_pairs(self) -> Iterator[tuple[int, int]]:
        query = """SELECT related.title, COALESCE(r.title, other) FROM related
                   LEFT JOIN redirects AS r ON r.source = other"""
        for title, other in self._database.execute(query):
            if other in self.titles:
                yield self.titles[title], self.titles[other]

    def _ambiguous_keys(self) -> marisa_trie.Trie:
        query = "SELECT key FROM ambiguous"
        if not self._database.execute(query).fetchone():
            query = (
                f"SELECT key FROM merged WHERE kinds & {NAMING} GROUP BY key HAVING COUNT(*) > 1"
            )
        return _trie(key for (key,) in self._database.execute(query))

    def _entities(self) -> Arrays:
        flags, qids = np.zeros(len(self.titles), np.uint8), np.zeros(len(self.titles), np.uint32)
        ambiguous = self._ambiguous_keys()
        query = "SELECT title, qid, popularity, type FROM entities"
        for title, qid, popularity, kind in self._database.execute(query):
            entity = self.titles[title]
            self._popularity[entity], qids[entity] = popularity or 0, qid or 0
            is_ambiguous = alias_key(short_title(title)) in ambiguous
            flags[entity] = (TYPES.index(kind) if kind in TYPES else 0) | AMBIGUOUS * is_ambiguous
        return {
            "entity_flags": flags,
            "popularity": to_log_byte(self._popularity),
            "qid_entities": np.flatnonzero(qids).astype(np.uint32),
            "qids": qids[qids > 0],
        }

    def _candidates(self) -> Arrays:
        aliases, packed, counts = array("I"), array("I"), array("f")
        rows = groupby(
            self._database.execute("SELECT * FROM merged ORDER BY rowid"), lambda r: r[0]
        )
        for key, group in tqdm(rows, "index", len(self._aliases), unit=" aliases", disable=None):
            found = [(self.titles[title], count, kinds) for _, title, count, kinds in group]
            found.sort(key=lambda row: -prior_of(row[1], row[2], self._popularity[row[0]]))
            for entity, count, kinds in found[:_MOST_CANDIDATES]:
                aliases.append(self._aliases[key])
                packed.append(entity << 8 | kinds)
                counts.append(count)
        order = np.argsort(aliases, kind="stable")
        return {
            "candidate_sizes": np.bincount(aliases, minlength=len(self._aliases)).astype(np.uint8),
            "candidates": np.array(packed, np.uint32)[order],
            "counts": to_log_byte(np.array(counts)[order]),
        }

    def _link_probability(self) -> np.ndarray:
        """Square roots in four bits each: of the capitalized form, then of the lower-case one."""
        packed = np.zeros(len(self._aliases), np.uint8)
        query = "SELECT key, is_lower_case, SUM(linked), SUM(seen) FROM usage GROUP BY 1, 2"
        for key, is_lower_case, linked, seen in self._database.execute(query):
            if key in self._aliases:
                level = max(1, round(15 * min(1, linked / (seen + _UNSEEN_PAGES)) ** 0.5))
                packed[self._aliases[key]] |= level if is_lower_case else level << 4
        return packed


def related_arrays(pairs: Iterable[tuple[int, int]], entities: int) -> Arrays:
    """An entity keeps at most 255 others."""
    codes = np.unique(np.fromiter((a << 32 | b for a, b in pairs if a != b), np.int64))
    owners = codes >> 32
    sizes = np.bincount(owners, minlength=entities)
    is_kept = np.arange(len(codes)) - starts_of(sizes.astype(np.uint32))[owners] < 255
    return {
        "related_sizes": sizes.clip(max=255).astype(np.uint8),
        "related": (codes[is_kept] & 0xFFFFFFFF).astype(np.uint32),
    }


def _trie(keys: Iterable[str]) -> marisa_trie.Trie:
    return marisa_trie.Trie(keys, num_tries=8, cache_size=marisa_trie.TINY_CACHE)
