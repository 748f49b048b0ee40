image:
  repository: kube-headroom # No image is published: build and push your own.
  tag: "" # The chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 1 # More than one adds a disruption budget and spreads the pods.
priorityClassName: ""
resources: # For up to 1,000 nodes and 30,000 pods.
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 256Mi}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [] # Added to those for memory, disk and PID pressure.
podAnnotations: {}

poolLabels: [] # Well-known labels if empty.
nodeLabels: []
shapes: # Pod sizes for headroom_pool_fits. Set one to null to drop it.
  small: cpu=500m,memory=1Gi
  large: cpu=2,memory=4Gi
extraArgs: []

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
