"""What an agent would do in a person's place."""

from contextlib import closing

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.referee import ask
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation.review.advice import advise, likings
from spin_env.replays.players import short_name
from spin_env.table.live_game import report_failure
from spin_env.table.server.pages import Json, Page
from spin_env.table.server.refusal import Refusal


def hint(page: Page, adviser: Agent, stack: Stack, seed: int) -> Json:
    """The adviser's favourite sound moves in the one game of `stack`, and what their weights mean."""
    view = Views.of(stack)[0]
    with closing(adviser):
        if not adviser.can_predict:
            actions, forfeits = ask(adviser, stack, stack.rows, np.array([seed]))
            if forfeits:
                report_failure(adviser, forfeits[0].cause)
                raise Refusal(502, f"{adviser.name} failed to give a hint; the server's terminal says why")
            weights = (np.arange(stack.game.action_count) == actions[0]).astype(np.float32)
        else:
            weights = likings(adviser, view)
    advice = advise(view, weights)
    if advice.weights is None or len(advice.actions) == 1:
        meaning = ""
    elif adviser.counts_visits:
        meaning = "Each percentage is the share of its search that went into that move, not a chance to win."
    else:
        meaning = "Each percentage is how strongly it favors that move over the others, not a chance to win."
    return {
        "agent": adviser.name,
        "heading": advice.heading or f"{short_name(adviser.name)} would play",
        "moves": [
            page.describe(view, action) | {"weight": weight}
            for action, weight in zip(
                advice.actions, advice.weights or [0.0] * len(advice.actions), strict=True
            )
        ],
        "remark": advice.remark,
        "meaning": meaning,
        "win_chance": advice.chance,
        "chance_of": advice.chance_of,
    }
