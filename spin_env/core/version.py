"""The package's version, kept where every layer may import it."""

VERSION = "0.3.0"
