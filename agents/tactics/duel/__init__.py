"""The versions of what agents know about the duel."""
