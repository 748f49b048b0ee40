{{- if and .Values.webConfig.tls (not .Values.webConfig.secretName) }}
{{- fail "webConfig.tls needs webConfig.secretName" }}
{{- end }}
{{- $scheme := ternary "HTTPS" "HTTP" .Values.webConfig.tls -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "headroom.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "headroom.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "headroom.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "headroom.name" . }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: kube-headroom
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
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
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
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
      {{- if gt (int .Values.replicas) 1 }}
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
