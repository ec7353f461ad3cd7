"""Tree search over resampled states."""
