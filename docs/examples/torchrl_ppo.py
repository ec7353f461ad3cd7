"""TorchRL's PPO learns Spin til Dawn beside two of our agents, on the Gymnasium vector environment.

python docs/examples/torchrl_ppo.py
"""

import argparse

import gymnasium
import torch
from gymnasium.vector import AutoresetMode
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.collectors import Collector
from torchrl.data import Binary
from torchrl.envs import GymWrapper, default_info_dict_reader
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import spin_env

parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--opponent", default="random", help="any agent spec")
parser.add_argument("--updates", type=int, default=10, help="each on 32 steps of 256 games")
parser.add_argument("--games", type=int, default=1000, help="games behind each score")
args = parser.parse_args()

torch.manual_seed(0)
torch.set_num_threads(1)
ENVS, ROLLOUT = 256, 32

# TorchRL restarts the games that end by itself. The mask comes in `info`.
games = gymnasium.make_vec(
    "spin/til_dawn-v0",
    ENVS,
    opponent=args.opponent,
    illegal="raise",
    reward="hope",
    autoreset_mode=AutoresetMode.DISABLED,
)
inputs, actions = games.single_observation_space.shape[0], int(games.single_action_space.n)
mask = Binary(shape=(ENVS, actions), dtype=torch.int8)
env = GymWrapper(games, categorical_action_encoding=True)
env.set_info_dict_reader(default_info_dict_reader(["action_mask"], spec={"action_mask": mask}))
env.set_seed(0)

network = MLP(inputs, actions, num_cells=[64, 64], activation_class=torch.nn.ReLU)
actor = ProbabilisticActor(
    TensorDictSequential(
        TensorDictModule(network, in_keys=["observation"], out_keys=["logits"]),
        TensorDictModule(torch.Tensor.bool, in_keys=["action_mask"], out_keys=["mask"]),
    ),
    in_keys=["logits", "mask"],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(inputs, 1, num_cells=[64, 64], activation_class=torch.nn.ReLU))
advantage = GAE(gamma=0.9, lmbda=0.9, value_network=critic, average_gae=True)
objective = ClipPPOLoss(actor, critic, entropy_coeff=0.01)
optimizer = torch.optim.Adam(objective.parameters(), lr=2e-3)


@spin_env.agents.batched
@torch.no_grad()
def policy(views):
    logits, legal = network(torch.as_tensor(views.observations)), torch.as_tensor(views.masks).bool()
    return MaskedCategorical(logits, mask=legal).sample().numpy()


def report(update):
    score = spin_env.match(
        policy, args.opponent, games=args.games, seed=1, game="til_dawn", progress=False
    ).score
    print(f"update {update}: {score:.3f} against {args.opponent}", flush=True)


report(0)
collector = Collector(
    env,
    actor,
    auto_register_policy_transforms=False,
    frames_per_batch=ENVS * ROLLOUT,
    total_frames=ENVS * ROLLOUT * args.updates,
)
for update, rollout in enumerate(collector, 1):
    with torch.no_grad():
        steps = advantage(rollout).exclude("next").reshape(-1)
    for rows in torch.randperm(len(steps)).split(512):
        losses = objective(steps[rows])
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()
    if update % 5 == 0 or update == args.updates:
        report(update)
collector.shutdown()
