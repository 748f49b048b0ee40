apiVersion: v2
name: kube-headroom
description: A Prometheus exporter for node requests, limits, swap and pressure
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
