{{- define "headroom.name" -}}
{{- contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "headroom.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "headroom.labels" -}}
{{ include "headroom.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end -}}

{{/* Labels come last, so that a caller can add to them. */}}
{{- define "headroom.metadata" -}}
name: {{ include "headroom.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "headroom.labels" . | nindent 2 }}
{{- end -}}
