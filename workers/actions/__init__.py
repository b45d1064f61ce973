"""Running a config's actions, downloads included."""
