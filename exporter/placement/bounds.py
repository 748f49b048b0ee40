"""A cheap proof that pods find nodes in every order, which spares most node losses their trials.

Take the nodes that have room for the largest pod and for 1/n of all the pods besides. For each resource, the
pods can fill fewer than n of those. A pod that may go to more of them than can be filled is sure of one.
"""

from collections import Counter
from collections.abc import Sequence

from exporter.accounting.amounts import total
from exporter.accounting.pods import largest
from exporter.placement.cluster import Cluster
from exporter.placement.moves import displaces_placeholders
from exporter.placement.nodesets import Nodes
from exporter.placement.rules import Pod
from exporter.placement.state import State

_FRACTIONS = (2, 4, 1, 16)  # Values of n, likeliest first.
_MOST_PODS = 2000  # Beyond this the proof never holds, and trying it would stall a server.


def surely_placed(
    cluster: Cluster, state: State, usable: Nodes, pods: Sequence[Pod], rivals: Sequence[Pod]
) -> bool:
    """`state` may still hold the pods at their old nodes."""
    everyone = [*pods, *rivals]
    if not 0 < len(everyone) <= _MOST_PODS:
        return not pods
    needs = [pod.needs for pod in everyone]
    summed, most = total(needs), largest(*needs)
    roomy: dict[tuple[str, ...], list[tuple[Nodes, int]]] = {}
    arrivals = Counter(topic for pod in everyone for topic in pod.rules.topics)

    def roomy_for(resources: tuple[str, ...]) -> list[tuple[Nodes, int]]:
        """Sets of nodes, each with the number of them that can be filled."""
        sets = [(state.room.surely({name: most[name] for name in resources}, usable), len(everyone) - 1)]
        for n in _FRACTIONS:
            wanted = {name: most[name] + summed[name] // n for name in resources}
            sets.append((state.room.surely(wanted, usable), (n - 1) * len(resources)))
        return sets

    for pod in pods:
        if pod.rules.demand or (cluster.yielded and not displaces_placeholders(pod)):
            return False
        resources = tuple(pod.needs)
        if resources not in roomy:
            roomy[resources] = roomy_for(resources)
        havens, barred = [pod.rules.allowed], 0
        for check in pod.rules.changing:
            havens = [nodes & haven for nodes in havens for haven in check.havens(state)]
            barred += check.barred_by(arrivals)
        if not havens:
            return False
        for haven in havens:
            for nodes, filled in roomy[resources]:
                if (haven & nodes).bit_count() > filled + barred:
                    break
            else:
                return False
    return True
