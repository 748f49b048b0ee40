"""Label selectors, as objects hold them and as kubectl's `-l` takes them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_WORD = r"[A-Za-z0-9](?:[\w./-]*[A-Za-z0-9])?"
_CLAUSE = re.compile(
    rf"""\s*(?:
        !\s*(?P<absent>{_WORD})
      | (?P<key>{_WORD}) (?:
            \s+(?P<set>in|notin)\s*\((?P<values>[\w.,\s-]*)\)
          | \s*(?P<sign>==|!=|=|<|>)\s*(?P<value>{_WORD})?
        )?
    )\s*(?:,(?=.)|\Z)""",
    re.ASCII | re.VERBOSE,
)
_OPERATORS = {"in": "In", "notin": "NotIn", "=": "In", "==": "In", "!=": "NotIn", "<": "Lt", ">": "Gt"}
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def accepts(self, value: str | None) -> bool:
        """`value` is None where the label is absent."""
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
            case "Gt" | "Lt" if value and len(self.values) == 1:
                if not (_INTEGER.fullmatch(value) and _INTEGER.fullmatch(self.values[0])):
                    return False
                difference = int(value) - int(self.values[0])
                return difference > 0 if self.operator == "Gt" else difference < 0
        return False


Selector = tuple[Requirement, ...]  # All must hold, so an empty one selects everything.

NOTHING: Selector = (Requirement("", "In"),)  # What a selector that is left out means.


class NodeTerm(NamedTuple):
    labels: Selector
    names: Selector = ()  # `matchFields`, which can only be about the node's name.


def selects(selector: Selector, labels: Mapping[str, str]) -> bool:
    return all(requirement.accepts(labels.get(requirement.key)) for requirement in selector)


def parse_selector(text: str) -> Selector:
    """Raises ValueError."""
    requirements: list[Requirement] = []
    at = 0
    while at < len(text) or not requirements:
        clause = _CLAUSE.match(text, at)
        if clause is None or (clause["sign"] in ("<", ">") and not _INTEGER.fullmatch(clause["value"] or "")):
            raise ValueError(f"{text!r} is not a label selector such as 'tier=web,zone in (a,b),!spot'")
        if clause["absent"]:
            requirements.append(Requirement(clause["absent"], "DoesNotExist"))
        elif clause["set"]:
            values = tuple(value.strip() for value in clause["values"].split(","))
            requirements.append(Requirement(clause["key"], _OPERATORS[clause["set"]], values))
        elif clause["sign"]:
            requirements.append(
                Requirement(clause["key"], _OPERATORS[clause["sign"]], (clause["value"] or "",))
            )
        else:
            requirements.append(Requirement(clause["key"], "Exists"))
        at = clause.end()
    return tuple(requirements)
