{{/*
A recording rule with one series for all replicas, from those that are up. Where none is, it repeats its own
last value, so that a restart neither resets a pending alert nor resolves a firing one.
Takes its `name`, the labels to group `by`, the `expr`, and how long to `hold`.
*/}}
{{- define "headroom.record" -}}
- record: {{ .name }}
  expr: |
    max by (cluster, {{ .by }}) (
      ({{ .expr }})
      and on (cluster, job, instance) headroom_up == 1
    )
    or (
      {{ .name }}
      unless on (cluster) headroom_up == 1
      and on (cluster) max_over_time(headroom_up[{{ .hold }}]) == 1
    )
{{- end -}}
