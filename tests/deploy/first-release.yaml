# The default values of chart 0.1.0, and what it renders from them for a release named r.
values:
  image: {repository: kube-headroom, tag: '', pullPolicy: IfNotPresent}
  imagePullSecrets: []
  replicas: 1
  priorityClassName: ''
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 256Mi}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: []
  podAnnotations: {}
  poolLabels: []
  nodeLabels: []
  shapes: {small: 'cpu=500m,memory=1Gi', large: 'cpu=2,memory=4Gi'}
  extraArgs: []
  webConfig: {secretName: '', tls: false}
  serviceMonitor:
    enabled: false
    labels: {}
    endpoint: {}
  prometheusRule:
    enabled: false
    labels: {}
    runbookUrl: ''
    disabled: []
    thresholds: {pressureFor: 1m, recurringEpisodes: 3, recurringWindow: 2h, poolPressureShare: 0.3, poolPressureNodes: 2,
      silentFor: 5m, lossFor: 1h, lossMinNodes: 2, lossIgnoredPools: control-plane, unschedulableFor: 15m, memoryLimitRatio: 2,
      memoryLimitFor: 1h, partialSwapFor: 1h, blindFor: 3m, blindHold: 15m}
  dashboards:
    enabled: false
    labels: {grafana_dashboard: '1'}
    annotations: {}
  networkPolicy:
    enabled: false
    from: []
objects:
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: r-kube-headroom
    namespace: default
    labels: {app.kubernetes.io/name: kube-headroom, app.kubernetes.io/instance: r, app.kubernetes.io/version: 0.1.0}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: default:r-kube-headroom
    labels: {app.kubernetes.io/name: kube-headroom, app.kubernetes.io/instance: r, app.kubernetes.io/version: 0.1.0}
  rules:
  - apiGroups: ['']
    resources: [nodes, pods]
    verbs: [list, watch]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: default:r-kube-headroom
    labels: {app.kubernetes.io/name: kube-headroom, app.kubernetes.io/instance: r, app.kubernetes.io/version: 0.1.0}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: 'default:r-kube-headroom'}
  subjects:
  - {kind: ServiceAccount, name: r-kube-headroom, namespace: default}
- apiVersion: v1
  kind: Service
  metadata:
    name: r-kube-headroom
    namespace: default
    labels: {app.kubernetes.io/name: kube-headroom, app.kubernetes.io/instance: r, app.kubernetes.io/version: 0.1.0}
  spec:
    clusterIP: None
    publishNotReadyAddresses: true
    selector: {app.kubernetes.io/name: kube-headroom, app.kubernetes.io/instance: r}
    ports:
    - {name: metrics, port: 10180, targetPort: metrics}
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: r-kube-headroom
    namespace: default
    labels: {app.kubernetes.io/name: kube-headroom, app.kubernetes.io/instance: r, app.kubernetes.io/version: 0.1.0}
  spec:
    replicas: 1
    selector:
      matchLabels: {app.kubernetes.io/name: kube-headroom, app.kubernetes.io/instance: r}
    template:
      metadata:
        labels: {app.kubernetes.io/name: kube-headroom, app.kubernetes.io/instance: r, app.kubernetes.io/version: 0.1.0}
      spec:
        serviceAccountName: r-kube-headroom
        securityContext:
          runAsNonRoot: true
          seccompProfile: {type: RuntimeDefault}
        containers:
        - name: kube-headroom
          image: kube-headroom:0.1.0
          imagePullPolicy: IfNotPresent
          args: [serve, '--web.listen-address=:10180', '--shape=large:cpu=2,memory=4Gi', '--shape=small:cpu=500m,memory=1Gi']
          ports:
          - {name: metrics, containerPort: 10180}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTP}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics, scheme: HTTP}
            timeoutSeconds: 5
            periodSeconds: 5
          resources:
            limits: {memory: 256Mi}
            requests: {cpu: 50m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
        nodeSelector: {kubernetes.io/os: linux}
        tolerations:
        - {key: node.kubernetes.io/memory-pressure, operator: Exists}
        - {key: node.kubernetes.io/disk-pressure, operator: Exists}
        - {key: node.kubernetes.io/pid-pressure, operator: Exists}
