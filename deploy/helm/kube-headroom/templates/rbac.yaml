{{- $role := printf "%s:%s" .Release.Namespace (include "headroom.name" .) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "headroom.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  labels:
    {{- include "headroom.labels" . | nindent 4 }}
rules:
  {{- .Files.Get "files/rbac-rules.yaml" | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  labels:
    {{- include "headroom.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $role }}
subjects:
  - kind: ServiceAccount
    name: {{ include "headroom.name" . }}
    namespace: {{ .Release.Namespace | quote }}
