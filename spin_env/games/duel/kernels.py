"""What `core.game.Game` asks for, in one module for loops to bind to."""

import numpy as np

from spin_env.core.records import dtype_of
from spin_env.games.duel.engine.legal import legal
from spin_env.games.duel.engine.night import end_score
from spin_env.games.duel.engine.observe import observe
from spin_env.games.duel.engine.resample import is_secret, resample
from spin_env.games.duel.engine.rules import step
from spin_env.games.duel.engine.setup import start
from spin_env.games.duel.engine.state import State

__all__ = ["BLANK", "end_score", "is_secret", "legal", "observe", "resample", "start", "step"]

BLANK = np.zeros(1, dtype_of(State))
