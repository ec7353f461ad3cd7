"""One script for each `spin-env` command, and the packages that they share."""
