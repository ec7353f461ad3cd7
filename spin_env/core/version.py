"""The package's version, kept where every layer may import it."""

VERSION = "0.2.0"
