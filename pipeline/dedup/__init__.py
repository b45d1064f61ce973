"""When two records are one, how they merge, and how they differ between runs."""
