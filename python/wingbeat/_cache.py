"""The plans that the functions have made, within a limit in bytes. The least recently used go."""

import operator
import os
import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Protocol, TypeVar

from . import _native

DEFAULT_LIMIT = 256 << 20
SMOOTH = (2 * 3 * 5 * 7 * 11 * 13) ** 40  # any length with no other prime factor divides it
SHARES = (0.25, 0.5, 0.5, 2.25, 0.5, 0.75)  # by wingbeat_kind


def plan_bytes(lengths: Iterable[int], double: bool, kind: int = 5, r2r: int = 0) -> int:
    """A bound on what a plan holds, by default a filter's. test_cache.py checks it.

    A short line has whole tables of roots of unity, and a long one a share of that. A large prime
    factor adds a chirp and its spectrum, and type 1 transforms another length than n.
    """
    points = 0.0
    for n in lengths:
        has_chirp = r2r in (1, 5) or SMOOTH % n != 0
        points += 6 * min(n, 8192) + n * (SHARES[kind] + 4 * has_chirp)
    return (64 << 10) + int(points) * (8 << double)


class Entry(Protocol):
    nbytes: int  # which never changes


E = TypeVar("E", bound=Entry)


class CacheInfo(NamedTuple):
    plans: int
    nbytes: int
    limit: int


class Cache:
    def __init__(self) -> None:
        self.entries: OrderedDict[Hashable, Any] = OrderedDict()
        self.nbytes, self.limit = 0, DEFAULT_LIMIT
        self.lock = threading.RLock()

    def find(self, key: Hashable) -> Any:
        """The entry, or None. Each step is atomic, so a hit takes no lock."""
        entry = self.entries.get(key)
        if entry is not None:
            try:  # noqa: SIM105 (which would take longer than a short transform)
                self.entries.move_to_end(key)
            except KeyError:  # another thread has just dropped it
                pass
        return entry

    def keep(self, key: Hashable, entry: E) -> E:
        with self.lock:
            if entry.nbytes <= self.limit and self.entries.setdefault(key, entry) is entry:
                self.nbytes += entry.nbytes
                self.shrink(self.limit)
        return entry

    def shrink(self, nbytes: int) -> None:
        with self.lock:
            while self.nbytes > nbytes:
                self.nbytes -= self.entries.popitem(last=False)[1].nbytes


CACHE = Cache()
_native.keep_work(CACHE.limit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=CACHE.lock.acquire,
        after_in_parent=CACHE.lock.release,
        after_in_child=CACHE.lock.release,
    )


def cache_info() -> CacheInfo:
    """How many plans the functions have kept, about how many bytes they hold, and the limit."""
    return CacheInfo(len(CACHE.entries), CACHE.nbytes, CACHE.limit)


def set_cache_limit(nbytes: int) -> None:
    """Keeps at most that many bytes of plans, and a work area that is no larger."""
    nbytes = operator.index(nbytes)
    if nbytes < 0:
        raise ValueError(f"the limit is {nbytes} bytes, but must not be negative")
    CACHE.limit = nbytes
    CACHE.shrink(nbytes)
    _native.keep_work(min(nbytes, sys.maxsize))


def clear_cache() -> None:
    """Frees the plans and the work area that the functions have kept. A Plan is not affected."""
    CACHE.shrink(0)
    set_cache_limit(CACHE.limit)
