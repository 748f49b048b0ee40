"""The cluster's objects, and the statement that is drawn up from them.

An event only changes a table. A node's totals, which are whole numbers, catch up when they are next read.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from exporter.accounting.accounts import Account, make_account
from exporter.accounting.amounts import total
from exporter.accounting.device_accounts import devices_awaited
from exporter.accounting.device_ledger import DeviceLedger, DeviceSummary
from exporter.accounting.devices import CLAIMS
from exporter.accounting.namespaces import NamespaceAccount, NamespaceTotals
from exporter.accounting.nodes import Node
from exporter.accounting.quantity import Amounts
from exporter.accounting.records import Pending, PodRecord
from exporter.accounting.sums import Turnover
from exporter.accounting.tables import Place, PodTable, Table
from exporter.accounting.versions import Resize, cluster_minor, resize_rule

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
    devices: DeviceSummary
    partial: str = ""  # Why pods seem to be missing from a saved cluster, if they do.
    unread_rules: str = ""  # What is wrong with a saved pod's scheduling rules, if anything.

    @property
    def doubts(self) -> list[str]:
        """Sentences that keep any placement from being sure."""
        return [doubt for doubt in (self.partial, self.unread_rules) if doubt]


class Ledger:
    def __init__(self) -> None:
        self.tables: dict[str, Any] = {"nodes": Table(), "pods": PodTable()}  # By resource.
        self.server_version: str | None = None
        self.partial = ""
        self.unread_rules = ""
        self._rule = Resize.PER_CONTAINER
        self._accounts: dict[str, Account] = {}
        self._pending = {state: Waiting({}, {}) for state in Pending}
        self._namespaces = NamespaceTotals()
        self._devices = DeviceLedger()
        self._copies: dict[str, Mapping[str, Any]] = {}  # Of the further kinds' tables, which go on changing.
        self._objects: Mapping[str, Mapping[str, Any]] = {}  # Those that can be believed.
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
            self._copies.pop(resource, None)
        return old

    def _unsettle_all(self) -> None:
        self._unsettled.update(self._accounts, Pending)

    def settle(self, most: int | None = None, without: Collection[str] = ()) -> bool:
        """Count up to `most` changed places again, and say whether that was all of them.

        `without` names the kinds whose tables cannot be believed.
        """
        minor = cluster_minor(
            self.server_version, (node.kubelet_version for node in self.nodes.by_key.values())
        )
        if resize_rule(minor) is not self._rule:
            self._rule = resize_rule(minor)
            self._unsettle_all()
        self._copy_changed_tables(without)
        self._settle_devices(most, minor)
        for table in (self.nodes, self.pods):
            self._unsettled.update(table.changed)
            table.changed.clear()
        if not self._devices.is_settled:
            return False
        for _ in range(len(self._unsettled) if most is None else min(most, len(self._unsettled))):
            self._count(self._unsettled.pop())
        return not self._unsettled

    def _copy_changed_tables(self, without: Collection[str]) -> None:
        for resource, table in self.tables.items():
            is_further = table is not self.nodes and table is not self.pods
            if is_further and (table.changed or resource not in self._copies):
                self._copies[resource] = dict(table.by_key)
                table.changed.clear()
        claims = self._objects.get(CLAIMS)
        self._objects = {resource: copy for resource, copy in self._copies.items() if resource not in without}
        if self._objects.get(CLAIMS) is not claims:
            self._unsettled.update(Pending)

    def _settle_devices(self, most: int | None, minor: int | None) -> None:
        devices, catalogue = self._devices, self._devices.catalogue
        devices.follow(self._objects, minor=minor, nodes_changed=bool(self.nodes.changed))
        self._unsettled.update(devices.settle(self.nodes.by_key, most))
        if devices.catalogue != catalogue:
            self._unsettle_all()

    def _as_counted(self, pods: Mapping[str, PodRecord] | None) -> dict[str, PodRecord]:
        counted = dict(pods or {})
        for key, (footprint, standing) in counted.items():
            if footprint.by_rule:
                counted[key] = PodRecord(footprint.by_rule[self._rule], standing)
        return counted

    def _count(self, place: Place) -> None:
        pods = self._as_counted(self.pods.by_place.get(place))
        if isinstance(place, Pending):
            awaited = devices_awaited(pods.values(), self._objects.get(CLAIMS, {}), self._devices.catalogue)
            self._pending[place] = Waiting(
                pods, total([awaited, *(pod.footprint.requests for pod in pods.values())])
            )
            return
        old = self._accounts.get(place)
        if node := self.nodes.by_key.get(place):
            nominees, devices = self._as_counted(self.pods.nominees.get(place)), self._devices.on(place)
            new, change = make_account(node, pods, nominees, devices, self._devices.catalogue, old=old)
            self._accounts[place] = new
            self._namespaces.move(old, new, change)
        elif old:
            del self._accounts[place]  # Its pods, if any, count once it is back.
            self._namespaces.move(old, None, Turnover((), list(old.pods.values())))

    def statement(self, without: Collection[str] = ()) -> Statement:
        self.settle(without=without)
        return Statement(
            accounts=dict(self._accounts),
            pending=dict(self._pending),
            namespaces=self._namespaces.accounts(),
            objects=self._objects,
            devices=self._devices.summary(),
            partial=self.partial,
            unread_rules=self.unread_rules,
        )
