{{- if include "headroom.enabled" . }}
{{- if and .Values.webConfig.tls (not .Values.webConfig.secretName) }}
{{- fail "webConfig.tls needs webConfig.secretName" }}
{{- end }}
{{- $scheme := ternary "HTTPS" "HTTP" .Values.webConfig.tls }}
{{- $image := .Values.image }}
{{- $version := $image.digest | empty | ternary (printf ":%s" ($image.tag | default .Chart.AppVersion)) (printf "@%s" $image.digest) }}
{{- $podSecurity := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") }}
{{- $security := dict "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true "capabilities" (dict "drop" (list "ALL")) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "headroom.metadata" (dict "root" .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "headroom.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "headroom.labels" (dict "root" . "labels" .Values.podLabels) | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "headroom.serviceAccount" . | quote }}
      automountServiceAccountToken: true
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        {{- include "headroom.overlaid" (dict "defaults" $podSecurity "given" .Values.podSecurityContext) | nindent 8 }}
      containers:
        - name: kube-headroom
          image: {{ print $image.repository $version | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --web.listen-address=:10180
            {{- if .Values.webConfig.secretName }}
            - --web.config.file=/etc/kube-headroom/web-config.yml
            {{- end }}
            {{- range .Values.poolLabels }}
            - {{ printf "--pool-label=%s" . | quote }}
            {{- end }}
            {{- range .Values.nodeLabels }}
            - {{ printf "--node-label=%s" . | quote }}
            {{- end }}
            {{- range $name, $shape := .Values.shapes }}
            {{- if $shape }}
            - {{ printf "--shape=%s:%s" $name $shape | quote }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 10180}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            periodSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- include "headroom.overlaid" (dict "defaults" $security "given" .Values.securityContext) | nindent 12 }}
          {{- with .Values.webConfig.secretName }}
          volumeMounts:
            - {name: web-config, mountPath: /etc/kube-headroom, readOnly: true}
      volumes:
        - name: web-config
          secret: {secretName: {{ . | quote }}}
          {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      tolerations:
        {{- range list "memory" "disk" "pid" }}
        - {key: node.kubernetes.io/{{ . }}-pressure, operator: Exists}
        {{- end }}
        {{- with .Values.tolerations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- $own := dict "labelSelector" (dict "matchLabels" (include "headroom.selector" . | fromYaml)) }}
        {{- range .Values.topologySpreadConstraints }}
        - {{ include "headroom.overlaid" (dict "defaults" (deepCopy $own) "given" .) | nindent 10 | trim }}
        {{- end }}
      {{- else if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "headroom.selector" $ | nindent 14 }}
        {{- end }}
      {{- end }}
{{- end }}
