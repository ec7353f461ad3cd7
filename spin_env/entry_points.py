"""What the registered ids call. This is the one place where an adapter meets an agent spec."""

import functools
import inspect
from typing import Any

from gymnasium.spaces import Dict
from gymnasium.vector import AutoresetMode

from spin_env import agents
from spin_env.adapters.gym import SoloEnv
from spin_env.adapters.gym_vector import SoloVectorEnv
from spin_env.adapters.solo import Solo
from spin_env.batch import MAX_SIZE
from spin_env.core.errors import SpinError, whole_number
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.view import MoveChooser, Views
from spin_env.dealer import make_dealer

DEFAULT_OPPONENT = "heuristic-v0"


def make_solo(
    game: str | Game,
    size: int,
    opponent: Any = DEFAULT_OPPONENT,
    seat: int | str = "random",
    illegal: str = "forfeit",
    *,
    invented: bool | int = False,
    training_sets: int | range | None = None,
    inputs: str = "plain",
    **options: Any,
) -> Solo:
    size = whole_number("num_envs", size, 1, MAX_SIZE)
    dealer = make_dealer(game, size, invented, training_sets, options)
    return Solo(dealer, size, opponent, seat, illegal, inputs, functools.partial(_as_policy, dealer.game))


def _as_policy(game: Game, opponent: Any) -> MoveChooser:
    if not (hasattr(opponent, "predict") and hasattr(opponent, "observation_space")):
        return agents.as_agent(opponent, game).act_batch
    if "action_masks" not in inspect.signature(opponent.predict).parameters:
        raise SpinError(f"a {type(opponent).__name__} takes no action mask, so it cannot be an opponent")
    return functools.partial(_predict, opponent)


def _predict(model: Any, views: Views, seeds: Ints) -> Any:
    """The moves of a MaskablePPO model or policy as it is now, for self-play."""
    scaling = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
    seen = views.cards.as_dict() if isinstance(model.observation_space, Dict) else views.observations
    seen = scaling.normalize_obs(seen) if scaling else seen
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
