"""Self-play PPO against the current policy, past snapshots and scripted agents."""

from pathlib import Path

import numpy as np
import torch

from spin_env import agents
from spin_env.agents.networks.checkpoint import Checkpoint, save_checkpoint
from spin_env.agents.networks.perceptron import Sizes
from spin_env.core.game import Game
from spin_env.core.stream import derive_many
from spin_env.experiments.training.league import League
from spin_env.experiments.training.learner import LearnerState, Weights
from spin_env.experiments.training.model import Model, initial_weights
from spin_env.experiments.training.plan import Plan, starting_point
from spin_env.experiments.training.ppo import update
from spin_env.experiments.training.ranks import Ranks
from spin_env.experiments.training.rollout import Collector
from spin_env.experiments.training.run_folder import AGENT, TRAINER
from spin_env.experiments.training.settings import Settings
from spin_env.files.schema import parse

SCRIPTED_OPPONENTS = ("random-v0", "heuristic-v0")  # never `ismcts`, which stays a fair test
FINAL_RATE = 0.1
_TRAINING_LABEL = 2**46


class LeagueTrainer:
    """One process's part of a run."""

    suffix = ".safetensors"

    def __init__(self, folder: Path, plan: Plan, game: Game, ranks: Ranks) -> None:
        self.folder, self.plan, self.game, self.ranks = folder, plan, game, ranks
        self.settings = settings = parse(Settings, plan.settings, "settings")
        state = ranks.from_leader(lambda: _load_or_begin(folder, plan, game, settings))
        self.progress, self.average = state.progress, state.average

        self.model = Model(game, state.weights, ranks.device)
        self.optimizer = torch.optim.Adam(self.model.weights.values(), betas=(0.9, 0.99), fused=True)
        for part, arrays in state.moments.items():
            for name, array in arrays.items():
                self.optimizer.state[self.model.weights[name]][part] = torch.tensor(
                    array, device=ranks.device
                )

        specs = [plan.target] if plan.target else [*SCRIPTED_OPPONENTS, *plan.opponents]
        self.league = League(
            game, [agents.load(spec, game) for spec in specs], settings.self_play, settings.snapshots
        )
        for weights in state.snapshots:
            self.league.add_snapshot(weights)
        for opponent, score in zip(self.league.opponents, state.scores, strict=False):
            opponent.score = score

        seed = plan.seed
        for label in (_TRAINING_LABEL, self.progress.updates, ranks.rank):
            seed = int(derive_many(seed, label)[0])
        self.rng = np.random.default_rng([seed, 1])
        self.collector = Collector(
            game.training_mix() if plan.mixed else [(game, 1.0)], self.league, settings, seed
        )

    def learn(self, spent: float) -> tuple[int, int, dict[str, float]]:
        settings, games_before = self.settings, self.collector.games
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - (1 - FINAL_RATE) * spent)
        entropy = settings.entropy + (settings.final_entropy - settings.entropy) * spent
        experience = self.collector.collect(self.model)
        losses = update(self.model, self.optimizer, experience, settings, entropy, self.rng, self.ranks)

        kept = min(settings.averaging, 1 - 10 / (self.progress.updates + 9))  # a young run forgets quickly
        self.average = {
            name: kept * self.average[name] + (1 - kept) * now for name, now in self.model.arrays().items()
        }
        if self.progress.updates % settings.snapshot_every == 0:
            self.league.add_snapshot(self.average)

        figures = {f"train/{name}": value for name, value in losses.items()}
        for place, opponent in enumerate(self.league.opponents):
            figures[f"league/{place} {Path(opponent.agent.name).name}"] = opponent.score
        return len(experience.rows), self.collector.games - games_before, figures

    def checkpoint(self) -> None:
        moments: dict[str, Weights] = {}
        for name, weight in self.model.weights.items():
            for part, tensor in self.optimizer.state[weight].items():
                moments.setdefault(part, {})[name] = tensor.cpu().numpy()
        scores = [float(opponent.score) for opponent in self.league.opponents]
        state = self.model.arrays(), self.average, moments, self.league.snapshots, scores, self.progress
        LearnerState(*state).save(self.folder / TRAINER)
        self.save_agent(self.folder / AGENT)

    def save_agent(self, path: Path) -> None:
        earlier = self.plan.inherited
        history = {
            "commands": [*earlier.get("commands", ()), *self.plan.commands],
            "decisions": earlier.get("decisions", 0) + self.progress.decisions,
            "minutes": round(earlier.get("minutes", 0) + self.progress.seconds / 60, 1),
        }
        save_checkpoint(path, Checkpoint(self.average, history=history), self.game)


def _load_or_begin(folder: Path, plan: Plan, game: Game, settings: Settings) -> LearnerState:
    if (folder / TRAINER).exists():
        return LearnerState.load(folder / TRAINER)
    if plan.start_from:
        weights = starting_point(plan.start_from, game).weights
    else:
        weights = initial_weights(
            game, Sizes(settings.first_layer, settings.hidden_layer, settings.embedding), plan.seed
        )
    return LearnerState(weights, weights)
