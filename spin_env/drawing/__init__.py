"""The canvas, its fonts and the palette."""
