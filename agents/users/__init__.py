"""Users' own agents: making them, fixing them by content, and holding them to limits."""
