"""What the registered ids call. This is the one place where an adapter meets an agent spec."""

import functools
import inspect
from typing import Any

from gymnasium.vector import AutoresetMode

from spin_env import agents
from spin_env.adapters.gym import SoloEnv
from spin_env.adapters.gym_vector import SoloVectorEnv
from spin_env.adapters.solo import Solo
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.view import MoveChooser, Views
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
    return Solo(made, size, opponent, seat, illegal, functools.partial(_as_policy, made))


def _as_policy(game: Game, opponent: Any) -> MoveChooser:
    if not (hasattr(opponent, "predict") and hasattr(opponent, "observation_space")):
        return agents.as_agent(opponent, game).act_batch
    if "action_masks" not in inspect.signature(opponent.predict).parameters:
        raise SpinError(f"a {type(opponent).__name__} takes no action mask, so it cannot be an opponent")
    return functools.partial(_predict, opponent)


def _predict(model: Any, views: Views, seeds: Ints) -> Any:
    """The moves of a MaskablePPO model or policy as it is now, for self-play."""
    scaling = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
    seen = scaling.normalize_obs(views.observations) if scaling else views.observations
    return model.predict(seen, action_masks=views.masks.astype(bool))[0]


def gym_env(game: str, render_mode: str | None = None, **settings: Any) -> SoloEnv:
    return SoloEnv(make_solo(game, 1, **settings), render_mode)


def gym_vector_env(
    game: str,
    num_envs: int = 1,
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    max_episode_steps: int | None = None,
    **settings: Any,
) -> SoloVectorEnv:
    return SoloVectorEnv(
        make_solo(game, num_envs, **settings), render_mode, autoreset_mode, max_episode_steps
    )


gym_env.metadata = SoloEnv.metadata  # type: ignore[attr-defined]  # `gymnasium.make` reads render modes here
