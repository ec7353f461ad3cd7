"""The duel explained to a person: moves, scores, endings, terms and a first game."""
