enabled: true # For the `condition` of a parent chart.
nameOverride: ""
fullnameOverride: ""
commonLabels: {}

image:
  repository: kube-headroom # No image is published: build and push your own.
  tag: "" # The chart's appVersion.
  digest: "" # Used in place of the tag.
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 1 # More than one adds a disruption budget and spreads the pods.
priorityClassName: ""
resources: # For up to 1,000 nodes and 30,000 pods.
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 256Mi}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [] # Added to those for memory, disk and PID pressure.
affinity: {}
topologySpreadConstraints: [] # One with no labelSelector counts the exporter's pods.
podLabels: {}
podAnnotations: {}
podSecurityContext: {} # Laid over settings that meet the restricted standard and name no user id.
securityContext: {} # Likewise, for the container.
serviceAccount: {create: true, name: "", labels: {}, annotations: {}, automount: true}
rbac: {create: true}

poolLabels: [] # Well-known labels if empty.
nodeLabels: []
shapes: # Pod sizes for headroom_pool_fits. Set one to null to drop it.
  small: cpu=500m,memory=1Gi
  large: cpu=2,memory=4Gi
extraArgs: []
extraEnv: []

webConfig:
  secretName: "" # A Secret with web-config.yml and the files that it names.
  tls: false # Whether that file turns on TLS, so that probes and scrapes use HTTPS.

serviceMonitor:
  enabled: false
  labels: {} # kube-prometheus-stack wants release: NAME.
  endpoint: {} # Further settings, such as interval, tlsConfig or basicAuth.

prometheusRule:
  enabled: false
  labels: {} # As for serviceMonitor.
  runbookUrl: "" # Where your copy of docs/alerts.md is served.
  disabled: [] # Names of alerts to leave out.
  alertLabels: {} # For every alert.
  labelsByAlert: {} # As in HeadroomBlind: {severity: warning}.
  thresholds:
    pressureFor: 1m
    recurringEpisodes: 3
    recurringWindow: 2h
    poolPressureShare: 0.3
    poolPressureNodes: 2
    silentFor: 5m
    lossFor: 1h
    lossMinNodes: 2
    lossIgnoredPools: control-plane # A regular expression. Add autoscaled pools; Karpenter's are left out already.
    unschedulableFor: 15m
    memoryLimitRatio: 2
    memoryLimitFor: 1h
    partialSwapFor: 1h
    blindFor: 3m
    blindHold: 15m # How long other alerts outlive the exporter. Keep it above blindFor.

dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
  annotations: {}

networkPolicy:
  enabled: false
  from: [] # NetworkPolicy peers that may scrape. Pods of the release's namespace if empty.
