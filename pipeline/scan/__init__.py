"""Whole-site scans: keywords, social links, and which links are worth following."""
