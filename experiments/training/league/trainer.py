"""The league trainer's loop: play, learn, average, and now and then add a snapshot to the league."""

import contextlib
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from spin_env import agents
from spin_env.agents.networks.actor_critic import ActorCritic, as_arrays
from spin_env.agents.networks.card_network import CardNetwork, user_network
from spin_env.agents.networks.checkpoint import Checkpoint, save_checkpoint
from spin_env.agents.networks.module import Network
from spin_env.agents.networks.network_agent import NetworkAgent
from spin_env.agents.networks.torch_state import seeded_torch
from spin_env.agents.networks.user_network import NOT_FINITE
from spin_env.agents.tactics import tactics_for
from spin_env.core.devices import Device
from spin_env.core.errors import SpinError, say
from spin_env.core.stream import MAX_SEED, derive_many
from spin_env.experiments.evaluation.match import match
from spin_env.experiments.training.league import invented
from spin_env.experiments.training.league.graphs import graphed, side_by_side
from spin_env.experiments.training.league.opponents import League
from spin_env.experiments.training.league.optimizer import Optimizer
from spin_env.experiments.training.league.ppo import Ppo
from spin_env.experiments.training.league.rollout import Rollout, Variants
from spin_env.experiments.training.league.teacher import CLEAR_LEAD, Teacher, lead_over_teacher, share_of_rate
from spin_env.experiments.training.league.varied import repeated, varied_mix
from spin_env.experiments.training.learner_state import LearnerState, Weights
from spin_env.experiments.training.ranks import Ranks
from spin_env.experiments.training.run import Run
from spin_env.experiments.training.run_files import AGENT, TRAINER
from spin_env.files.writing import keep_current

FINAL_RATE = 0.1
WARM_UP_UPDATES = 4


class LeagueTrainer:
    """One process's part of a run."""

    suffix = ".safetensors"

    def __init__(self, run: Run, device: Device, ranks: Ranks) -> None:
        state, game = run.state, run.game
        assert state is not None
        self.run, self.device, self.ranks, self.totals = run, device, ranks, state.totals
        self.settings = settings = run.config.settings
        self.rng = np.random.default_rng([run.config.seed, self.totals.updates, ranks.rank])

        start = Checkpoint(state.weights, inputs=state.inputs)
        self.policy: ActorCritic = (
            user_network(run.network, game, state.inputs).load(state.weights, str(run.folder))
            if run.network
            else Network(start, game, halved=device.has_bfloat16())
        ).to(device.name)
        self.average = {
            name: torch.tensor(array, device=device.name) for name, array in state.average.items()
        }
        self.league = League(run.opponents, settings.snapshots)
        for weights in state.snapshots:
            self._add_snapshot(weights)
        for opponent, score in zip(self.league.opponents, state.scores, strict=False):
            opponent.score = score
        for opponent in self.league.opponents:
            if device.is_gpu and ranks.leads and not opponent.runs_on_gpu:
                say(f"{opponent.name} plays on the CPU, which slows the run")

        self.teacher = None
        if run.config.teacher:
            self.teacher = Teacher(self.league.opponents[run.teachers_place], self.policy, device)
        self.renewed = self._renewed_rollout()
        self.rollouts = [self.renewed] if self.renewed else []
        mix = run.mix or (game.training_mix() if run.config.mixed else [(game, 1.0)])
        if (usual := settings.envs - sum(rollout.size for rollout in self.rollouts)) > 0:
            self.rollouts.append(self._rollout([mix], usual))

        learned = {
            name: weight for name, weight in self.policy.stored.named_parameters() if weight.requires_grad
        }
        self.optimizer = Optimizer(
            learned, settings.optimizer == "soap", settings.weight_decay, state.moments
        )
        # A user's module, or a teacher, may do what no graph can hold.
        capture = device.captures_graphs and not run.network and not self.teacher
        seed = int(self.rng.integers(MAX_SEED))
        self.ppo = Ppo(self.policy, self.optimizer, self.rollouts, settings, device, seed, capture)
        self._plays = [rollout.play for rollout in self.rollouts]
        if capture and not any(rollout.rivals.waits for rollout in self.rollouts):
            self._plays = [graphed(side_by_side(self._plays))]
        with self._own_luck():
            self._compile_kernels(mix, start)

    def _compile_kernels(self, mix: Variants, start: Checkpoint) -> None:
        """Play a few moves against each of our own agents, in rollouts that are then thrown away."""
        game, brief = self.run.game, self.settings.model_copy(update={"rollout": 2, "self_play": 0.0})
        # Evaluations play our network without torch, on the CPU.
        evaluated = agents.load("random-v0", game) if self.run.network else NetworkAgent("", game, 0, start)
        if self.device.is_gpu and not self.run.yardstick.needs_referee:
            match(evaluated, self.run.yardstick, game.seats, 0, game=game, workers=1, progress=False)
        for agent in (evaluated, *self.run.opponents):
            if not agent.needs_referee:
                league, policy = League([agent], 0), self.policy.eval()
                rollout = Rollout([mix], 8, policy, league, brief, self.device, self.rng, self.device.is_gpu)
                rollout.prepare()
                rollout.play()

    def _renewed_rollout(self) -> Rollout | None:
        """The invented and the varied games, in sets that are drawn anew as the run goes on."""
        if not (games := self.settings.envs * (self.settings.invented + self.settings.varied)):
            return None
        a_set = invented.GAMES_A_SET
        if self.device.is_gpu:
            a_set = invented.GAMES_A_SET_ON_A_GPU
        elif isinstance(self.policy, CardNetwork):
            a_set = invented.GAMES_A_SET_AS_ARRAYS
        count = max(invented.FEWEST_SETS, int(games / a_set))
        return self._rollout([self._new_set() for _ in range(count)], max(1, round(games / count)))

    def _new_set(self) -> Variants:
        varied = self.settings.varied
        if varied and self.rng.uniform(0, varied + self.settings.invented) < varied:
            return varied_mix(self.run.game, self.rng)
        mix = invented.invented_mix(self.run.game, self.rng, self.settings.training_sets)
        return repeated(mix) if varied else mix

    def _rollout(self, sets: Sequence[Variants], games_each: int) -> Rollout:
        shared = self.policy, self.league, self.settings, self.device, self.rng
        return Rollout(sets, games_each, *shared, in_bulk=self.device.is_gpu, teacher=self.teacher)

    def _own_luck(self) -> contextlib.AbstractContextManager[None]:
        """Our network draws from no global generator, so other threads need not wait for it."""
        seed = derive_many(derive_many(self.run.config.seed, self.totals.updates), self.ranks.rank)
        return seeded_torch(int(seed[0]), self.device) if self.run.network else contextlib.nullcontext()

    def learn(self, spent: float) -> tuple[int, int, dict[str, float]]:
        with self._own_luck():
            return self._learn(spent)

    def _learn(self, spent: float) -> tuple[int, int, dict[str, float]]:
        settings, update = self.settings, self.totals.updates + 1
        # Only the leader has the learning curve.
        lead = self.ranks.gather(lead_over_teacher(self.totals.curve))[0] if self.teacher else 0.0
        copies = lead < 0 and spent < settings.copying
        is_anchored = len(self.rollouts) > 1 and lead < CLEAR_LEAD
        self.policy.eval()
        for rollout in self.rollouts:
            is_taught = copies or (is_anchored and rollout is not self.renewed)
            rollout.teacher = self.teacher if is_taught else None
            rollout.prepare()
        for play in self._plays:
            play()
        next_sets = self._next_sets(update)
        decisions, games, finite = zip(*(rollout.tally() for rollout in self.rollouts), strict=True)
        self._insist(all(finite))

        rate = settings.learning_rate * (1 - (1 - FINAL_RATE) * spent) * min(1, update / WARM_UP_UPDATES)
        if self.teacher and not (copies or is_anchored):
            rate *= share_of_rate(lead)
        entropy = settings.entropy + (settings.final_entropy - settings.entropy) * spent
        self.policy.train()
        losses = self.ppo.update(rate, entropy, self.ranks)
        self._insist(math.isfinite(sum(losses.values()) + float(self.optimizer.gradients.sum())))

        for place, variants in next_sets.items():
            self.rollouts[0].replace_set(place, variants)
        young = 1 - 10 / (update + 9)  # a young run forgets quickly
        self._follow_weights(kept=min(settings.averaging, young))
        if update % settings.snapshot_every == 0:
            self._add_snapshot(as_arrays(self.average))

        figures = {f"train/{name}": value for name, value in losses.items()}
        if self.teacher:
            figures["train/copying"] = float(copies)
        for place, opponent in enumerate(self.league.opponents):
            figures[f"league/{place} {Path(opponent.name).name}"] = opponent.score
        return sum(decisions), sum(games), figures

    def _next_sets(self, update: int) -> dict[int, Variants]:
        """The renewed sets take turns, so that their games are never all at the same stage."""
        count = self.renewed.sets if self.renewed else 0
        life = math.ceil(invented.LIFE / self.settings.rollout)
        due = [place for place in range(count) if (update + place * life // count) % life == 0]
        return {place: self._new_set() for place in due}

    def _add_snapshot(self, weights: Weights) -> None:
        self.league.add_snapshot(self.policy.with_weights(weights).to(self.device.name).eval())

    def _follow_weights(self, kept: float) -> None:
        tensors = self.policy.tensors()
        floats = {name: weight for name, weight in tensors.items() if weight.is_floating_point()}
        if self.ranks.count > 1:  # machines may round differently, and running statistics differ
            agreed = torch.cat([weight.flatten() for weight in floats.values()])
            self.ranks.average(agreed)
            parts = agreed.split([weight.numel() for weight in floats.values()])  # type: ignore[no-untyped-call]
            floats = {name: part.view_as(floats[name]) for name, part in zip(floats, parts, strict=True)}
            self.policy.stored.load_state_dict(tensors | floats)
        for name, weight in (tensors | floats).items():
            blended = weight.lerp(self.average[name], kept) if name in floats else weight
            self.average[name] = blended.where(weight.isfinite(), weight)  # a user's mask may hold infinities

    def _insist(self, finite: bool) -> None:
        if not finite:
            raise SpinError(f"{NOT_FINITE}; a lower learning rate may help. The last checkpoint is kept")

    def checkpoint(self) -> None:
        state = LearnerState(
            self.policy.weights(),
            as_arrays(self.average),
            self.policy.inputs,
            self.optimizer.moments(),
            [snapshot.weights() for snapshot in self.league.snapshots],
            [opponent.score for opponent in self.league.opponents],
            self.totals,
        )
        keep_current(self.run.folder / TRAINER, state.save)
        keep_current(self.run.folder / AGENT, self.save_agent)

    def save_agent(self, path: Path) -> None:
        earlier = self.run.config.inherited
        history = {
            "commands": [*earlier.get("commands", ()), *self.run.config.commands],
            "decisions": earlier.get("decisions", 0) + self.totals.decisions,
            "minutes": round(earlier.get("minutes", 0) + self.totals.seconds / 60, 1),
        }
        if teachers := [*earlier.get("teachers", ()), *filter(None, [self.run.config.teacher])]:
            history["teachers"] = list(dict.fromkeys(teachers))
        checkpoint = Checkpoint(as_arrays(self.average), history=history, inputs=self.policy.inputs)
        checkpoint.search = tactics_for(self.run.game).SEARCH
        save_checkpoint(path, checkpoint, self.run.game)
