"""Judging play: the chance to win with equal play, advice on a move, and the review of whole games."""
