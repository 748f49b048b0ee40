# Made from the Helm chart by `make generate`.
groups:
- name: kube-headroom
  rules:
  - record: node:headroom_pressure:max
    expr: |
      max by (cluster, node, pool, condition) (
        (headroom_node_condition{condition=~"(Memory|Disk|PID)Pressure", status="true"})
        and on (cluster, job, instance) headroom_up == 1
      )
      or (
        node:headroom_pressure:max
        unless on (cluster) headroom_up == 1
        and on (cluster) max_over_time(headroom_up[15m]) == 1
      )
  - record: node:headroom_silent:max
    expr: |
      max by (cluster, node, pool) (
        (headroom_node_condition{condition="Ready", status="unknown"})
        and on (cluster, job, instance) headroom_up == 1
      )
      or (
        node:headroom_silent:max
        unless on (cluster) headroom_up == 1
        and on (cluster) max_over_time(headroom_up[15m]) == 1
      )
  - record: node:headroom_has_swap:max
    expr: |
      max by (cluster, node, pool) (
        (headroom_node_swap_capacity_bytes > bool 0)
        and on (cluster, job, instance) headroom_up == 1
      )
      or (
        node:headroom_has_swap:max
        unless on (cluster) headroom_up == 1
        and on (cluster) max_over_time(headroom_up[15m]) == 1
      )
  - record: node:headroom_memory_limits:ratio
    expr: |
      max by (cluster, node, pool) (
        (headroom_node_limits{resource="memory"} / (headroom_node_allocatable{resource="memory"} > 0))
        and on (cluster, job, instance) headroom_up == 1
      )
      or (
        node:headroom_memory_limits:ratio
        unless on (cluster) headroom_up == 1
        and on (cluster) max_over_time(headroom_up[15m]) == 1
      )
  - record: pool:headroom_stranded_for_room:max
    expr: |
      max by (cluster, pool) (
        (headroom_node_stranded_pods{reason="room"} unless on (cluster, job, instance, pool) headroom_pool_info{autoscaler="karpenter"})
        and on (cluster, job, instance) headroom_up == 1
      )
      or (
        pool:headroom_stranded_for_room:max
        unless on (cluster) headroom_up == 1
        and on (cluster) max_over_time(headroom_up[15m]) == 1
      )
  - record: cluster:headroom_unschedulable_pods:max
    expr: |
      max by (cluster, state) (
        (headroom_pending_requests{state="unschedulable", resource="pods"})
        and on (cluster, job, instance) headroom_up == 1
      )
      or (
        cluster:headroom_unschedulable_pods:max
        unless on (cluster) headroom_up == 1
        and on (cluster) max_over_time(headroom_up[15m]) == 1
      )
  - record: pool:headroom_nodes:count
    expr: count by (cluster, pool) (node:headroom_silent:max)
  - record: pool:headroom_nodes_under_pressure:count
    expr: sum by (cluster, pool) (max by (cluster, pool, node) (node:headroom_pressure:max))
  - alert: HeadroomNodeDiskPressure
    annotations:
      description: '{{ $labels.node }} in pool {{ $labels.pool }} reports DiskPressure. It takes no ordinary pods
        and may evict some.'
      runbook: docs/alerts.md#headroomnodediskpressure
      summary: A node is short of disk space or inodes.
    expr: node:headroom_pressure:max{condition="DiskPressure"} == 1
    for: 1m
    labels:
      namespace: kube-headroom
      severity: warning
  - alert: HeadroomNodeMemoryPressure
    annotations:
      description: '{{ $labels.node }} in pool {{ $labels.pool }} reports MemoryPressure. It takes no ordinary pods
        and may evict some.'
      runbook: docs/alerts.md#headroomnodememorypressure
      summary: A node is short of memory.
    expr: node:headroom_pressure:max{condition="MemoryPressure"} == 1
    for: 1m
    labels:
      namespace: kube-headroom
      severity: warning
  - alert: HeadroomNodePIDPressure
    annotations:
      description: '{{ $labels.node }} in pool {{ $labels.pool }} reports PIDPressure. It takes no ordinary pods
        and may evict some.'
      runbook: docs/alerts.md#headroomnodepidpressure
      summary: A node is short of process IDs.
    expr: node:headroom_pressure:max{condition="PIDPressure"} == 1
    for: 1m
    labels:
      namespace: kube-headroom
      severity: warning
  - alert: HeadroomNodePressureRecurring
    annotations:
      description: '{{ $labels.node }} has had {{ $value }} episodes of {{ $labels.condition }} in 2h.'
      runbook: docs/alerts.md#headroomnodepressurerecurring
      summary: Pressure keeps returning to a node.
    expr: resets(node:headroom_pressure:max[2h]) + node:headroom_pressure:max >= 3
    labels:
      namespace: kube-headroom
      severity: warning
  - alert: HeadroomPoolUnderPressure
    annotations:
      description: '{{ $value | humanizePercentage }} of the nodes in pool {{ $labels.pool }} are under pressure.'
      runbook: docs/alerts.md#headroompoolunderpressure
      summary: A large share of a pool is under pressure.
    expr: |
      (pool:headroom_nodes_under_pressure:count >= 2) / pool:headroom_nodes:count >= 0.3
    for: 1m
    labels:
      namespace: kube-headroom
      severity: critical
  - alert: HeadroomNodePressureUnknown
    annotations:
      description: '{{ $labels.node }} in pool {{ $labels.pool }} has stopped reporting. No pressure alert can fire
        for it.'
      runbook: docs/alerts.md#headroomnodepressureunknown
      summary: A kubelet is silent, so its node's pressure is unknown.
    expr: node:headroom_silent:max == 1
    for: 5m
    labels:
      namespace: kube-headroom
      severity: warning
  - alert: HeadroomPoolCannotLoseNode
    annotations:
      description: Losing one node of pool {{ $labels.pool }} would leave up to {{ $value }} pods with no node that
        has the room.
      runbook: docs/alerts.md#headroompoolcannotlosenode
      summary: A pool lacks the room for the loss of a node.
    expr: |
      pool:headroom_stranded_for_room:max{pool!~"control-plane"} > 0
      and on (cluster, pool) pool:headroom_nodes:count >= 2
    for: 1h
    labels:
      namespace: kube-headroom
      severity: warning
  - alert: HeadroomPodsUnschedulable
    annotations:
      description: The scheduler finds no node for {{ $value }} pods.
      runbook: docs/alerts.md#headroompodsunschedulable
      summary: Pods cannot be scheduled.
    expr: cluster:headroom_unschedulable_pods:max > 0
    for: 15m
    labels:
      namespace: kube-headroom
      severity: warning
  - alert: HeadroomNodeMemoryOvercommitted
    annotations:
      description: Declared memory limits on {{ $labels.node }} come to {{ $value | humanizePercentage }} of allocatable.
      runbook: docs/alerts.md#headroomnodememoryovercommitted
      summary: A node's memory limits are far over what it has.
    expr: node:headroom_memory_limits:ratio > 2
    for: 1h
    labels:
      namespace: kube-headroom
      severity: info
  - alert: HeadroomPoolSwapPartial
    annotations:
      description: '{{ $value | humanizePercentage }} of the nodes in pool {{ $labels.pool }} have swap, so a pod''s
        fate depends on where it lands.'
      runbook: docs/alerts.md#headroompoolswappartial
      summary: Only part of a pool has swap.
    expr: avg by (cluster, pool) (node:headroom_has_swap:max) > 0 < 1
    for: 1h
    labels:
      namespace: kube-headroom
      severity: info
  - alert: HeadroomBlind
    annotations:
      description: No replica has a current view. Other Headroom alerts keep their last state for 15m, and then
        resolve whether or not the trouble has passed.
      runbook: docs/alerts.md#headroomblind
      summary: kube-headroom is absent or cannot see the cluster.
    expr: |
      group by (cluster) (last_over_time(headroom_up[1d])) unless on (cluster) headroom_up == 1
      or absent_over_time(headroom_up[1d])
    for: 3m
    labels:
      namespace: kube-headroom
      severity: critical
