"""The rules: what pods book and what nodes and pools have left. No I/O."""
