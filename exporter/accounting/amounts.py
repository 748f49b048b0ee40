"""Arithmetic on amounts by resource."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from exporter.accounting.quantity import Amounts

K = TypeVar("K")


def total(amounts: Iterable[Amounts]) -> dict[str, int]:
    result: dict[str, int] = {}
    get = result.get
    for part in amounts:
        for name, value in part.items():
            result[name] = get(name, 0) + value
    return result


def add_to(counts: dict[K, int], key: K, amount: int) -> None:
    """A count that comes to zero is dropped."""
    if after := counts.get(key, 0) + amount:
        counts[key] = after
    else:
        counts.pop(key, None)


def shifted(amounts: Amounts, by: Amounts, sign: int) -> Amounts:
    result = {**amounts}
    for name, value in by.items():
        add_to(result, name, sign * value)
    return result


def left(offered: Amounts, booked: Amounts) -> Amounts:
    return {name: max(0, value - booked.get(name, 0)) for name, value in offered.items()}


def shared(amounts: Amounts) -> Amounts:
    """An equal one that was seen lately, if there is one. Thousands of nodes have the same few."""
    return _shared(*amounts.items())


@lru_cache(maxsize=1024)
def _shared(*items: tuple[str, int]) -> Amounts:
    return dict(items)
