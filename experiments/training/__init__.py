"""The commands that train, and what they share. Only training itself needs the `train` extra."""
