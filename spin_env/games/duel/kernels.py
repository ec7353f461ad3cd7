"""The kernels that `core.game.Game` asks for, in one module for loops to bind to."""

from spin_env.games.duel.engine.legal import legal
from spin_env.games.duel.engine.observe import observe
from spin_env.games.duel.engine.resample import resample
from spin_env.games.duel.engine.rules import step
from spin_env.games.duel.engine.setup import start

__all__ = ["legal", "observe", "resample", "start", "step"]
