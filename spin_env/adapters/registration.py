"""The games' ids in the registries of Gymnasium and PettingZoo."""

import gymnasium
import pettingzoo

from spin_env.games import GAME_IDS


def register_ids() -> None:
    for game_id in GAME_IDS.values():
        gymnasium.register(
            game_id,
            entry_point="spin_env.entry_points:gym_env",
            vector_entry_point="spin_env.entry_points:gym_vector_env",
            kwargs={"game": game_id},
            # The environment checks these things itself, and a wrapper would hide `action_masks`.
            order_enforce=False,
            disable_env_checker=True,
        )
        if hasattr(pettingzoo, "register"):  # it has a registry from 1.27 on
            pettingzoo.register("aec", game_id, entry_point="spin_env:env", kwargs={"game": game_id})
