"""Scripts for maintainers, which measure what the built-in agents ship with and what the docs report."""
