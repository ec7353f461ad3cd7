"""Tianshou's PPO learns Spin til Dawn beside two of our agents, on Gymnasium environments.

python docs/examples/tianshou_ppo.py
"""

import argparse

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import MLP

import spin_env

parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--opponent", default="random", help="any agent spec")
parser.add_argument("--epochs", type=int, default=3, help="each ends with a score")
parser.add_argument("--steps", type=int, default=8192, help="steps in each epoch")
parser.add_argument("--games", type=int, default=1000, help="games behind each score")
args = parser.parse_args()

torch.manual_seed(0)
np.random.seed(0)  # Tianshou shuffles with this generator
torch.set_num_threads(1)
ENVS, STEPS_AN_UPDATE = 32, 2048


class WithMask(gymnasium.ObservationWrapper):
    """Tianshou looks for the mask in the observation."""

    def __init__(self, env):
        super().__init__(env)
        mask = gymnasium.spaces.MultiBinary(int(env.action_space.n))
        self.observation_space = gymnasium.spaces.Dict(obs=env.observation_space, mask=mask)

    def observation(self, observation):
        return {"obs": observation, "mask": self.unwrapped.action_masks()}


def make_env():
    return WithMask(
        gymnasium.make("spin/til_dawn-v0", opponent=args.opponent, illegal="raise", reward="hope")
    )


class Actor(MLP):
    def forward(self, seen, state=None, info=None):
        return super().forward(seen.obs).masked_fill(torch.as_tensor(seen.mask) == 0, -1e9), state


class Critic(MLP):
    def forward(self, seen):
        return super().forward(seen.obs)


envs, sample = DummyVectorEnv([make_env] * ENVS), make_env()
sizes = {"input_dim": sample.observation_space["obs"].shape[0], "hidden_sizes": [64, 64]}
actor = Actor(output_dim=int(sample.action_space.n), **sizes)
algorithm = PPO(
    policy=DiscreteActorPolicy(actor=actor, action_space=sample.action_space),
    critic=Critic(output_dim=1, **sizes),
    optim=AdamOptimizerFactory(lr=2e-3),
    gamma=0.9,
    gae_lambda=0.9,
    max_batchsize=STEPS_AN_UPDATE,
)
collector = Collector(algorithm, envs, VectorReplayBuffer(STEPS_AN_UPDATE, ENVS))
envs.seed(0)


@spin_env.agents.batched
@torch.no_grad()
def policy(views):
    return algorithm.policy(Batch(obs=Batch(obs=views.observations, mask=views.masks), info={})).act.numpy()


for epoch in range(args.epochs + 1):
    if epoch:
        training = OnPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=args.steps,
            collection_step_num_env_steps=STEPS_AN_UPDATE,
            batch_size=256,
            verbose=False,
            show_progress=False,
        )
        algorithm.run_training(training)
    score = spin_env.match(
        policy, args.opponent, games=args.games, seed=1, game="til_dawn", progress=False
    ).score
    print(f"epoch {epoch}: {score:.3f} against {args.opponent}", flush=True)
