"""Clusters saved as JSON or YAML, and the packaged sample."""
