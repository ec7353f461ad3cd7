"""What all agents that search have in common."""

from abc import ABC, abstractmethod

import numpy as np

from spin_env.agents.agent import Agent, Decision
from spin_env.agents.sampling import logits_of, sample_rows
from spin_env.core.records import Floats, Ints
from spin_env.core.view import Views


class SearchingAgent(Agent, ABC):
    """Plays the move that its search favours most, or with a temperature, draws one by the visits."""

    counts_visits = True
    deals_at_once = 1
    temperature = 0.0

    @abstractmethod
    def visits(self, views: Views, seeds: Ints) -> Floats:
        """How much the search favours each action, (games, actions). In a tree, how often it was tried."""

    def choose(self, views: Views, seeds: Ints) -> Ints:
        return SearchingAgent.decide(self, views, seeds).actions  # a subclass's would add values, at a cost

    def decide(self, views: Views, seeds: Ints) -> Decision:
        visits = self.visits(views, seeds)
        logits = logits_of(visits)
        actions = sample_rows(logits, self.temperature, seeds) if self.temperature else visits.argmax(axis=1)
        return Decision(np.asarray(actions, np.int64), logits)
