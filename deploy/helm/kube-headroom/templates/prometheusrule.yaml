{{- if and (include "headroom.enabled" .) .Values.prometheusRule.enabled }}
{{- $settings := .Values.prometheusRule }}
{{- $source := tpl (.Files.Get "files/rules.yaml") . | replace "[[" "{{" | replace "]]" "}}" | fromYaml }}
{{- $rules := list }}
{{- $perAlert := $settings.labelsByAlert | default dict }}
{{- $unknown := concat $settings.disabled (keys $perAlert) }}
{{- range $rule := required (toString $source.Error) $source.rules }}
  {{- if $rule.alert }}
    {{- $unknown = without $unknown $rule.alert }}
    {{- $own := get $perAlert $rule.alert | default dict }}
    {{- $_ := set $rule "labels" (merge dict $own ($settings.alertLabels | default dict) $rule.labels (dict "namespace" $.Release.Namespace)) }}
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
  {{- fail (printf "prometheusRule names no such alert: %s" (join ", " $unknown)) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "headroom.metadata" (dict "root" . "labels" $settings.labels) | nindent 2 }}
spec:
  groups:
    - name: kube-headroom
      rules:
        {{- toYaml $rules | nindent 8 }}
{{- end }}
