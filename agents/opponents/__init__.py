"""Opponents on demand: a trained network, made to play at a chosen strength or in a chosen style."""
