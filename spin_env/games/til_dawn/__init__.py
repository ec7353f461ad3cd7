"""Spin til Dawn: three DJs, thirteen scenes and one palace."""
