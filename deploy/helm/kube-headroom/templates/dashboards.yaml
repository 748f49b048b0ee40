{{- if and (include "headroom.enabled" .) .Values.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "headroom.metadata" (dict "root" . "labels" .Values.dashboards.labels "annotations" .Values.dashboards.annotations) | nindent 2 }}
data:
  {{- (.Files.Glob "files/dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
