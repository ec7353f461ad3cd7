"""`spin_env.sb3.vec_env`: the games for Stable-Baselines3. Needs the `train` extra."""

from typing import TYPE_CHECKING, Any

from spin_env.core.errors import require
from spin_env.core.game import Game
from spin_env.entry_points import DEFAULT_OPPONENT, make_solo

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

__all__ = ["vec_env"]


def vec_env(
    game: str | Game = "duel",
    num_envs: int = 256,
    opponent: Any = DEFAULT_OPPONENT,
    *,
    seat: int | str = "random",
    seed: int | None = None,
    illegal: str = "raise",
    render_mode: str | None = None,
    **options: Any,
) -> "VecEnv":
    """One seat of `num_envs` games against `opponent`, as an SB3 `VecEnv` with masks for MaskablePPO.

    `opponent` plays all other seats. It is a spec, an agent, a function of a view, `agents.batched(...)` or a
    MaskablePPO model. `seat` is a number, or is drawn for each game. Other keywords are as for `env`.
    With `invented=32`, the games share 32 invented sets at a time.

    `set_attr` changes `opponent`, `seat` and `illegal` during a run, but not the game's options.
    `env_method`, `get_attr` and `set_options` reach each game, and `seed()` returns the games' seeds.
    """
    require("stable_baselines3", "train")
    from spin_env.adapters.sb3 import SoloVecEnv

    venv = SoloVecEnv(make_solo(game, num_envs, opponent, seat, illegal, **options), render_mode)
    if seed is not None:
        venv.seed(seed)
    return venv
