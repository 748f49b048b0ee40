"""Every metric about the cluster: its name, help, labels and value, each declared once."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from exporter.accounting.accounts import Account
from exporter.accounting.footprint import BOUNDABLE
from exporter.accounting.ledger import Statement
from exporter.accounting.namespaces import NamespaceAccount
from exporter.accounting.nodes import STATUSES
from exporter.accounting.pools import Pool
from exporter.accounting.quantity import PODS, Amounts, in_order, to_base
from exporter.errors import UserError

S = TypeVar("S")
Sample = tuple[tuple[str, ...], float]  # The values of the metric's own labels, and the value.

NODE_LABELS = ("node", "pool")
POOL_LABELS = ("pool",)


class Declaration(NamedTuple, Generic[S]):
    name: str
    help: str
    labels: tuple[str, ...]
    samples: Callable[[S], Iterable[Sample]]
    counter: bool = False
    reads_pods: bool = True  # If not, a node's series hold for as long as its Node and resources do.


def _by_resource(resources: Iterable[str], amounts: Amounts) -> list[Sample]:
    return [((name,), to_base(name, amounts.get(name, 0))) for name in resources]


def _seen(account: Account) -> list[str]:
    unseen = account.unseen
    return [name for name in account.resources if name not in unseen]


def _if_known(value: float | None) -> list[Sample]:
    return [] if value is None else [((), value)]


def _info_labels(keys: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}
    for key in keys:
        name = "label_" + re.sub(r"[^a-zA-Z0-9_]", "_", key)
        if names.setdefault(name, key) != key:
            raise UserError(f"--node-label {names[name]} and {key} would both be exported as {name}")
    return tuple(names)


def node_metrics(kept_labels: Sequence[str] = ()) -> list[Declaration[Account]]:
    """These also have the labels in NODE_LABELS."""
    return [
        Declaration(
            "headroom_node_info",
            "Facts about the node, as labels. Always 1.",
            ("zone", "instance_type", "kubelet_version", *_info_labels(kept_labels)),
            lambda a: [((a.node.zone, a.node.instance_type, a.node.kubelet_version, *a.node.kept_labels), 1)],
            reads_pods=False,
        ),
        Declaration(
            "headroom_node_capacity",
            "What the node has in all.",
            ("resource",),
            lambda a: _by_resource(_seen(a), a.node.capacity),
            reads_pods=False,
        ),
        Declaration(
            "headroom_node_allocatable",
            "What the node offers to pods.",
            ("resource",),
            lambda a: _by_resource(_seen(a), a.node.allocatable),
            reads_pods=False,
        ),
        Declaration(
            "headroom_node_requests",
            "What the node's pods have booked, as the scheduler counts it.",
            ("resource",),
            lambda a: _by_resource(a.resources, a.requests),
        ),
        Declaration(
            "headroom_node_daemon_requests",
            "The part of the requests that comes from DaemonSet and mirror pods.",
            ("resource",),
            lambda a: _by_resource(a.resources, a.daemon_requests),
        ),
        Declaration(
            "headroom_node_limits",
            "The sum of declared pod limits. Only a floor while the resource is unbounded.",
            ("resource",),
            lambda a: _by_resource([name for name in a.resources if name != PODS], a.limits),
        ),
        Declaration(
            "headroom_node_limit_unbounded",
            "1 if any pod on the node has no bound on the resource.",
            ("resource",),
            lambda a: [((name,), name in a.sums.unbounded) for name in BOUNDABLE],
        ),
        Declaration(
            "headroom_node_unbounded_pods",
            "Pods on the node that have no bound on the resource.",
            ("resource",),
            lambda a: [((name,), a.sums.unbounded.get(name, 0)) for name in BOUNDABLE],
        ),
        Declaration(
            "headroom_node_daemon_unbounded_pods",
            "The part of those that are DaemonSet and mirror pods.",
            ("resource",),
            lambda a: [((name,), a.sums.daemon_unbounded.get(name, 0)) for name in BOUNDABLE],
        ),
        Declaration(
            "headroom_node_swap_capacity_bytes",
            "The node's swap. Absent where the kubelet is too old to tell.",
            (),
            lambda a: _if_known(a.node.swap),
            reads_pods=False,
        ),
        Declaration(
            "headroom_node_swap_eligible_pods",
            "Pods that could swap if the node had swap. Assumes LimitedSwap, which the API does not reveal.",
            (),
            lambda a: [((), a.swap_eligible_pods)],
        ),
        Declaration(
            "headroom_node_swap_allowance_bytes",
            "Swap granted to the eligible pods, on nodes with swap. "
            "Assumes LimitedSwap, which the API does not reveal.",
            (),
            lambda a: _if_known(a.swap_allowance),
        ),
        Declaration(
            "headroom_node_condition",
            "1 for the status that the condition has, and 0 for the other two.",
            ("condition", "status"),
            lambda a: [
                ((kind, status), status == condition.status)
                for kind, condition in a.node.conditions.items()
                for status in STATUSES
            ],
            reads_pods=False,
        ),
        Declaration(
            "headroom_node_condition_last_transition_timestamp_seconds",
            "When the condition last changed, where the node reports it.",
            ("condition",),
            lambda a: [((kind,), held.since) for kind, held in a.node.conditions.items() if held.since],
            reads_pods=False,
        ),
        Declaration(
            "headroom_node_cordoned",
            "1 if the node is cordoned.",
            (),
            lambda a: [((), a.node.cordoned)],
            reads_pods=False,
        ),
        Declaration(
            "headroom_node_schedulable",
            "1 if the node is ready, uncordoned, free of pressure and not on its way in or out.",
            (),
            lambda a: [((), not a.node.obstacles)],
            reads_pods=False,
        ),
    ]


def pool_metrics(shapes: Mapping[str, Amounts]) -> list[Declaration[Pool]]:
    """These also have the labels in POOL_LABELS."""
    return [
        Declaration(
            "headroom_pool_info",
            "Facts about the pool, as labels. Always 1.",
            ("os", "dedicated", "autoscaler"),
            lambda pool: [
                ((pool.os, "true" if pool.taints else "false", "karpenter" if pool.karpenter else ""), 1)
            ],
        ),
        Declaration(
            "headroom_pool_free",
            "Allocatable less requests, summed over the pool's open nodes.",
            ("resource",),
            lambda pool: [
                ((name,), to_base(name, pool.free(name))) for name in filter(pool.knows, pool.resources)
            ],
        ),
        Declaration(
            "headroom_pool_largest_free",
            "The most that is free on any one open node.",
            ("resource",),
            lambda pool: [
                ((name,), to_base(name, pool.largest_free(name)))
                for name in filter(pool.knows, pool.resources)
            ],
        ),
        Declaration(
            "headroom_pool_free_after_loss",
            "The amount left after the worst loss of one node or zone. Pods may be stranded even above 0.",
            ("resource", "domain"),
            lambda pool: [
                ((name, domain), to_base(name, left))
                for name in filter(pool.knows, pool.resources)
                for domain, left in pool.free_after_loss(name).items()
            ],
        ),
        Declaration(
            "headroom_pool_fits",
            "How many more plain pods of the shape fit.",
            ("shape",),
            lambda pool: [
                ((name,), pool.fits(shape)) for name, shape in shapes.items() if all(map(pool.knows, shape))
            ],
        ),
        Declaration(
            "headroom_pool_takes_shape",
            "1 if a plain Linux pod of the shape may enter the pool, so that its fits count in a total.",
            ("shape",),
            lambda pool: [((name,), pool.takes(shape)) for name, shape in shapes.items()],
        ),
    ]


CLUSTER_METRICS: list[Declaration[Statement]] = [
    Declaration(
        "headroom_pending_requests",
        "What the pods that have no node ask for.",
        ("state", "resource"),
        lambda statement: [
            ((state.value, name), to_base(name, waiting.requests.get(name, 0)))
            for state, waiting in statement.pending.items()
            for name in in_order(*(other.requests for other in statement.pending.values()))
        ],
    ),
    Declaration(
        "headroom_shared_devices",
        "Devices that several nodes reach, and that so belong to none.",
        ("class", "state"),
        lambda statement: [
            ((name, state), count)
            for name, states in statement.devices.shared_by_class().items()
            for state, count in states.items()
        ],
    ),
]

NAMESPACE_METRICS: list[Declaration[NamespaceAccount]] = [
    Declaration(
        "headroom_namespace_requests",
        "What the namespace's pods have booked in the pool, of cpu, memory and devices.",
        ("pool", "resource"),
        lambda account: [
            ((pool, name), to_base(name, amount))
            for pool, booked in account.requests.items()
            for name, amount in booked.items()
        ],
    ),
    Declaration(
        "headroom_namespace_unbounded_pods",
        "The namespace's pods on nodes that have no bound on the resource.",
        ("resource",),
        lambda account: [((name,), pods) for name, pods in account.unbounded_pods.items()],
    ),
    Declaration(
        "headroom_namespace_mixed_swap_workloads",
        "Workloads, DaemonSets aside, with swap-eligible pods both on nodes with swap and on nodes without.",
        (),
        lambda account: [((), account.mixed_swap_workloads)],
    ),
]
