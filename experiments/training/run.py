"""A run, loaded and checked: all that a process needs to train it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spin_env import agents
from spin_env.agents import Agent
from spin_env.core.game import Game
from spin_env.experiments.training.config import RunConfig
from spin_env.experiments.training.learner_state import LearnerState

YARDSTICK = "heuristic-v0"


class Run(NamedTuple):
    """The agents in it are fixed by their content, so every copy of it plays the same ones."""

    folder: Path
    config: RunConfig
    game: Game
    opponents: list[Agent]  # the league's fixed ones
    network: Any  # what makes a user's module
    state: LearnerState | None  # None for SB3, which keeps its own
    mix: Sequence[tuple[Game, float]] = ()  # as it was asked for; not stored, so given again to resume

    @property
    def yardstick(self) -> Agent:
        if self.config.teacher:
            return self.opponents[self.teachers_place]
        return self.opponents[0] if self.config.target else agents.load(YARDSTICK, self.game)

    @property
    def teachers_place(self) -> int:
        return len(self.opponents) - len(self.config.opponents)

    def load(self, path: Path) -> Agent:
        """An agent that this run has saved."""
        return agents.load(path, self.game, network=self.network)
