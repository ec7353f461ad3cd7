"""What `core.game.Game` asks for, in one module for loops to bind to."""

import numpy as np

from spin_env.core.records import dtype_of
from spin_env.games.til_dawn.engine.knowledge import is_secret, resample
from spin_env.games.til_dawn.engine.observe import observe
from spin_env.games.til_dawn.engine.rules import end_score, legal, start, step
from spin_env.games.til_dawn.engine.state import State

__all__ = ["BLANK", "end_score", "is_secret", "legal", "observe", "resample", "start", "step"]

BLANK = np.zeros(1, dtype_of(State))
