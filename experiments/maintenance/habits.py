"""Show how agents play the duel against one opponent: when games end, and what each agent does in them."""

import argparse
from collections import Counter
from dataclasses import dataclass

import numpy as np

from spin_env import agents
from spin_env.core.records import Ints
from spin_env.core.stack import Stack
from spin_env.core.stream import derive_many
from spin_env.core.view import Views
from spin_env.experiments.arguments import whole
from spin_env.games.duel import readout
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.game import Duel


@dataclass(frozen=True)
class Habits:
    figures: dict[str, float]  # means over the games
    unplayed: list[str]  # the cards of its crate that it never chose to play


def measure_habits(agent: agents.Agent, opponent: agents.Agent, games: int, seed: int) -> Habits:
    """The agent takes each seat in turn."""
    game = agent.game
    assert isinstance(game, Duel)
    stack = Stack.deal(game, derive_many(seed, np.arange(games)))
    own_seat, taken = stack.rows % 2, Counter[int]()
    spoiling = step = 0
    while stack.running.any():
        for player, seats in ((agent, own_seat), (opponent, 1 - own_seat)):
            rows, step = np.flatnonzero(stack.running & (stack.to_move == seats)), step + 1
            actions = player.act_batch(Views.of(stack, rows), derive_many(seed + step, rows))
            stack.step(actions, rows)
            if player is agent:
                taken.update(actions.tolist())
                spoiling += _standings(game, stack, own_seat)[rows, readout.IS_CULPRIT].sum()

    played = Counter[int]()
    for action, count in taken.items():
        if game.actions[action].verb in (verbs.PLAY_SONG, verbs.PLAY_CARD, verbs.ACTIVATE):
            played[game.actions[action].card] += count
    figures = {
        "score": (stack.states["rewards"][stack.rows, own_seat].mean() + 1) / 2,
        "night clock": stack.states["night_clock"].mean(),
        "closed": np.mean([stack.ending(row) == "closed" for row in range(games)]),
        "final VP": _standings(game, stack, own_seat)[:, readout.VP].mean(),
        "moves as culprit": spoiling / taken.total(),
        "songs played": sum(n for card, n in played.items() if game.cards[card].is_song) / games,
        "effects used": sum(n for card, n in played.items() if game.cards[card].kind == "effect") / games,
    }
    crate = game.rules[0].crates[0]
    unplayed = sorted({game.cards[card].title for card in crate.cards[: crate.count] if card not in played})
    return Habits({name: float(value) for name, value in figures.items()}, unplayed)


def _standings(game: Duel, stack: Stack, seats: Ints) -> Ints:
    return readout.standings(stack.states, game.rules)[stack.rows, seats]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+", metavar="AGENT")
    parser.add_argument("--against", default="champion-v0", metavar="AGENT")
    parser.add_argument("--games", type=whole(2, 100_000), default=1000)
    parser.add_argument("--seed", type=whole(0), default=0)
    args = parser.parse_args()
    for spec in args.agents:
        habits = measure_habits(agents.load(spec), agents.load(args.against), args.games, args.seed)
        print(spec, *(f"{name} {value:.3g}" for name, value in habits.figures.items()), sep=" | ")
        print("  never plays:", ", ".join(habits.unplayed) or "no card", flush=True)


if __name__ == "__main__":
    main()
