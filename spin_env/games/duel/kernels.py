"""The kernels that `core.game.Game` asks for, in one module for loops to bind to."""

from spin_env.games.duel.legal import legal
from spin_env.games.duel.observe import observe
from spin_env.games.duel.resample import resample
from spin_env.games.duel.rules import step
from spin_env.games.duel.setup import start

__all__ = ["legal", "observe", "resample", "start", "step"]
