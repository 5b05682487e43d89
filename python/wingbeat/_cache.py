"""The plans that the functions have made, within a limit in bytes. They are kept by cache.c."""

import operator
import sys
from collections.abc import Hashable
from typing import NamedTuple, Protocol, TypeVar

from . import _native

DEFAULT_LIMIT = 256 << 20

plan_bytes = _native.plan_bytes  # a bound on what a plan holds, by default a filter's


class Entry(Protocol):
    nbytes: int  # which never changes


E = TypeVar("E", bound=Entry)


class CacheInfo(NamedTuple):
    plans: int
    nbytes: int
    limit: int


class Cache:
    find = staticmethod(_native.find)  # the entry, or None

    def keep(self, key: Hashable, entry: E) -> E:
        _native.keep(key, entry, entry.nbytes)
        return entry


CACHE = Cache()
_native.set_cache_limit(DEFAULT_LIMIT)


def cache_info() -> CacheInfo:
    """How many plans the functions have kept, about how many bytes they hold, and the limit."""
    return CacheInfo(*_native.cache_info())


def set_cache_limit(nbytes: int) -> None:
    """Keeps at most that many bytes of plans, and a work area that is no larger."""
    nbytes = operator.index(nbytes)
    if nbytes < 0:
        raise ValueError(f"the limit is {nbytes} bytes, but must not be negative")
    _native.set_cache_limit(min(nbytes, sys.maxsize))


def clear_cache() -> None:
    """Frees the plans and the work area that the functions have kept. A Plan is not affected."""
    _native.clear_cache()
