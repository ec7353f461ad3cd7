"""What all agents that search have in common."""

from abc import ABC, abstractmethod

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.core.records import Floats, Ints
from spin_env.core.view import View, Views


class SearchingAgent(Agent, ABC):
    """Plays the move that its search favours most."""

    counts_visits = True
    deals_at_once = 1

    @abstractmethod
    def visits(self, views: Views, seeds: Ints) -> Floats:
        """How much the search favours each action, (games, actions). In a tree, how often it was tried."""

    def choose(self, views: Views, seeds: Ints) -> Ints:
        return np.asarray(self.visits(views, seeds).argmax(axis=1), np.int64)

    def preferences(self, view: View) -> Floats:
        visits = self.visits(view.views, np.array([self.seed]))[0]
        return np.asarray(visits / visits.sum())
