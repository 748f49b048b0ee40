"""CEL selectors of devices, within bounds on their cost. The library is loaded on first use."""

import re
import time
from collections.abc import Callable
from functools import lru_cache

from exporter.accounting.devices import Device, SelectorError
from exporter.api import schema_pb2 as pb
from exporter.api.messages import parse

MOST_COST = 10**7
FREE_SECONDS, SECONDS_A_DEVICE = 0.1, 0.0005  # Of CPU, for all the evaluations of one selector.

_MOST_REMEMBERED = 50_000
_STRING = re.compile(r"""'[^']*'|"[^"]*\"""")
_LOOP = re.compile(r"\.\s*(all|exists|exists_one|existsOne|map|filter)\s*\(")
_GROWTH = re.compile(r"\.\s*(replace|join|format|split)\s*\(")
_BINDING = re.compile(r"\.\s*(bind|optMap|optFlatMap)\s*\(")
_MOST_ENTRIES = 32  # Of a device's attributes and capacities together.
# A use of the device that reads one thing: its driver, or an attribute or capacity that it names.
_PLAIN_USE = re.compile(
    r"""\bdevice\.(?:driver\b|(?:attributes|capacity)\[['"][\w.-]+['"]\](?:\.(\w+)\b(?!\s*\()|\[['"](\w+)['"]\]))"""
)


def cost_of(expression: str) -> int:
    """An upper estimate: its length, times what each loop, binding and string function may multiply."""
    longest = max(map(len, _STRING.findall(expression)), default=1)
    factors = (
        (_LOOP, max(_MOST_ENTRIES, expression.count(",") + 1)),
        (_GROWTH, max(_MOST_ENTRIES, longest)),
        (_BINDING, expression.count("+") + 2),
    )
    cost = len(expression)
    for pattern, factor in factors:
        cost *= factor ** len(pattern.findall(expression))
    return cost


class CelSelector:
    def __init__(self, expression: str) -> None:
        self._expression = expression
        uses = _PLAIN_USE.findall(expression)
        is_plain = len(uses) == len(re.findall(r"\bdevice\b", expression))
        # Devices differ in such things as a UUID. If it is plain what is read, all else can be left out.
        self._names = {dotted or indexed for dotted, indexed in uses} - {""} if is_plain else None
        self._evaluate: Callable[[str, pb.Device], bool] | None = None
        self._broken = ""
        self._seconds_left = FREE_SECONDS
        self._verdicts: dict[tuple[str, bytes], bool | str] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CelSelector) and other._expression == self._expression

    def __hash__(self) -> int:
        return hash(self._expression)

    def matches(self, driver: str, device: Device) -> bool:
        key = driver, self._relevant(device.facts)
        verdict = self._verdicts.get(key)
        if verdict is None:
            if len(self._verdicts) >= _MOST_REMEMBERED:
                self._verdicts.clear()
            verdict = self._verdicts[key] = self._broken or self._judge(*key)
        if isinstance(verdict, str):
            raise SelectorError(verdict)
        return verdict

    def _relevant(self, facts: bytes) -> bytes:
        if self._names is None:
            return facts
        if not self._names:
            return b""
        device = parse(pb.Device, facts)
        attributes = [entry for entry in device.attributes[:] if entry.key.rpartition("/")[2] in self._names]
        capacity = [entry for entry in device.capacity[:] if entry.key.rpartition("/")[2] in self._names]
        return pb.Device(attributes=attributes, capacity=capacity).SerializeToString()

    def _judge(self, driver: str, facts: bytes) -> bool | str:
        """The verdict, or why there is none."""
        if self._evaluate is None:
            from exporter.api.cel import compile_selector

            try:
                if cost_of(self._expression) > MOST_COST:
                    raise SelectorError("its selector could cost too much to evaluate")
                self._evaluate = compile_selector(self._expression)
            except SelectorError as error:
                self._broken = str(error)
                return self._broken
        started = time.thread_time()
        try:
            return self._evaluate(driver, parse(pb.Device, facts))
        except SelectorError as error:
            return str(error)
        finally:
            self._seconds_left += SECONDS_A_DEVICE - (time.thread_time() - started)
            if self._seconds_left < 0:
                self._broken = "its selector takes too long to evaluate"


selector_for = lru_cache(maxsize=256)(CelSelector)
