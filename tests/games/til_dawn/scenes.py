"""Setting scenes of Spin til Dawn, and playing them by action name."""

import functools

import numpy as np
import pytest

from spin_env.core.errors import IllegalAction
from spin_env.core.game import ALL_SEATS
from spin_env.core.stack import Stack
from spin_env.games.til_dawn.game import TilDawn

GAME = TilDawn()
BLADE, MIRROR, JEWEL = range(3)
SOLO = {BLADE: "2", MIRROR: "4", JEWEL: "6"}


class Scene:
    def __init__(self, position=None, seed=0, game=GAME):
        self.game = game
        self.stack = Stack.deal(game, [seed]) if position is None else Stack.resume(game, position, seed)
        self.told = ""

    def play(self, *names):
        for name in names:
            before, action = self.stack.state(0), self.game.action_index(name)
            self.stack.step(np.array([action]))
            self.told = self.game.tell(before, action, self.stack.state(0), ALL_SEATS)
        return self

    def refuses(self, name, reason):
        before = self.stack.states.tobytes()
        with pytest.raises(IllegalAction, match=reason):
            self.play(name)
        assert self.stack.states.tobytes() == before

    def __getitem__(self, key):
        return self.game.to_position(self.stack.states)[key]

    def each(self, key):
        return [dj[key] for dj in self["djs"]]

    def slots(self, seat):
        return " ".join(card or "-" for card in self["djs"][seat]["slots"])

    def library(self, seat):
        return " ".join(self["djs"][seat]["library"])

    def legal(self, word=""):
        names = [self.game.action_names[action] for action in self.stack.legal_actions(0)]
        return [name for name in names if name.startswith(word)]

    def in_deck(self, card):
        position = self.game.to_position(self.stack.states)
        placed = [name for dj in position["djs"] for name in dj["slots"] + dj["library"]]
        return card not in placed + position["put_away"]

    @property
    def rewards(self):
        return self.stack.states["rewards"][0].tolist()


def booth(slots, library="", **more):
    return {
        "slots": [None if card == "-" else card for card in slots.split()],
        "library": library.split(),
        **more,
    }


def solo(seat, slots, library="", chips=0, **more):
    """The position of a DJ's own event, in which 2, 4 or 6 is wild."""
    djs = [booth(slots, library, chips=chips) if dj == seat else {} for dj in range(3)]
    return {"scene": SOLO[seat], "djs": djs, **more}


def after(position, moves, wanted, game=GAME):
    """The scene after `moves`, on the first seed whose chance falls as `wanted` says."""
    start = game.from_position(position, 0)
    for seed in range(20_000):
        trial = Stack(game, start.copy())
        trial.states["stream"]["word"] = seed
        for name in moves:
            trial.step(np.array([game.action_index(name)]))
        if wanted(game.to_position(trial.states)):
            return Scene({**position, "stream": f"{seed:016x}"}, game=game).play(*moves)
    raise AssertionError("chance never fell that way")


@functools.cache
def random_games(count=12):
    """Each move of some seeded random games: the state before, the action, and the state after."""
    moves = []
    for seed in range(count):
        chooser, stack = np.random.default_rng(seed), Stack.deal(GAME, [seed])
        while stack.running[0]:
            before, action = stack.state(0), int(chooser.choice(stack.legal_actions(0)))
            stack.step(np.array([action]))
            moves.append((before, action, stack.state(0)))
    return moves


def some_states(every):
    return [state for _, _, state in random_games()[::every]]
