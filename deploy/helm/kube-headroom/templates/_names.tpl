{{/*
`helm upgrade --reuse-values` brings no new defaults, so a value may be absent. This is "true" unless the
value at `key` of the mapping `in` is false.
*/}}
{{- define "headroom.isOn" -}}
{{- if ne (get (.in | default dict) .key | toString) "false" }}true{{ end -}}
{{- end -}}

{{- define "headroom.enabled" -}}
{{- include "headroom.isOn" (dict "in" (dict "enabled" .Values.enabled) "key" "enabled") -}}
{{- end -}}

{{- define "headroom.app" -}}
{{- .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "headroom.name" -}}
{{- $app := include "headroom.app" . -}}
{{- $usual := contains $app .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $app) -}}
{{- .Values.fullnameOverride | default $usual | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "headroom.serviceAccount" -}}
{{- $isOurs := include "headroom.isOn" (dict "in" .Values.serviceAccount "key" "create") -}}
{{- $name := (.Values.serviceAccount).name | default (and $isOurs (include "headroom.name" .)) -}}
{{- required "serviceAccount.create: false needs serviceAccount.name" $name -}}
{{- end -}}

{{- define "headroom.selector" -}}
app.kubernetes.io/name: {{ include "headroom.app" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Takes `root`, and further `labels`. Nothing overrides the selector's. */}}
{{- define "headroom.labels" -}}
{{- $version := dict "app.kubernetes.io/version" .root.Chart.AppVersion -}}
{{- $selector := include "headroom.selector" .root | fromYaml -}}
{{- merge $selector (.labels | default dict) (.root.Values.commonLabels | default dict) $version | toYaml -}}
{{- end -}}

{{/* Takes `root`, and optionally `name`, `labels` and `annotations`. */}}
{{- define "headroom.metadata" -}}
name: {{ .name | default (include "headroom.name" .root) | quote }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "headroom.labels" . | nindent 2 }}
{{- with .annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* The mapping `defaults` with `given` laid over it. A null removes its key. */}}
{{- define "headroom.overlaid" -}}
{{- range $key, $value := .given }}
{{- $_ := set $.defaults $key $value }}
{{- if kindIs "invalid" $value }}{{ $_ = unset $.defaults $key }}{{ end }}
{{- end }}
{{- toYaml .defaults -}}
{{- end -}}
