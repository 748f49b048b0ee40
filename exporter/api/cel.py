"""What a device selector is evaluated in, with Kubernetes' `quantity` and `semver` functions.

A quantity is held as its thousandths, and a version without its build, so that `==` compares values.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from cel_expr_python import cel

from exporter.accounting.devices import SelectorError
from exporter.accounting.quantity import parse_milli
from exporter.api import schema_pb2 as pb
from exporter.api.messages import milli, text

_NUMBER = r"(0|[1-9][0-9]*)"
_SEMVER = re.compile(rf"({_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-([0-9A-Za-z.-]+))?)(?:\+[0-9A-Za-z.-]+)?")
_DOMAIN = re.compile(r"""\.(attributes|capacity)\[\s*['"]([^'"]*)['"]\s*\]""")
# The library cannot tell overloads apart by the type of a message, so one type serves for both.
_QUANTITY = _VERSION = cel.Type("headroom.Comparable")
_BOOL, _INT, _STRING = cel.Type.BOOL, cel.Type.INT, cel.Type.STRING


def _quantity(thousandths: int) -> pb.Comparable:
    return pb.Comparable(thousandths=str(thousandths))


def _parse_quantity(written: str) -> pb.Comparable:
    return _quantity(-parse_milli(written[1:]) if written.startswith("-") else parse_milli(written))


def _parse_version(written: str) -> pb.Comparable:
    match = _SEMVER.fullmatch(written)
    if match is None:
        raise ValueError(f"{written[:40]!r} is not a semantic version")
    return pb.Comparable(version=match[1])


def _precedence(value: pb.Comparable) -> tuple[Any, ...]:
    """A release comes after its pre-releases, in which numbers come before words."""
    release, _, before = value.version.partition("-")
    parts = [(0, int(part), "") if part.isdigit() else (1, 0, part) for part in before.split(".")]
    return (*map(int, release.split(".")), not before, parts)


def _compare(first: pb.Comparable, second: pb.Comparable) -> int:
    ranks = [_precedence(value) if value.version else (int(value.thousandths),) for value in (first, second)]
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1])


def _as_integer(quantity: pb.Comparable) -> int:
    whole, rest = divmod(int(quantity.thousandths), 1000)
    if rest:
        raise ValueError("the quantity is not an integer")
    return whole


def _parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def test(written: str) -> bool:
        try:
            parse(written)
        except ValueError:
            return False
        return True

    return test


def _functions() -> list[cel.FunctionDecl]:
    overloads: dict[str, list[cel.Overload]] = {}

    def declare(
        name: str,
        parameters: list[cel.Type],
        result: cel.Type,
        work: Callable[..., Any],
        *,
        member: bool = True,
    ) -> None:
        variants = overloads.setdefault(name, [])
        variants.append(
            cel.Overload(f"{name}_{len(variants)}", result, parameters, is_member=member, impl=work)
        )

    declare("quantity", [_STRING], _QUANTITY, _parse_quantity, member=False)
    declare("isQuantity", [_STRING], _BOOL, _parses(_parse_quantity), member=False)
    declare("semver", [_STRING], _VERSION, _parse_version, member=False)
    declare("isSemver", [_STRING], _BOOL, _parses(_parse_version), member=False)
    either = [_QUANTITY, _QUANTITY]
    declare("isGreaterThan", either, _BOOL, lambda a, b: _compare(a, b) > 0)
    declare("isLessThan", either, _BOOL, lambda a, b: _compare(a, b) < 0)
    declare("compareTo", either, _INT, _compare)
    for position, name in enumerate(("major", "minor", "patch")):
        declare(name, [_VERSION], _INT, lambda a, position=position: _precedence(a)[position])
    for name, sign in (("add", 1), ("sub", -1)):
        declare(
            name,
            [_QUANTITY, _QUANTITY],
            _QUANTITY,
            lambda a, b, sign=sign: _quantity(int(a.thousandths) + sign * int(b.thousandths)),
        )
        declare(
            name,
            [_QUANTITY, _INT],
            _QUANTITY,
            lambda a, b, sign=sign: _quantity(int(a.thousandths) + sign * 1000 * b),
        )
    declare("sign", [_QUANTITY], _INT, lambda a: (int(a.thousandths) > 0) - (int(a.thousandths) < 0))
    declare("isInteger", [_QUANTITY], _BOOL, lambda a: int(a.thousandths) % 1000 == 0)
    declare("asInteger", [_QUANTITY], _INT, _as_integer)
    declare("asApproximateFloat", [_QUANTITY], cel.Type.DOUBLE, lambda a: int(a.thousandths) / 1000)
    return [cel.FunctionDecl(name, variants) for name, variants in overloads.items()]


@cache
def _environment(*, extended: bool) -> cel.Env:
    extensions = []
    if extended:
        from cel_expr_python.ext import ext_bindings, ext_optional, ext_strings

        extensions = [ext_bindings.ExtBindings(), ext_optional.ExtOptional(), ext_strings.ExtStrings()]
    variables = {"device": cel.Type.Map(_STRING, cel.Type.DYN)}
    return cel.NewEnv(
        descriptor_pool=pb.DESCRIPTOR.pool, variables=variables, functions=_functions(), extensions=extensions
    )


def _value(attribute: pb.DeviceAttribute.Value) -> object:
    for field, value in attribute.ListFields():
        return _parse_version(value) if field.name == "version" else value
    raise SelectorError("a device has an attribute of an unknown type")


def _first_line(problem: object) -> str:
    return f"its selector cannot be evaluated: {str(problem).splitlines()[0][:200]}"


def compile_selector(expression: str) -> Callable[[str, pb.Device], bool]:
    """It, and the function that it returns, raise SelectorError."""
    try:
        program = _environment(extended=False).compile(expression)
    except RuntimeError:
        try:  # The extensions take 10 MiB, and few selectors need them.
            program = _environment(extended=True).compile(expression)
        except RuntimeError as error:
            raise SelectorError(_first_line(error)) from None
    named_domains = _DOMAIN.findall(expression)

    def evaluate(driver: str, device: pb.Device) -> bool:
        maps: dict[str, dict[str, dict[str, object]]] = {"attributes": {}, "capacity": {}}
        for field, domain in named_domains:  # A domain that the device lacks is an empty map.
            maps[field][domain] = {}

        def put(field: str, key: str, value: object) -> None:
            domain, _, name = text(key).rpartition("/")
            maps[field].setdefault(domain or driver, {})[name] = value

        try:
            for attribute in device.attributes:
                put("attributes", attribute.key, _value(attribute.value))
            for capacity in device.capacity:
                put("capacity", capacity.key, _quantity(milli(capacity.value.value)))
            facts = {"driver": driver, "allowMultipleAllocations": device.allowMultipleAllocations, **maps}
            result = program.eval(data={"device": facts}).value()
        except (RuntimeError, ValueError) as error:
            raise SelectorError(_first_line(error)) from None
        if not isinstance(result, bool):
            raise SelectorError(_first_line(result or "it gives neither true nor false"))
        return result

    return evaluate
