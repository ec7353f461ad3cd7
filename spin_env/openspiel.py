"""Importing this registers `spin_duel` and `spin_til_dawn` with OpenSpiel. Needs the `openspiel` extra."""

from spin_env.core.errors import require

require("pyspiel", "openspiel")

from spin_env.adapters.openspiel.games import register_games  # noqa: E402

register_games()
