"""The five kernels that `Game` asks for."""

from spin_env.games.til_dawn.knowledge import resample
from spin_env.games.til_dawn.observe import observe
from spin_env.games.til_dawn.rules import legal, start, step

__all__ = ["legal", "observe", "resample", "start", "step"]
