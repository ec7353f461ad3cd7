"""What the table explains to people: the spirits, the terms, each move, and how the night went."""
