"""Where pods can go: the scheduler's filters, trials of them, and the questions that those answer. No I/O."""
