"""The five kernels that `Game` asks for."""

from spin_env.games.til_dawn.engine.knowledge import resample
from spin_env.games.til_dawn.engine.observe import observe
from spin_env.games.til_dawn.engine.rules import legal, start, step

__all__ = ["legal", "observe", "resample", "start", "step"]
