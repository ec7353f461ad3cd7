"""Asking any agent for moves. A user's agent that gives no legal one forfeits."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.users.forfeits import Fault, Forfeit
from spin_env.agents.users.players import Batched
from spin_env.agents.users.user_agent import UserAgent
from spin_env.core.records import Ints
from spin_env.core.stack import Stack, as_actions
from spin_env.core.view import Views

MOVE_SECONDS = 60.0
NO_MOVE = -1

Entrant = str | os.PathLike[str] | Agent | Batched | Callable[..., Any]


class Moves(NamedTuple):
    actions: Ints  # for each game asked about; NO_MOVE where the agent forfeits
    forfeits: dict[int, Forfeit]  # by the game's row in the stack


def ask(agent: Agent, stack: Stack, rows: Ints, seeds: Ints) -> Moves:
    """What an agent answers in `rows`, given a seed for each. No game changes."""
    views = Views.of(stack, rows)
    if not isinstance(agent, UserAgent):
        return Moves(as_actions(stack.device.get(agent.act_batch(views, seeds))), {})
    if not len(rows):
        return Moves(np.zeros(0, np.int64), {})
    answers = agent.attempt(views.on_cpu(), np.broadcast_to(seeds, len(rows)))
    actions = np.array([NO_MOVE if isinstance(answer, Forfeit) else answer for answer in answers], np.int64)
    judge, places = stack, rows
    if stack.device.is_gpu:  # not the agent's own views: it may have written in them
        judge, places = Views.of(stack, rows).on_cpu().stack, np.arange(len(rows))
    forfeits = {}
    for index in np.flatnonzero(~judge.is_legal(actions, places)):
        answer = answers[index]
        if not isinstance(answer, Forfeit):
            answer = Forfeit(Fault.ERROR, f"IllegalAction: {judge.refusal(int(places[index]), answer)}")
        actions[index], forfeits[int(rows[index])] = NO_MOVE, answer
    return Moves(actions, forfeits)
