"""A Prometheus exporter for Kubernetes node headroom."""

__version__ = "0.1.0"
