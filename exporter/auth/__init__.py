"""Which API server to talk to, and as whom: kubeconfigs, credentials, plugins and proxies."""
