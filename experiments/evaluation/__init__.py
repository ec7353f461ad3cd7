"""Measuring agents and cards: matches, ratings, balance and reviews, and the reports on them."""
