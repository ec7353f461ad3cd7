"""Users' own agents: making them, giving them a process, and refereeing their moves."""
