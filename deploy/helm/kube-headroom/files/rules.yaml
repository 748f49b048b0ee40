# The one source of the rules. Helm fills in the thresholds; [[ ]] is left for Prometheus to expand.
{{- $t := .Values.prometheusRule.thresholds }}
rules:
{{ include "headroom.record" (dict "name" "node:headroom_pressure:max" "by" "node, pool, condition" "hold" $t.blindHold
  "expr" `headroom_node_condition{condition=~"(Memory|Disk|PID)Pressure", status="true"}`) }}
{{ include "headroom.record" (dict "name" "node:headroom_silent:max" "by" "node, pool" "hold" $t.blindHold
  "expr" `headroom_node_condition{condition="Ready", status="unknown"}`) }}
{{ include "headroom.record" (dict "name" "node:headroom_has_swap:max" "by" "node, pool" "hold" $t.blindHold
  "expr" `headroom_node_swap_capacity_bytes > bool 0`) }}
{{ include "headroom.record" (dict "name" "node:headroom_memory_limits:ratio" "by" "node, pool" "hold" $t.blindHold
  "expr" `headroom_node_limits{resource="memory"} / (headroom_node_allocatable{resource="memory"} > 0)`) }}
{{ include "headroom.record" (dict "name" "pool:headroom_stranded_for_room:max" "by" "pool" "hold" $t.blindHold
  "expr" `headroom_node_stranded_pods{reason="room"} unless on (cluster, job, instance, pool) headroom_pool_info{autoscaler="karpenter"}`) }}
{{ include "headroom.record" (dict "name" "cluster:headroom_unschedulable_pods:max" "by" "state" "hold" $t.blindHold
  "expr" `headroom_pending_requests{state="unschedulable", resource="pods"}`) }}
- record: pool:headroom_nodes:count
  expr: count by (cluster, pool) (node:headroom_silent:max)
- record: pool:headroom_nodes_under_pressure:count
  expr: sum by (cluster, pool) (max by (cluster, pool, node) (node:headroom_pressure:max))

{{- range $kind, $short := dict "Memory" "memory" "Disk" "disk space or inodes" "PID" "process IDs" }}
- alert: HeadroomNode{{ $kind }}Pressure
  expr: node:headroom_pressure:max{condition="{{ $kind }}Pressure"} == 1
  for: {{ $t.pressureFor }}
  labels: {severity: warning}
  annotations:
    summary: A node is short of {{ $short }}.
    description: >-
      [[ $labels.node ]] in pool [[ $labels.pool ]] reports {{ $kind }}Pressure. It takes no ordinary pods and may evict some.
{{- end }}

- alert: HeadroomNodePressureRecurring
  # Episodes that have ended, and the one that may be going on.
  expr: resets(node:headroom_pressure:max[{{ $t.recurringWindow }}]) + node:headroom_pressure:max >= {{ $t.recurringEpisodes }}
  labels: {severity: warning}
  annotations:
    summary: Pressure keeps returning to a node.
    description: >-
      [[ $labels.node ]] has had [[ $value ]] episodes of [[ $labels.condition ]] in {{ $t.recurringWindow }}.

- alert: HeadroomPoolUnderPressure
  expr: |
    (pool:headroom_nodes_under_pressure:count >= {{ $t.poolPressureNodes }}) / pool:headroom_nodes:count >= {{ $t.poolPressureShare }}
  for: {{ $t.pressureFor }}
  labels: {severity: critical}
  annotations:
    summary: A large share of a pool is under pressure.
    description: >-
      [[ $value | humanizePercentage ]] of the nodes in pool [[ $labels.pool ]] are under pressure.

- alert: HeadroomNodePressureUnknown
  expr: node:headroom_silent:max == 1
  for: {{ $t.silentFor }}
  labels: {severity: warning}
  annotations:
    summary: A kubelet is silent, so its node's pressure is unknown.
    description: >-
      [[ $labels.node ]] in pool [[ $labels.pool ]] has stopped reporting. No pressure alert can fire for it.

- alert: HeadroomPoolCannotLoseNode
  expr: |
    pool:headroom_stranded_for_room:max{pool!~{{ quote $t.lossIgnoredPools }}} > 0
    and on (cluster, pool) pool:headroom_nodes:count >= {{ $t.lossMinNodes }}
  for: {{ $t.lossFor }}
  labels: {severity: warning}
  annotations:
    summary: A pool lacks the room for the loss of a node.
    description: >-
      Losing one node of pool [[ $labels.pool ]] would leave up to [[ $value ]] pods with no node that has the room.

- alert: HeadroomPodsUnschedulable
  expr: cluster:headroom_unschedulable_pods:max > 0
  for: {{ $t.unschedulableFor }}
  labels: {severity: warning}
  annotations:
    summary: Pods cannot be scheduled.
    description: >-
      The scheduler finds no node for [[ $value ]] pods.

- alert: HeadroomNodeMemoryOvercommitted
  expr: node:headroom_memory_limits:ratio > {{ $t.memoryLimitRatio }}
  for: {{ $t.memoryLimitFor }}
  labels: {severity: info}
  annotations:
    summary: A node's memory limits are far over what it has.
    description: >-
      Declared memory limits on [[ $labels.node ]] come to [[ $value | humanizePercentage ]] of allocatable.

- alert: HeadroomPoolSwapPartial
  expr: avg by (cluster, pool) (node:headroom_has_swap:max) > 0 < 1
  for: {{ $t.partialSwapFor }}
  labels: {severity: info}
  annotations:
    summary: Only part of a pool has swap.
    description: >-
      [[ $value | humanizePercentage ]] of the nodes in pool [[ $labels.pool ]] have swap, so a pod's fate depends on where it lands.

- alert: HeadroomBlind
  # One alert for absent and blind, so that a crash loop between the two does not reset it.
  expr: |
    group by (cluster) (last_over_time(headroom_up[1d])) unless on (cluster) headroom_up == 1
    or absent_over_time(headroom_up[1d])
  for: {{ $t.blindFor }}
  labels: {severity: critical}
  annotations:
    summary: kube-headroom is absent or cannot see the cluster.
    description: >-
      No replica has a current view. Other Headroom alerts keep their last state for {{ $t.blindHold }}, and then resolve whether or not the trouble has passed.
