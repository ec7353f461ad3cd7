"""The table in a browser: its routes, its games, and what the page is told."""
