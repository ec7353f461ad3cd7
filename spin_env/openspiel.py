"""Importing this registers `spin_duel` and `spin_til_dawn` with OpenSpiel. Needs the `openspiel` extra."""

from spin_env.core.errors import require

require("pyspiel", "openspiel")

import spin_env.adapters.openspiel  # noqa: E402, F401
