"""A statement made ready for questions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from statistics import fmean
from typing import Any

from exporter.accounting.amounts import total
from exporter.accounting.ledger import Statement
from exporter.accounting.quantity import PODS, STANDARD, Amounts, is_device
from exporter.accounting.records import PodRecord
from exporter.placement.constraints import Constraints
from exporter.placement.crowds import Crowd
from exporter.placement.filters import devices, volumes
from exporter.placement.nodesets import Nodes, members
from exporter.placement.room import Column, Room
from exporter.placement.rules import Pod, Rules, Situation
from exporter.placement.scene import Scene
from exporter.placement.state import State
from exporter.placement.steps import Steps

_PLENTY = 2**40
_STANDARD = frozenset(STANDARD)


class Cluster:
    def __init__(self, statement: Statement, decode: Callable[[bytes], Constraints]) -> None:
        self.statement = statement
        self.scene = Scene(statement)
        self.index = self.scene.index
        self.root = State(Room({}, len(self.index.nodes)), self.index.all)  # As things are.
        # By node, what pods of negative priority hold. It counts as free.
        self.yielded: dict[int, Amounts] = {}
        self._typical: dict[str, float] = {}  # By resource, the mean over the nodes that have it.
        self._decode = decode
        self._constraints: dict[bytes, Constraints] = {}
        self._rules: defaultdict[tuple[object, ...], dict[int, Rules]] = defaultdict(dict)  # By situation.

    def prepare(self, newcomers: Iterable[Constraints] = ()) -> Steps[None]:
        """Call this once, before any question. `newcomers` are the pods in manifests."""
        for constraints in newcomers:
            self._meet(constraints)
        free, residents = [], Crowd()
        for number in range(len(self.scene.accounts)):
            free.append(self._move_in(number, residents))
            yield
        yield from residents.journal(self.scene, self.root, 1)
        for waiting in self.statement.pending.values():
            for record in waiting.pods.values():
                self.constraints(record)
                yield
        for resource in sorted({name for amounts in free for name in amounts}):
            self.root.room[resource] = Column([amounts.get(resource, 0) for amounts in free])
            offered = [
                node.allocatable[resource] for node in self.index.nodes if resource in node.allocatable
            ]
            self._typical[resource] = fmean(offered) if offered else float("inf")
            yield

    def dismantle(self) -> Steps[None]:
        """Freeing it all at once would hold a server up for over a tenth of a second."""
        self.scene.forget()
        yield from self.root.dismantle()
        caches: list[dict[Any, Any]] = [*self._rules.values(), self._constraints]
        for cache in caches:
            while cache:
                cache.popitem()
                yield

    def _move_in(self, number: int, residents: Crowd) -> Amounts:
        """Add a node's pods to the others, and return what it has free: less than nothing if overbooked."""
        account = self.scene.accounts[number]
        nominees = {key: record for key, record in account.nominees.items() if not record.standing.yields}
        with_volumes, yielding = {}, []
        for key, record in ({**account.as_asked, **nominees} if nominees else account.as_asked).items():
            constraints = self.constraints(record)
            residents.add(constraints, number)
            if constraints.claims or constraints.new_volumes:
                with_volumes[key] = constraints
            if record.standing.yields:
                yielding.append(record.footprint.requests)
        free = total(
            [
                account.node.allocatable,
                *yielding,
                volumes.slots_free(self.scene, account.node.name, with_volumes),
            ]
        )
        for booked in (account.requests, *(record.footprint.requests for record in nominees.values())):
            for resource, amount in booked.items():
                free[resource] = free.get(resource, 0) - amount
        if account.devices:
            self.root.stocks[number] = account.devices.stock
            free |= dict.fromkeys(account.node.dynamic, _PLENTY)  # The devices filter judges these.
        if yielding:
            self.yielded[number] = total(yielding)
        return free

    def _meet(self, constraints: Constraints) -> None:
        self.scene.namespaces.add(constraints.namespace)
        for term in constraints.anti_affinity:
            self.scene.anti_affinities[term] = None

    def constraints(self, record: PodRecord) -> Constraints:
        data = record.standing.constraints
        if data not in self._constraints:
            self._constraints[data] = self._decode(data)
            self._meet(self._constraints[data])
        return self._constraints[data]

    def pod(
        self, key: str, record: PodRecord, home: int | None = None, constraints: Constraints | None = None
    ) -> Pod:
        """`constraints` are for a newcomer, and must outlive this cluster."""
        constraints = constraints or self.constraints(record)
        # Where it runs is the best evidence of its system.
        os = constraints.os if home is None else self.index.nodes[home].os
        requests = record.footprint.requests
        extended: tuple[tuple[str, int], ...] = ()
        if not _STANDARD.issuperset(requests):
            extended = tuple((name, requests[name]) for name in requests if is_device(name))
        entries, gist = constraints.device_claims, None
        claims = record.standing.device_claims
        if record.standing.made_for:
            made = dict(zip(record.standing.made_for, claims, strict=False))
            entries, gist = devices.own_claims(self.scene, constraints, made, is_bound=home is not None)
        by_constraints = self._rules[os, extended, home is not None, gist]
        rules = by_constraints.get(id(constraints))
        if rules is None:
            situation = Situation(os, extended, entries, is_bound=home is not None)
            rules = by_constraints[id(constraints)] = Rules(self.scene, constraints, situation)
        held = devices.held_by(self.scene, constraints, claims) if claims and home is not None else ()
        return Pod(
            key, record, rules, {**requests, **rules.slots} if rules.slots else requests, home, None, held
        )

    def residents(self, nodes: Nodes) -> Iterable[tuple[str, PodRecord, int]]:
        for number in members(nodes):
            pods: Mapping[str, PodRecord] = self.scene.accounts[number].as_asked
            for key in sorted(pods):  # The same state must give the same answer, however it came about.
                yield key, pods[key], number

    def neighbours(self, namespace: str) -> list[Constraints]:
        """One for each pod of the namespace, pending ones included."""
        bound = [
            pod
            for pod, nodes, _ in self.root.journal.read(namespace, None)
            if not pod.nominated
            for _ in nodes
        ]
        pending = [record for waiting in self.statement.pending.values() for record in waiting.pods.values()]
        return bound + [
            self.constraints(record) for record in pending if record.standing.namespace == namespace
        ]

    def bulk(self, needs: Amounts) -> tuple[float, str]:
        """The largest share of a typical node that these needs take, and of which resource."""
        share, bulkiest = 0.0, PODS
        for resource, amount in needs.items():
            part = amount / self._typical.get(resource, 1)
            if part > share:
                share, bulkiest = part, resource
        return share, bulkiest
