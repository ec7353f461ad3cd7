"""The vocabulary of cards, the built-in cards and crates, and users' files of them."""
