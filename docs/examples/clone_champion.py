"""Behaviour cloning: a small network learns the champion's moves from the champion's own games.

python docs/examples/clone_champion.py
"""

import argparse
import tempfile

import numpy as np
import torch
from torch import nn

import spin_env

parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--teacher", default="champion-v0", help="any agent spec")
parser.add_argument("--lessons", type=int, default=1200, help="games to learn from; each takes 400 kB")
parser.add_argument("--epochs", type=int, default=3, help="passes over them")
parser.add_argument("--games", type=int, default=1000, help="games behind each score")
args = parser.parse_args()

torch.manual_seed(0)
torch.set_num_threads(1)

with tempfile.TemporaryDirectory() as folder:
    print(spin_env.collect(args.teacher, games=args.lessons, out=f"{folder}/games.npz"))
    with np.load(f"{folder}/games.npz") as data:
        observations, masks, moves = (
            torch.as_tensor(data[name]) for name in ("observations", "masks", "actions")
        )

network = nn.Sequential(
    nn.Linear(observations.shape[1], 256),
    nn.ReLU(),
    nn.Linear(256, 128),
    nn.ReLU(),
    nn.Linear(128, masks.shape[1]),
)
optimizer = torch.optim.Adam(network.parameters(), lr=2e-3)


def logits(seen, legal):
    return network(torch.as_tensor(seen)).masked_fill(torch.as_tensor(legal) == 0, -torch.inf)


@spin_env.agents.batched
@torch.no_grad()
def student(views):
    return logits(views.observations, views.masks).argmax(1).numpy()


for epoch in range(args.epochs + 1):
    if epoch:
        for rows in torch.randperm(len(moves)).split(256):
            loss = nn.functional.cross_entropy(logits(observations[rows], masks[rows]), moves[rows])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    score = spin_env.match(student, "heuristic", games=args.games, seed=1, progress=False).score
    print(f"epoch {epoch}: {score:.3f} against heuristic", flush=True)
