"""From a run's pages, links and rows to its records, and to a verdict on how complete they are."""
