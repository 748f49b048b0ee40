{{/*
A recording rule with one series for all replicas, from those that are up. Where none is, it repeats its own
last value, so that a restart neither resets a pending alert nor resolves a firing one.
Takes a list: the name, the labels to keep, the expression, and how long to hold.
*/}}
{{- define "headroom.record" -}}
- record: {{ index . 0 }}
  expr: |
    max by (cluster, {{ index . 1 }}) (
      ({{ index . 2 }})
      and on (cluster, job, instance) headroom_up == 1
    )
    or (
      {{ index . 0 }}
      unless on (cluster) headroom_up == 1
      and on (cluster) max_over_time(headroom_up[{{ index . 3 }}]) == 1
    )
{{- end -}}
