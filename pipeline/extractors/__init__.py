"""Fields that a Python function reads: the built-in ones and those of plugins."""
