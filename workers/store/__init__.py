"""The state of every run. One schema and one set of queries serve SQLite and PostgreSQL."""
