"""HTTP, and the rules for using it: robots.txt, pace, retries, credentials, private addresses."""
