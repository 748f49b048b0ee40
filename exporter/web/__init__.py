"""The HTTP endpoints and their protection."""
