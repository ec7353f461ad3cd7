"""Tournaments and gauntlets: who plays whom, the games they played, and the ratings that follow."""
