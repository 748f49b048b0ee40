"""A Prometheus exporter for Kubernetes node headroom."""

__version__ = "0.2.0"
