"""Agents with one planted bad habit. Run this for the figures: how often the diagnosis names it first."""

import sys
import time

import numpy as np

import spin_env
from spin_env.experiments.evaluation.review.labels import kind_of

PLANTED = [("play synth", "too seldom"), ("shuffle", "too often"), ("tempo", "the wrong one")]


def with_habit(spec, kind, fault):
    base = spin_env.agents.load(spec)
    is_kind = np.array([kind_of(base.game, action) == kind for action in range(base.game.action_count)])
    assert is_kind.any()

    def planted(views):
        liked = np.where(views.masks, base.predict(views)[0], -1)
        favourites, offered = liked.argmax(axis=1), (views.masks > 0) & is_kind
        if fault == "too seldom":
            return np.where(offered, -0.5, liked).argmax(axis=1)
        any_of_kind = (offered * (1 + np.random.random(offered.shape))).argmax(axis=1)
        tempted = offered.any(axis=1) & (np.random.random(len(views)) < 0.5)
        return np.where(tempted if fault == "too often" else is_kind[favourites], any_of_kind, favourites)

    return spin_env.agents.batched(planted)


if __name__ == "__main__":
    spec, games = sys.argv[1], int(sys.argv[2])
    for habit in PLANTED:
        started = time.process_time()
        found = spin_env.review(agent=with_habit(spec, *habit), opponent="resident", games=games, seed=2026)
        print(habit, f"{(time.process_time() - started) / games:.2f} CPU seconds a game", found, sep="\n")
