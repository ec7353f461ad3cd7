"""Score one agent against another on invented card sets that are kept for testing."""

import argparse

import numpy as np

from spin_env.experiments.arguments import whole
from spin_env.experiments.evaluation.match import match
from spin_env.experiments.evaluation.statistics.intervals import Mean
from spin_env.games import make_game
from spin_env.games.duel.cards.invented import TEST_SEEDS, invent

GAMES_A_SET = 10


def score_on_unseen_cards(agent: str, opponent: str, sets: int, seed: int) -> Mean:
    """Each set counts as one observation, and the sets take their kinds of crate in turn."""
    scores = []
    for number in TEST_SEEDS[:sets]:
        cards = invent(number, in_place=False)
        crates = list(cards.crates.values())
        game = make_game(cards=cards.changes, crates=crates[number % len(crates)])
        played = match(agent, opponent, GAMES_A_SET, seed + number, game=game, workers=1, progress=False)
        scores.append(played.score)
    return Mean.of(np.array(scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent")
    parser.add_argument("opponent")
    parser.add_argument("--sets", type=whole(2, len(TEST_SEEDS)), default=100)
    parser.add_argument("--seed", type=whole(0), default=0)
    args = parser.parse_args()
    mean = score_on_unseen_cards(args.agent, args.opponent, args.sets, args.seed)
    low, high = mean.interval
    print(f"{mean.value:.3f} (95% interval {low:.3f} to {high:.3f}) in {args.sets * GAMES_A_SET:,} games")


if __name__ == "__main__":
    main()
