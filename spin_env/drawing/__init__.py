"""The canvas and its fonts."""
