"""What each metric is, and how it reaches a scrape."""
