{{- if .Values.serviceMonitor.enabled }}
{{- $fixed := dict "port" "metrics" "honorLabels" true "scheme" (ternary "https" "http" .Values.webConfig.tls) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "headroom.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "headroom.selector" . | nindent 6 }}
  endpoints:
    {{- merge $fixed .Values.serviceMonitor.endpoint | list | toYaml | nindent 4 }}
{{- end }}
