"""The versions of what agents know about Spin til Dawn."""
