"""The overview. No panel returns a series for every node, so it stays usable at 5,000."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from grafana import panels
from grafana.panels import ANY_IS_BAD, FULLNESS, NEUTRAL, Column, Panel, bars, figure, graph, grid
from grafana.queries import CLUSTER, POOL, fresh, of_replicas, resource

_PRESSURE = 'condition=~"(Memory|Disk|PID)Pressure"'
_DEVICES = 'resource=~".+/.+"'
_UNITS = {"cpu": "short", "memory": "bytes", "pods": "none"}
_NAMES = {"cpu": "CPU", "memory": "Memory", "pods": "Pods"}
# The pools that the user has picked. A label that no series has matches `$pool` only while that is All.
_CHOSEN = fresh("pool_info", "pool", POOL, 'no_such_label!~"$pool"')


def _of_pool(metric: str, name: str, *more: str) -> str:
    return fresh(f"pool_{metric}", "pool", POOL, resource(name), *more)


def _of_nodes(metric: str, *matchers: str) -> str:
    return fresh(f"node_{metric}", "pool, node", POOL, *matchers)


def _pool_total(metric: str, name: str) -> str:
    """Each replica is summed first, so that few series have to be matched."""
    return f"sum by (job, instance, pool) (headroom_node_{metric}{{{CLUSTER}, {POOL}, {resource(name)}}})"


def _booked(name: str) -> str:
    return of_replicas(f"{_pool_total('requests', name)} / ({_pool_total('allocatable', name)} > 0)", "pool")


def _pending(name: str, *more: str) -> str:
    return fresh("pending_requests", "state", resource(name), *more)


def _summary() -> list[Panel]:
    contact = f"min by (job, instance) (headroom_informer_last_contact_timestamp_seconds{{{CLUSTER}}})"
    pressed = _of_nodes("condition", _PRESSURE, 'status="true"')
    silent = _of_nodes("condition", 'condition="Ready"', 'status="unknown"')
    machines = _of_nodes("schedulable", 'pool!~"fargate|virtual"')
    return [
        panels.freshness(),
        figure(
            "Last contact",
            "The most that the best replica's figures can lag. Up to half a minute is normal.",
            f"time() - max({contact})",
            "s",
            [(None, "text"), (90, "red")],
        ),
        figure(
            "Schedulable nodes",
            "Ready, uncordoned and free of pressure.",
            f"sum({machines})",
        ),
        figure(
            "Under pressure",
            "Nodes short of memory, disk or process IDs.",
            f"sum({pressed})",
            steps=ANY_IS_BAD,
        ),
        figure(
            "Silent nodes",
            "Their kubelets do not report: pressure is unknown.",
            f"sum({silent})",
            steps=ANY_IS_BAD,
        ),
        figure(
            "Unschedulable pods",
            "Pods for which the scheduler finds no node, in the whole cluster.",
            _pending("pods", 'state="unschedulable"'),
            steps=ANY_IS_BAD,
        ),
    ]


def _room() -> list[Panel]:
    ordinary = fresh("pool_info", "pool", 'os="linux"', 'dedicated="false"')
    free = [
        figure(
            f"{_NAMES[name]} free",
            "Allocatable less requests, on the open nodes of undedicated Linux pools or of the chosen pools.",
            f"sum({_of_pool('free', name)} * ({ordinary} or {_CHOSEN} or 0 * {_of_pool('free', name)}))",
            unit,
        )
        for name, unit in _UNITS.items()
    ]
    fits, takes = (fresh(metric, "pool, shape", POOL) for metric in ("pool_fits", "pool_takes_shape"))
    counted = f"({fits} and on (pool) {_CHOSEN}) or {fits} * {takes}"
    about = "For each --shape, as `fit` counts: in the pools that it may enter, or in the chosen ones."
    return [*free, bars("More pods that fit", about, "{{shape}}", f"sum by (shape) ({counted})", "none")]


def _pools() -> Panel:
    columns = []
    for name in ("cpu", "memory"):
        title, unit = _NAMES[name], _UNITS[name]
        columns += [
            Column(f"{title} booked", _booked(name), "percentunit", FULLNESS),
            Column(f"{title}: largest gap", _of_pool("largest_free", name), unit),
        ]
    about = "The largest gap is the most that one pod could get."
    return grid("Pools", about, columns, empty="-")


def _losses() -> list[Panel]:
    def table(what: str, about: str) -> Panel:
        def stranded(reason: str) -> str:
            return fresh(f"{what}_stranded_pods", f"{what}, pool", POOL, f'reason="{reason}"')

        worst = f"topk(50, {stranded('room')} + {stranded('rules')} + {stranded('uncertain')} / 1e6 > 0)"
        columns = [
            Column(title, f"{stranded(reason)} and {worst}", "none", steps)
            for title, reason, steps in (
                ("No room", "room", ANY_IS_BAD),
                ("Against their rules", "rules", ANY_IS_BAD),
                ("Uncertain", "uncertain", NEUTRAL),
            )
        ]
        return grid(
            f"{what.capitalize()}s that cannot be lost",
            about,
            columns,
            empty="None reported: check that Data is fresh",
        )

    return [
        table("node", "Pods that would find no other node, for the 50 worst. `can-drain NODE` names them."),
        table("zone", "Pods that would find no node outside the zone. `can-drain --zone ZONE` names them."),
    ]


def _troubled_nodes() -> Panel:
    trouble = fresh("node_condition", "node, condition, status", POOL, _PRESSURE, 'status!="false"')
    return grid(
        "Nodes under pressure, or unknown",
        "At most 100 rows. Click a node to open it.",
        [Column("Active", f"topk(100, {trouble} == 1)", "bool_yes_no", ANY_IS_BAD)],
        empty="None reported: check that Data is fresh",
    )


def _fullest_nodes() -> Panel:
    both = 'resource=~"cpu|memory|pods"'
    booked, offered = (
        fresh(f"node_{metric}", "node, resource", POOL, both) for metric in ("requests", "allocatable")
    )
    return grid(
        "Fullest nodes",
        "The 25 highest shares of allocatable that are booked. Click a node to open it.",
        [Column("Booked", f"topk(25, {booked} / ({offered} > 0))", "percentunit", FULLNESS)],
    )


def _devices() -> list[Panel]:
    def of_nodes(metric: str) -> str:
        series = f"headroom_node_{metric}{{{CLUSTER}, {POOL}, {_DEVICES}}}"
        summed = f"sum by (job, instance, pool, resource) ({series})"
        return of_replicas(summed, "pool, resource")

    columns = [
        Column("Present", of_nodes("capacity"), "none"),
        Column("Offered", of_nodes("allocatable"), "none"),
        Column("In use", of_nodes("requests"), "none"),
        Column("Free on open nodes", fresh("pool_free", "pool, resource", POOL, _DEVICES), "none"),
    ]
    about = "From device plugins and from DRA. A class with an extended resource has a row under each name."
    awaited = fresh("pending_requests", "resource", _DEVICES, 'state="unschedulable"')
    shared = fresh("shared_devices", "class, state")
    queries = {"awaited: {{resource}}": awaited, "shared, {{state}}: {{class}}": shared}
    return [
        grid("Devices", about, columns, empty="-"),
        graph(
            "Devices awaited and shared",
            "What unschedulable pods ask for, and devices that several nodes reach.",
            queries,
            "none",
        ),
    ]


def _bookers() -> Panel:
    def booked(name: str) -> str:
        return fresh("namespace_requests", "pool, namespace", POOL, resource(name))

    def share(name: str) -> str:
        offered = of_replicas(_pool_total("allocatable", name), "pool")
        return f"{booked(name)} / on (pool) group_left () ({offered} > 0)"

    largest = f"(topk by (pool) (5, {booked('cpu')}) or topk by (pool) (5, {booked('memory')}))"
    columns = [
        Column(f"{_NAMES[name]} share", f"({share(name)}) and {largest}", "percentunit")
        for name in ("cpu", "memory")
    ]
    about = "Each pool's five largest namespaces by either resource. `workloads --pool POOL` goes further."
    return grid("Who books each pool", about, columns)


def _unbounded_nodes() -> Panel:
    everyone, daemons = (
        _of_nodes(metric, resource("memory")) for metric in ("unbounded_pods", "daemon_unbounded_pods")
    )
    columns = [
        Column("By workloads", f"sum by (pool) ({everyone} > bool {daemons})", "none"),
        Column(
            "Only by DaemonSets",
            f"sum by (pool) (({everyone} == bool {daemons}) * ({daemons} > bool 0))",
            "none",
        ),
    ]
    return grid(
        "Nodes with unbounded memory",
        "Some pod there has no limit. `workloads --unbounded` names them.",
        columns,
    )


def _swap_and_limits() -> list[Panel]:
    def unbounded(name: str) -> str:
        return fresh("namespace_unbounded_pods", "namespace", resource(name))

    worst = f"topk(25, {unbounded('memory')} + {unbounded('cpu')} > 0)"
    return [
        bars(
            "Nodes with swap",
            "As a share of the nodes whose kubelets can tell. A pool where none can is left out.",
            "{{pool}}",
            f"avg by (pool) ({_of_nodes('swap_capacity_bytes')} > bool 0)",
            "percentunit",
        ),
        grid(
            "Workloads that swap on only some nodes",
            "The 25 namespaces with the most, in the whole cluster. `workloads --mixed-swap` names them.",
            [
                Column(
                    "Workloads",
                    f"topk(25, {fresh('namespace_mixed_swap_workloads', 'namespace')} > 0)",
                    "none",
                )
            ],
            empty="None reported: check that Data is fresh",
        ),
        grid(
            "Pods with no limit",
            "The 25 namespaces with the most, in the whole cluster.",
            [Column(_NAMES[name], f"{unbounded(name)} and {worst}", "none") for name in ("memory", "cpu")],
            empty="None reported: check that Data is fresh",
        ),
    ]


def overview() -> Dashboard:
    booked = [
        graph(
            f"{_NAMES[name]} booked",
            "Requests as a share of allocatable.",
            {"{{pool}}": _booked(name)},
            "percentunit",
        )
        for name in ("cpu", "memory")
    ]
    pending = [
        graph(
            f"Pending: {_NAMES[name]}", "What pods with no node ask for.", {"{{state}}": _pending(name)}, unit
        )
        for name, unit in _UNITS.items()
    ]
    node_losses, zone_losses = _losses()
    return panels.board(
        "kube-headroom-overview",
        "Headroom / Overview",
        "Whether the cluster can take more, and where it is tight.",
        [
            (4, _summary()),
            (7, [_troubled_nodes(), node_losses]),
            (4, _room()),
            (8, [_pools()]),
            (9, [_fullest_nodes(), zone_losses]),
            (8, booked),
            (7, pending),
            (7, _devices()),
            (9, [_bookers(), _unbounded_nodes()]),
            (9, _swap_and_limits()),
        ],
    )
