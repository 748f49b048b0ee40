{{- if .Values.prometheusRule.enabled }}
{{- $settings := .Values.prometheusRule }}
{{- $source := tpl (.Files.Get "files/rules.yaml") . | replace "[[" "{{" | replace "]]" "}}" | fromYaml }}
{{- $rules := list }}
{{- $unknown := $settings.disabled }}
{{- range $rule := required (toString $source.Error) $source.rules }}
  {{- if $rule.alert }}
    {{- $unknown = without $unknown $rule.alert }}
    {{- $_ := set $rule.annotations "runbook" (printf "docs/alerts.md#%s" (lower $rule.alert)) }}
    {{- with $settings.runbookUrl }}
      {{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" . (lower $rule.alert)) }}
    {{- end }}
  {{- end }}
  {{- if not (has $rule.alert $settings.disabled) }}
    {{- $rules = append $rules $rule }}
  {{- end }}
{{- end }}
{{- if $unknown }}
  {{- fail (printf "prometheusRule.disabled names no such alert: %s" (join ", " $unknown)) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "headroom.metadata" . | nindent 2 }}
    {{- with $settings.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: kube-headroom
      rules:
        {{- toYaml $rules | nindent 8 }}
{{- end }}
