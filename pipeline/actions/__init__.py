"""What is done with each record after the crawl, as far as that needs no network."""
