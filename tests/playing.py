"""Seeded random play, for property tests."""

import random

import numpy as np

import spin_env
from spin_env.core.loops import loops_for


def random_action(env, rng):
    return int(rng.choice(np.flatnonzero(env.observe(env.agent_selection)["action_mask"])))


def positions(game, games, **options):
    """Every position of some random games, but for the ended ones."""
    env, rng = spin_env.env(game, **options), np.random.default_rng(0)
    for seed in range(games):
        env.reset(seed=seed)
        while env.stack.running[0]:
            yield env.position()
            env.step(random_action(env, rng))


def playthrough(game):
    """Seeded random games in words, with a checksum of what the seats observed before each move."""
    env, lines = spin_env.env(game), []
    for seed in range(3 if game == "duel" else 1):
        env.reset(seed=seed)
        chooser = random.Random(seed)
        lines.append(f"# seed {seed}")
        while env.stack.running[0]:
            legal = env.stack.legal_actions(0)
            action = legal[int(chooser.random() * len(legal))]
            seen = np.concatenate([env.observe(agent)["observation"] for agent in env.agents]).astype(float)
            checksum = seen @ np.sin(np.arange(len(seen)))
            lines.append(f"{env.agent_selection} {checksum:7.1f} {len(legal):3} {env.action_name(action)}")
            env.step(action)
        lines.append(f"{env.stack.ending(0)} {env.scores().tolist()} {list(env.rewards.values())}")
    return "\n".join(lines) + "\n"


def first_legal(view):
    return view.action_mask.argmax()


class RandomPlayer:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def act(self, view):
        return self.rng.choice(np.flatnonzero(view.action_mask))


def random_player(game, seed):
    return RandomPlayer(seed)


def raising_player(game, seed):
    return lambda view: 1 / 0


def redraw(game, states, seats, seeds):
    """Redraw in place all that one seat of each state cannot know."""
    seats, seeds, variants = (np.full(len(states), each, np.int64) for each in (seats, seeds, 0))
    loops_for(game.kernels).redraw(0, len(states), states, game.rules, variants, seats, seeds)
