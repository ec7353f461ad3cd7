"""An opponent of a chosen rating, which plays as a network does at that point of its learning.

Its skill runs along a row of ever better networks. At 0 it has no preferences, at 1 it is the first network,
and at 1.5 its logits lie halfway between the first and the second. So its mistakes are a learner's: it sees
less, all the time.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spin_env.agents.networks.checkpoint import load_checkpoint
from spin_env.agents.networks.choices import Choices
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Floats
from spin_env.core.view import Views
from spin_env.files.formats import check_format

FORMAT, FORMAT_VERSION = "spin-env strengths", 1


def strengths_file(network: Path) -> Path:
    return network.with_suffix(".strengths.json")


class Strengths(NamedTuple):
    """Measured ratings, rising, and the skill that has each."""

    networks: list[Path]
    skills: list[float]
    ratings: list[int]

    @classmethod
    def of(cls, network: Path) -> "Strengths":
        path = strengths_file(network)
        stored = json.loads(path.read_bytes())
        check_format(stored, path, FORMAT_VERSION, FORMAT)
        return cls([path.with_name(name) for name in stored["networks"]], stored["skills"], stored["ratings"])

    def skill_for(self, elo: int, name: str) -> float:
        low, high = self.ratings[0], self.ratings[-1]
        if not low <= elo <= high:
            raise SpinError(f"{name}: elo must be from {low} to {high}")
        return float(np.interp(elo, self.ratings, self.skills))


class LearnerAgent(NetworkAgent):
    def __init__(self, name: str, game: Game, seed: int, networks: list[Path], skill: float) -> None:
        passed = min(int(skill), len(networks) - 1)
        super().__init__(name, game, seed, load_checkpoint(networks[passed], game))
        self.share = np.float32(skill - passed)
        self.earlier = None
        if passed:
            self.earlier = NetworkAgent(name, game, seed, load_checkpoint(networks[passed - 1], game))

    def evaluate(self, views: Views) -> tuple[Choices, Floats, Floats]:
        choices, logits, values = super().evaluate(views)
        logits *= self.share
        if self.earlier:
            _, earlier_logits, earlier_values = self.earlier.evaluate(views)
            logits += (1 - self.share) * earlier_logits
            values = self.share * values + (1 - self.share) * earlier_values
        return choices, logits, values
