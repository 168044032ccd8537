"""A cached property for objects that belong to one document."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


class memoized(cached_property[Value]):
    """Python 3.11 has one lock for all instances, so a short text would wait for a long one."""

    def __init__(self, function: Callable[[Any], Value]) -> None:
        super().__init__(function)
        self.lock = nullcontext()
