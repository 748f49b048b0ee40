"""Talking to the API server: credentials, the wire format and the informer."""
