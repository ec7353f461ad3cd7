"""What an agent would do in a person's place."""

from contextlib import closing

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.referee import ask
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.table.live_game import report_failure
from spin_env.table.server.pages import Json, Page
from spin_env.table.server.refusal import Refusal

MOST_MOVES = 4


def hint(page: Page, adviser: Agent, stack: Stack, seed: int) -> Json:
    """The adviser's favourite moves in the one game of `stack`, and what their weights mean."""
    view, chance = Views.of(stack)[0], None
    with closing(adviser):
        if adviser.needs_referee:
            actions, forfeits = ask(adviser, stack, stack.rows, np.array([seed]))
            if forfeits:
                report_failure(adviser, forfeits[0].cause)
                raise Refusal(502, f"{adviser.name} failed to give a hint; the server's terminal says why")
            weights = (np.arange(stack.game.action_count) == actions[0]).astype(np.float32)
        else:
            weights, chance = adviser.preferences(view) * view.action_mask, adviser.win_chance(view)
    moves = [
        page.describe(view, action) | {"weight": float(weights[action])}
        for action in np.argsort(-weights, kind="stable")[:MOST_MOVES].tolist()
        if weights[action] > 0
    ]
    if len(moves) == 1:
        meaning = ""
    elif adviser.counts_visits:
        meaning = "Each percentage is the share of its search that went into that move, not a chance to win."
    else:
        meaning = "Each percentage is how strongly it favors that move over the others, not a chance to win."
    chance = float(chance) if chance is not None and page.scale == "chance" else None
    return {"agent": adviser.name, "moves": moves, "meaning": meaning, "win_chance": chance}
