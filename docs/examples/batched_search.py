"""Search makes a network stronger: try its favourite moves on the same deals, and play the best.

python docs/examples/batched_search.py
"""

import argparse

import numpy as np

import spin_env

parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--network", default="resident", help="it searches, and is the opponent")
parser.add_argument("--moves", type=int, default=3, help="how many of its favourites are tried")
parser.add_argument("--deals", type=int, default=8, help="draws of the hidden cards for each")
parser.add_argument("--depth", type=int, default=12, help="moves that the network plays on")
parser.add_argument("--games", type=int, default=400)
parser.add_argument("--seed", type=int, default=2026)
args = parser.parse_args()
network = spin_env.agents.load(args.network)


def worth(views, rows, actions):
    """What each action is worth to the mover in its row of `views`, as a mean over the deals."""
    deals = views.fork(copies=args.deals, seed=np.random.randint(2**31))  # a match seeds numpy for us
    games = deals.copy((rows[:, None] * args.deals + np.arange(args.deals)).ravel())  # rivals share deals
    movers = games.seats
    games.step(np.repeat(actions, args.deals))
    totals = np.zeros(len(games))
    for _ in range(args.depth):
        going, estimates = games.running, games.returns.copy()
        if going.any():
            probabilities, values = network.predict(games.views(going))  # each seat sees only its own hand
            estimates[going] += values
            games.step(probabilities.argmax(axis=1), going)
        totals += estimates[np.arange(len(games)), movers]  # one estimate is noisy, so all of them count
    return totals.reshape(-1, args.deals).mean(axis=1) / args.depth


def search(views):
    probabilities, _ = network.predict(views)
    favourites = np.argsort(-probabilities, axis=1)[:, : args.moves]
    priors = np.take_along_axis(probabilities, favourites, axis=1)
    is_tried = priors > 0.001
    is_tried &= is_tried.sum(axis=1, keepdims=True) > 1  # one move alone needs no trial
    rows, places = is_tried.nonzero()
    merits = np.full(priors.shape, -np.inf)
    merits[rows, places] = worth(views, rows, favourites[rows, places]) + 0.02 * np.log(priors[rows, places])
    return favourites[np.arange(len(views)), merits.argmax(axis=1)]


result = spin_env.match(spin_env.agents.batched(search), network, games=args.games, seed=args.seed)
low, high = result.score_ci
print(f"with search: {result.score:.3f} against {result.b} ({low:.3f} to {high:.3f}) in {result.games} games")
print(f"{1000 * result.seconds_a_move[0]:.1f} ms a move, and {result.forfeits['a']} forfeits")
