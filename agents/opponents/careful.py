"""Networks that take a sure win within the turn, and avoid a sure loss."""

import numpy as np

from spin_env.agents.agent import Agent, Decision
from spin_env.agents.opponents.searching import GuidedAgent
from spin_env.agents.opponents.styles import StyledAgent
from spin_env.agents.tactics.duel.turn_search import FREE, find_sound_moves, make_workspace
from spin_env.core.records import Ints
from spin_env.core.view import Views

TRIES = 20_000  # in the search for a win, and again for losses. Released agents play by it, so it is frozen


class _Careful(Agent):
    """Where the night could end within two turns, it plays its favourite among the sound moves."""

    def choose(self, views: Views, seeds: Ints) -> Ints:
        return self.decide(views, seeds).actions

    def decide(self, views: Views, seeds: Ints) -> Decision:
        actions, logits, values = super().decide(views, seeds)
        sound = np.empty(len(views), np.int64)
        find_sound_moves(views.states, views.game.rules, make_workspace(views.game), TRIES, logits, sound)
        rows = np.flatnonzero(sound != FREE)
        logits[rows] = -np.inf
        logits[rows, sound[rows]] = 0
        return Decision(np.where(sound == FREE, actions, sound), logits, values)


class CarefulAgent(_Careful, StyledAgent):
    pass


class CarefulGuidedAgent(_Careful, GuidedAgent):
    pass
