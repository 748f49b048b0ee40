"""One module for each of the scheduler's filters. `rules` puts them in the scheduler's order."""
