"""Everything that touches the world: the database, the network, the browser and the disk."""

VERSION = "0.1.0"
SETTINGS_FILE = ".tiercrawl.env"  # in the current folder; `docker compose up` writes it
