"""Intervals, ratings and sequential tests."""
