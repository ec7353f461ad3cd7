"""spin-env."""
