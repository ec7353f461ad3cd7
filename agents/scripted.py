"""The agents that follow fixed rules: `random`, `greedy` and `heuristic`."""

import functools
from collections.abc import Callable

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.tactics import tactics_for
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.loops import draw_actions
from spin_env.core.records import Floats, Ints, Records, dtype_of
from spin_env.core.stream import Stream
from spin_env.core.view import View, Views


def streams_from(seeds: Ints) -> Records:
    streams = np.empty(len(seeds), dtype_of(Stream))
    streams["word"] = seeds
    return streams


class RandomAgent(Agent):
    """Every legal action is as likely as any other."""

    def choose(self, views: Views, seeds: Ints) -> Ints:
        actions = np.empty(len(views), np.int64)
        draw_actions(views.stack.legal, streams_from(seeds), actions)
        return actions

    def preferences(self, view: View) -> Floats:
        return (view.action_mask / np.count_nonzero(view.action_mask)).astype(np.float32)


class HeuristicAgent(Agent):
    """Plays by one kernel, the `script`, of one version of the game's tactics."""

    def __init__(self, name: str, game: Game, seed: int, tactics: str, script: str) -> None:
        super().__init__(name, game, seed)
        self.tactics, self.script = tactics, script

    def choose(self, views: Views, seeds: Ints) -> Ints:
        actions, work = np.empty(len(views), np.int64), np.zeros(2, views.game.state_dtype)
        streams = streams_from(seeds)
        choose = getattr(tactics_for(views.game, self.tactics), self.script)
        _loop_over(choose)(views.states, views.game.rules, work, streams, actions)
        return actions


@functools.cache
def _loop_over(choose: Callable[..., int]) -> Callable[..., None]:
    @kernel
    def choose_all(states: Records, rules: Records, work: Records, streams: Records, out: Ints) -> None:
        for i in range(len(states)):
            out[i] = choose(states[i], rules[0], work, streams[i])

    return choose_all
