"""How steady, true and quick the review is: `python -m tests.experiments.evaluation.review.figures GAMES`."""

import sys
import time

import numpy as np

from spin_env import agents
from spin_env.core.records import copy_states
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation.review.reviews import review
from spin_env.games import make_game
from spin_env.replays.replay import Replay
from tests.playing import redraw

GAME = make_game("duel")
PLAYOUTS = 8


def play(names, seed):
    """The replay, and the state before each move."""
    players, stack = [agents.load(name, GAME, seed) for name in names], Stack.deal(GAME, [seed])
    actions, states = [], []
    while stack.running[0]:
        states.append(stack.state(0))
        actions.append(players[stack.to_move[0]].act(Views.of(stack)[0]))
        stack.step(np.array(actions[-1:]))
    return Replay.record(GAME, seed, actions, names), states


def shifts(replay, chances, seat):
    """How a seat's chance moves with each last move of one of its turns."""
    seats = np.array([move["seat"] for move in replay.moves] + [-1])
    return np.diff(chances[:, seat])[(seats[:-1] == seat) & (seats[1:] != seat)]


def with_new_luck(state, seed):
    """Copies of a state with the true hands, and new luck."""
    states = copy_states(state, np.zeros(PLAYOUTS, np.int64))
    for seat in range(2):
        redrawn = copy_states(states)
        redraw(GAME, redrawn, seat, 2 * PLAYOUTS * seed + PLAYOUTS * seat + np.arange(PLAYOUTS))
        states["djs"][:, seat], states["stream"] = redrawn["djs"][:, seat], redrawn["stream"]
    return states


def scores_of(starts, champion):
    """Seat 0's mean score when the champion plays both seats to the end."""
    states = np.concatenate([start.view(np.uint8) for start in starts]).view(GAME.state_dtype)
    stack = Stack(GAME, states)
    while len(going := np.flatnonzero(stack.running)):
        stack.step(champion.act_batch(Views.of(stack, going)), going)
    return ((stack.states["rewards"][:, 0] + 1) / 2).reshape(-1, PLAYOUTS).mean(axis=1)


def measure(names, games):
    champion, chooser = agents.load("champion", GAME), np.random.default_rng(0)
    moved, seconds, starts, estimates, raw = [], [], [], [], []
    for seed in range(5000, 5000 + games):
        replay, states = play(names[:: 1 - 2 * (seed % 2)], seed)
        began = time.process_time()
        chances = review(replay).chances
        seconds.append(time.process_time() - began)
        moved.append(shifts(replay, chances, seed % 2))
        for row in chooser.choice(len(states), 6, replace=False):
            starts.append(with_new_luck(states[row], len(starts)))
            estimates.append(chances[row, 0])
            raw.append((np.clip(champion.values(Views(GAME, states[row]))[0, 0], -1, 1) + 1) / 2)
    every, scores = np.concatenate(moved), scores_of(starts, champion)
    error = np.std([np.abs(one).mean() for one in moved], ddof=1) / games**0.5
    print(
        f"{names}: {len(every)} turns, mean shift {every.mean():+.4f}, "
        f"mean size {np.abs(every).mean():.4f} ± {2 * error:.4f}"
    )
    print(f"  CPU seconds: median {np.median(seconds):.2f}, most {max(seconds):.2f}")
    for name, guesses in (("review", np.array(estimates)), ("network", np.array(raw))):
        slope = np.sum((guesses - 0.5) * (scores - 0.5)) / np.sum((guesses - 0.5) ** 2)
        print(f"  {name}: error {np.mean((guesses - scores) ** 2) ** 0.5:.3f}, slope {slope:.2f}")
    print(f"  a constant half: error {np.mean((scores - 0.5) ** 2) ** 0.5:.3f}")
    bins = np.digitize(estimates, [0.2, 0.4, 0.6, 0.8])
    for number in np.unique(bins):
        said, true = np.array(estimates)[bins == number], scores[bins == number]
        print(f"  {len(said)} positions at {said.mean():.2f} scored {true.mean():.2f}", flush=True)


if __name__ == "__main__":
    review(play(["heuristic", "rookie"], 0)[0])  # compiling is not timed
    measure(["champion", "heuristic"], int(sys.argv[1]))
    measure(["heuristic", "rookie"], int(sys.argv[1]) // 2)
