"""Spin til Dawn in words and pictures."""
