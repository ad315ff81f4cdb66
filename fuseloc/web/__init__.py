"""The web server, which needs the `web` extra."""
