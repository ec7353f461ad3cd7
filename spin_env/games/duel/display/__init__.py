"""The duel in words and pictures."""
