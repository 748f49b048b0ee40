"""Misspelt keys in a manifest. The `kubernetes` package's models know the valid ones."""

import difflib
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from kubernetes import client

from exporter.api import schema_pb2 as pb

# The keys that lead from a workload to its pods and its strategy. The schema has the rest that is read.
_WORKLOAD_KEYS = (
    "template",
    "jobTemplate",
    "strategy",
    "updateStrategy",
    "rollingUpdate",
    "ordinals",
    "volumeClaimTemplates",
)


def _field_names(message: Any) -> Iterator[str]:
    for field in message.fields:
        yield field.name
        if field.message_type:
            yield from _field_names(field.message_type)


@cache
def _keys_read() -> set[str]:
    return {*_WORKLOAD_KEYS, *_field_names(pb.Pod.DESCRIPTOR)} - {"status"}


def check_spelling(kind: str, document: Any) -> None:
    """Raises ValueError for an unknown key in any part that is read."""
    _check(f"V1{kind}", document, "")


def _check(model_name: str, value: Any, path: str) -> None:
    if isinstance(value, list):
        for index, item in enumerate(value):
            _check(model_name, item, f"{path.removesuffix('.')}[{index}].")
        return
    if not isinstance(value, dict):
        return
    model = getattr(client, model_name)
    types = {key: model.openapi_types[attribute] for attribute, key in model.attribute_map.items()}
    for key, part in value.items():
        if key not in types:
            close = difflib.get_close_matches(key, types, n=1)
            raise ValueError(
                f"unknown key {path}{key[:60]}" + (f"; did you mean {close[0]}?" if close else "")
            )
        inner = re.search(r"V1\w+", types[key])
        if inner and key in _keys_read():
            _check(inner[0], part, f"{path}{key}.")
