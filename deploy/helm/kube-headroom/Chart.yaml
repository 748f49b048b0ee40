apiVersion: v2
name: kube-headroom
description: A Prometheus exporter for node requests, limits, swap and pressure
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.29.0-0"
