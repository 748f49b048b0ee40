"""The dashboards. `make generate` writes their JSON."""
