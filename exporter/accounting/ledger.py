"""The cluster's objects, and the statement that is drawn up from them.

An event only changes a table. A node's totals are counted afresh when next read, so they cannot drift.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from exporter.accounting.accounts import Account, make_account, total
from exporter.accounting.namespaces import NamespaceAccount, NamespaceTotals
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import Amounts
from exporter.accounting.records import Pending, PodRecord
from exporter.accounting.tables import Place, PodTable, Table
from exporter.accounting.versions import Resize, resize_rule

AnyTable = Table[Any] | PodTable


class Waiting(NamedTuple):
    pods: Mapping[str, PodRecord]
    requests: Amounts


class Statement(NamedTuple):
    """The cluster at one instant, which every report and metric reads. Later events do not alter it."""

    accounts: Mapping[str, Account]
    pending: Mapping[Pending, Waiting]
    namespaces: Mapping[str, NamespaceAccount]
    objects: Mapping[str, Mapping[str, Any]]  # Of the further kinds that could be read, by resource and key.
    partial: str = ""  # Why pods seem to be missing from a saved cluster, if they do.


class Ledger:
    def __init__(self) -> None:
        self.tables: dict[str, Any] = {"nodes": Table(), "pods": PodTable()}  # By resource.
        self.server_version: str | None = None
        self.partial = ""
        self._rule = Resize.PER_CONTAINER
        self._accounts: dict[str, Account] = {}
        self._pending = {state: Waiting({}, {}) for state in Pending}
        self._namespaces = NamespaceTotals()
        self._objects: dict[str, Mapping[str, Any]] = {}
        self._unsettled: set[Place] = set()

    @property
    def nodes(self) -> Table[Node]:
        table: Table[Node] = self.tables["nodes"]
        return table

    @property
    def pods(self) -> PodTable:
        table: PodTable = self.tables["pods"]
        return table

    def successor(self, resource: str) -> AnyTable:
        """An empty table for a new list of this kind."""
        table: AnyTable = self.tables.get(resource, Table()).successor()
        return table

    def replace(self, resource: str, table: AnyTable) -> AnyTable | None:
        """Take a whole new list in place of the old one, which is returned."""
        old: AnyTable | None = self.tables.get(resource)
        self.tables[resource] = table
        if table is self.nodes or table is self.pods:
            self._unsettle_all()
        else:
            self._objects.pop(resource, None)
        return old

    def _unsettle_all(self) -> None:
        self._unsettled.update(self._accounts, Pending)

    def settle(self, most: int | None = None) -> bool:
        """Count up to `most` changed places again, and say whether that was all of them."""
        kubelets = (node.kubelet_version for node in self.nodes.by_key.values())
        rule = resize_rule(self.server_version, kubelets)
        if rule is not self._rule:
            self._rule = rule
            self._unsettle_all()
        for table in (self.nodes, self.pods):
            self._unsettled.update(table.changed)
            table.changed.clear()
        for _ in range(len(self._unsettled) if most is None else min(most, len(self._unsettled))):
            self._count(self._unsettled.pop())
        return not self._unsettled

    def _as_counted(self, pods: Mapping[str, PodRecord] | None) -> dict[str, PodRecord]:
        counted = dict(pods or {})
        for key, (footprint, standing) in counted.items():
            if footprint.by_rule:
                counted[key] = PodRecord(footprint.by_rule[self._rule], standing)
        return counted

    def _count(self, place: Place) -> None:
        pods = self._as_counted(self.pods.by_place.get(place))
        if isinstance(place, Pending):
            self._pending[place] = Waiting(pods, total([pod.footprint.requests for pod in pods.values()]))
            return
        old = self._accounts.get(place)
        if node := self.nodes.by_key.get(place):
            self._accounts[place] = make_account(node, pods, self._as_counted(self.pods.nominees.get(place)))
        else:
            self._accounts.pop(place, None)  # Its pods, if any, count once it appears.
        self._namespaces.move(old, self._accounts.get(place))

    def statement(self, without: Collection[str] = ()) -> Statement:
        """`without` names the kinds whose tables cannot be believed."""
        self.settle()
        for resource, table in self.tables.items():
            if (
                table is not self.nodes
                and table is not self.pods
                and (table.changed or resource not in self._objects)
            ):
                self._objects[resource] = dict(table.by_key)
                table.changed.clear()
        return Statement(
            accounts=dict(self._accounts),
            pending=dict(self._pending),
            namespaces=self._namespaces.accounts(),
            objects={resource: held for resource, held in self._objects.items() if resource not in without},
            partial=self.partial,
        )
