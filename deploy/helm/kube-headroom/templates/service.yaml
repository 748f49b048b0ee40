{{- if include "headroom.enabled" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "headroom.metadata" (dict "root" .) | nindent 2 }}
spec:
  # Headless, so that each replica is scraped as itself. A blind one must be scraped too, to say so.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "headroom.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 10180, targetPort: metrics}
{{- end }}
