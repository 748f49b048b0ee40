"""kube-headroom measured beside its peers, on a real API server."""
