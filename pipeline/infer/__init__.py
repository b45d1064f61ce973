"""Works out a config from sample pages. Pages come in and plans go out; nothing is fetched here."""
