"""What the registered ids call. This is the one place where an adapter meets an agent spec."""

import functools
from typing import Any

from spin_env import agents
from spin_env.adapters.gym import SoloEnv, SoloVectorEnv
from spin_env.adapters.solo import Solo
from spin_env.core.game import Game
from spin_env.core.view import Policy
from spin_env.games import make_game

DEFAULT_OPPONENT = "heuristic-v0"


def make_solo(
    game: str | Game,
    size: int,
    opponent: Any = DEFAULT_OPPONENT,
    seat: int | str = "random",
    illegal: str = "forfeit",
    **options: Any,
) -> Solo:
    made = make_game(game, **options)
    agent = agents.as_agent(opponent, made)
    solo = Solo(made, size, agent.act_batch, seat, illegal)
    solo.renew_opponent = functools.partial(_fresh_policy, agent)
    return solo


def _fresh_policy(agent: agents.Agent, seed: int) -> Policy:
    return agent.fresh(seed).act_batch


def gym_env(game: str, render_mode: str | None = None, **settings: Any) -> SoloEnv:
    return SoloEnv(make_solo(game, 1, **settings), render_mode)


def gym_vector_env(
    game: str, num_envs: int = 1, render_mode: str | None = None, **settings: Any
) -> SoloVectorEnv:
    return SoloVectorEnv(make_solo(game, num_envs, **settings), render_mode)


gym_env.metadata = SoloEnv.metadata  # type: ignore[attr-defined]  # `gymnasium.make` reads render modes here
