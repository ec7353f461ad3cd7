"""Self-play PPO against the current policy, past snapshots and fixed agents."""
