"""The commands as functions, which `spin_env` offers by their names."""
