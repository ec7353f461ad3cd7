"""What `train` and `exploit` share. All but `settings` and `run_folder` need the `train` extra."""
