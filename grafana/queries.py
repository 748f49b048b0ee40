"""The pieces that every dashboard query is made of."""

CLUSTER = 'cluster="$cluster"'  # Also matches series with no such label, when the variable is empty.
POOL = 'pool=~"$pool"'
NODE = 'node="$node"'


def of_replicas(expression: str, by: str) -> str:
    """One series for all replicas, taken only from those that are up. Blind therefore means no data."""
    return f"max by ({by}) ({expression} and on (job, instance) headroom_up{{{CLUSTER}}} == 1)"


def fresh(metric: str, by: str, *matchers: str) -> str:
    selector = ", ".join((CLUSTER, *matchers))
    return of_replicas(f"headroom_{metric}{{{selector}}}", by)


def resource(name: str) -> str:
    return f'resource="{name}"'
