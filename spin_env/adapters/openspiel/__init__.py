"""The games as OpenSpiel games."""
