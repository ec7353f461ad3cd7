"""Asking a user's agent for one move."""

from collections.abc import Callable
from typing import Any

from spin_env.agents.users.user_agent import InProcessAgent as ForeignAgent  # noqa: F401
from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.stack import Stack, as_actions


class AgentFailed(SpinError):
    """A user's agent gave no legal move, and so forfeits."""


def legal_move(ask: Callable[[], Any], stack: Stack, row: int) -> int:
    """The answer of a user's agent for one game, or `AgentFailed` with whatever went wrong."""
    try:
        action = int(as_actions(ask()).item())
        if action not in stack.legal_actions(row):
            raise IllegalAction(stack.refusal(row, action))
    except (Exception, SystemExit) as error:
        raise AgentFailed(f"{type(error).__name__}: {error}"[:500]) from error
    return action
