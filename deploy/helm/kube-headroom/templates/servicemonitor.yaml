{{- if and (include "headroom.enabled" .) .Values.serviceMonitor.enabled }}
{{- $fixed := dict "port" "metrics" "honorLabels" true "scheme" (ternary "https" "http" .Values.webConfig.tls) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "headroom.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "headroom.selector" . | nindent 6 }}
  endpoints:
    {{- merge $fixed .Values.serviceMonitor.endpoint | list | toYaml | nindent 4 }}
{{- end }}
