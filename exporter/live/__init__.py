"""Reading a live cluster, once or for ever."""
