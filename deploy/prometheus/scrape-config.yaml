# For a Prometheus inside the cluster, which may list and watch pods.
rule_files:
  - rules.yaml
scrape_configs:
  - job_name: kube-headroom
    honor_labels: true # Keeps the exporter's own node and namespace labels.
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [kube-headroom]
        selectors:
          - role: pod
            label: app.kubernetes.io/name=kube-headroom
