"""Kubernetes quantities as integers.

The API server rounds every quantity in a resource list up to thousandths, so thousandths are exact.
Pod arithmetic runs in them; `to_units` then rounds once to what the scheduler books: millicores for
cpu and whole units for the rest.
"""

import decimal
import re
from collections.abc import Iterable, Mapping

Amounts = Mapping[str, int]

CPU = "cpu"
MEMORY = "memory"
STORAGE = "ephemeral-storage"
PODS = "pods"
STANDARD = (CPU, MEMORY, STORAGE, PODS)
LARGEST = 2**63 - 1

_QUANTITY = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+$)?)([KMGTPE]i|[numkMGTPE])?", re.ASCII)
# With no traps, an absurd exponent overflows to infinity at once and no huge integer is ever built.
_ARITHMETIC = decimal.Context(prec=60, rounding=decimal.ROUND_CEILING, Emin=-99, Emax=99, traps=[])
_THOUSANDTHS = {
    **{suffix: decimal.Decimal(1000) ** (power - 2) for power, suffix in enumerate([*"num", "", *"kMGTPE"])},
    **{f"{prefix}i": decimal.Decimal(1000 * 1024**power) for power, prefix in enumerate("KMGTPE", 1)},
}


def parse_milli(text: str) -> int:
    """A quantity in thousandths, rounded up and capped. Raises ValueError if it is malformed or negative."""
    if len(text) < 19 and text.isascii() and text.isdigit():  # As autoscalers write memory; 9 times quicker.
        return int(text) * 1000
    match = _QUANTITY.fullmatch(text)
    if match is None:
        raise ValueError(f"{text[:40]!r} is not a quantity such as 500m, 2, 1G or 1Gi")
    if text[0] == "-" and decimal.Context(traps=[]).create_decimal(match[1]) < 0:
        raise ValueError(f"{text[:40]!r} is negative")
    value = _ARITHMETIC.multiply(_ARITHMETIC.create_decimal(match[1]), _THOUSANDTHS[match[2] or ""])
    return LARGEST * 1000 if value > LARGEST * 1000 else int(_ARITHMETIC.to_integral_value(value))


def whole_units(milli: int) -> int:
    """Rounded up."""
    return (milli + 999) // 1000


def to_units(milli: Amounts) -> dict[str, int]:
    """Thousandths to millicores and whole units, without the zeros."""
    return {
        name: min(value if name == CPU else whole_units(value), LARGEST)
        for name, value in milli.items()
        if value
    }


def to_base(resource: str, units: int) -> float:
    """The value that users see: cores for cpu, otherwise the integer itself."""
    return units / 1000 if resource == CPU else units


def is_hugepages(resource: str) -> bool:
    return resource.startswith("hugepages-")


def is_device(resource: str) -> bool:
    """Extended resources, such as GPUs, have a domain in their name."""
    return "/" in resource


def in_order(*names: Iterable[str]) -> tuple[str, ...]:
    """The four standard resources, then any other that is named."""
    others = set().union(*names).difference(STANDARD)
    return (*STANDARD, *sorted(others)) if others else STANDARD
