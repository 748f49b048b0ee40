"""What Kubernetes objects look like: the schema, the kinds, decoding and defaulting. No I/O."""
