{{- if include "headroom.enabled" . }}
{{- $role := printf "%s:%s" .Release.Namespace (include "headroom.name" .) }}
{{- $account := .Values.serviceAccount | default dict }}
{{- $name := include "headroom.serviceAccount" . }}
{{- if include "headroom.isOn" (dict "in" $account "key" "create") }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "headroom.metadata" (dict "root" . "name" $name "labels" $account.labels "annotations" $account.annotations) | nindent 2 }}
{{- if not (include "headroom.isOn" (dict "in" $account "key" "automount")) }}
automountServiceAccountToken: false
{{- end }}
{{- end }}
{{- if include "headroom.isOn" (dict "in" .Values.rbac "key" "create") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  labels:
    {{- include "headroom.labels" (dict "root" .) | nindent 4 }}
rules:
  {{- .Files.Get "files/rbac-rules.yaml" | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  labels:
    {{- include "headroom.labels" (dict "root" .) | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ $name | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- end }}
