"""Importing this registers `spin_duel` and `spin_til_dawn` with OpenSpiel. Needs the `openspiel` extra.

    state = pyspiel.load_game("spin_duel(crates=printed,curfew=60)").new_initial_state()

The parameters are the game's options, and `second_crate` for seat 1. `state.view()` is for our agents, and
`game.state_from_view(view, seed=0)` lets an OpenSpiel bot play as one. `max_game_length()` is a loose bound.
"""

from spin_env.core.errors import require

require("pyspiel", "openspiel")

import spin_env.adapters.openspiel  # noqa: E402, F401
