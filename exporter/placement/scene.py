"""What the filters know of a cluster, whatever a trial does to it."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

from exporter.accounting.ledger import Statement
from exporter.placement.constraints import PodTerm
from exporter.placement.nodesets import NodeIndex, Nodes
from exporter.placement.tallies import Criteria, Tally

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)


class Scene:
    def __init__(self, statement: Statement) -> None:
        self.accounts = [statement.accounts[name] for name in sorted(statement.accounts)]
        self.index = NodeIndex([account.node for account in self.accounts])
        self.objects: Mapping[str, Mapping[str, Any]] = statement.objects
        self.catalogue, self.shared_devices = statement.devices
        # Of every pod that a question may meet. These are whole before any filter is asked.
        self.namespaces: set[str] = set()
        self.anti_affinities: dict[PodTerm, None] = {}
        self._tallies: dict[tuple[Criteria, str, Nodes], Tally] = {}
        self._shared: dict[Hashable, Any] = {}
        self._worked_out: dict[tuple[object, ...], Any] = {}

    def once(self, work: Callable[..., T], *arguments: object) -> T:
        """`work(self, *arguments)`, remembered."""
        key = work, *arguments
        if key not in self._worked_out:
            self._worked_out[key] = work(self, *arguments)
        result: T = self._worked_out[key]
        return result

    def shared(self, value: H) -> H:
        """The first value that was equal to this one, so that thousands of copies need not be kept."""
        first: H = self._shared.setdefault(value, value)
        return first

    def forget(self) -> None:
        """Some of what is remembered points back here, and would wait for the rare full collection."""
        self._worked_out.clear()

    def tally(self, criteria: Criteria, key: str, among: Nodes | None = None) -> Tally:
        among = self.index.all if among is None else self.shared(among)
        tally = self._tallies.get((criteria, key, among))
        if tally is None:
            exact = [
                (rule.key, rule.values[0])
                for rule in criteria.selector
                if rule.operator == "In" and len(rule.values) == 1
            ]
            tally = Tally(criteria, self.index.topology(key), among, exact[0] if exact else None)
            self._tallies[criteria, key, among] = tally
        return tally
