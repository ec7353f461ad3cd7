"""Games as data sets, for offline RL and imitation."""
