"""What `match` and `tournament` share: playing games in bulk, statistics, and reports."""
