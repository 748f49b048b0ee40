# Made from the Helm chart by `make generate`.
apiVersion: v1
kind: Namespace
metadata:
  name: kube-headroom
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Source: kube-headroom/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "kube-headroom"
  namespace: "kube-headroom"
  labels:
    app.kubernetes.io/instance: kube-headroom
    app.kubernetes.io/name: kube-headroom
    app.kubernetes.io/version: 0.2.0
---
# Source: kube-headroom/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kube-headroom:kube-headroom
  labels:
    app.kubernetes.io/instance: kube-headroom
    app.kubernetes.io/name: kube-headroom
    app.kubernetes.io/version: 0.2.0
rules:
  - apiGroups: ['']
    resources: [nodes, pods, namespaces, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices, resourceclaims, deviceclasses, devicetaintrules]
    verbs: [list, watch]
---
# Source: kube-headroom/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kube-headroom:kube-headroom
  labels:
    app.kubernetes.io/instance: kube-headroom
    app.kubernetes.io/name: kube-headroom
    app.kubernetes.io/version: 0.2.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kube-headroom:kube-headroom
subjects:
  - kind: ServiceAccount
    name: "kube-headroom"
    namespace: "kube-headroom"
---
# Source: kube-headroom/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: "kube-headroom"
  namespace: "kube-headroom"
  labels:
    app.kubernetes.io/instance: kube-headroom
    app.kubernetes.io/name: kube-headroom
    app.kubernetes.io/version: 0.2.0
spec:
  # Headless, so that each replica is scraped as itself. A blind one must be scraped too, to say so.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: "kube-headroom"
    app.kubernetes.io/instance: "kube-headroom"
  ports:
    - {name: metrics, port: 10180, targetPort: metrics}
---
# Source: kube-headroom/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "kube-headroom"
  namespace: "kube-headroom"
  labels:
    app.kubernetes.io/instance: kube-headroom
    app.kubernetes.io/name: kube-headroom
    app.kubernetes.io/version: 0.2.0
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "kube-headroom"
      app.kubernetes.io/instance: "kube-headroom"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: kube-headroom
        app.kubernetes.io/name: kube-headroom
        app.kubernetes.io/version: 0.2.0
    spec:
      serviceAccountName: "kube-headroom"
      automountServiceAccountToken: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: kube-headroom
          image: "kube-headroom:0.2.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --web.listen-address=:10180
            - "--shape=large:cpu=2,memory=4Gi"
            - "--shape=small:cpu=500m,memory=1Gi"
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
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - {key: node.kubernetes.io/memory-pressure, operator: Exists}
        - {key: node.kubernetes.io/disk-pressure, operator: Exists}
        - {key: node.kubernetes.io/pid-pressure, operator: Exists}
