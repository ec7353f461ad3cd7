"""For maintainers: put a trained network into the package as a built-in agent, at half precision.

python -m spin_env.experiments.maintenance.ship runs/champion champion-v0
"""

import argparse
from pathlib import Path

import numpy as np

from spin_env.agents.built_in import NETWORKS, shipped_file
from spin_env.agents.networks.checkpoint import load_checkpoint, save_checkpoint
from spin_env.experiments.training.run_files import AGENT
from spin_env.games import make_game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("name", choices=NETWORKS)
    parser.add_argument("--game", default="duel")
    args = parser.parse_args()
    game = make_game(args.game)
    save_checkpoint(shipped_file(game, args.name), load_checkpoint(args.run / AGENT, game), game, np.float16)


if __name__ == "__main__":
    main()
