"""The agents that follow fixed rules: `random`, `greedy` and `heuristic`."""

import functools
from collections.abc import Callable

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.tactics import tactics_for
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.loops import draw_rows
from spin_env.core.records import Floats, Ints, Records
from spin_env.core.view import View, Views


class RandomAgent(Agent):
    """Every legal action is as likely as any other."""

    runs_on_gpu = True

    def choose(self, views: Views, seeds: Ints) -> Ints:
        device = views.device
        actions: Ints = device.empty(len(views), np.int64)
        device.launch(draw_rows, len(views), views.stack.legal, device.streams(seeds), actions)
        return actions

    def preferences(self, view: View) -> Floats:
        return (view.action_mask / np.count_nonzero(view.action_mask)).astype(np.float32)


class HeuristicAgent(Agent):
    """Plays by one kernel, the `script`, of one version of the game's tactics."""

    runs_on_gpu = True

    def __init__(self, name: str, game: Game, seed: int, tactics: str, script: str) -> None:
        super().__init__(name, game, seed)
        self.tactics, self.script = tactics, script

    def choose(self, views: Views, seeds: Ints) -> Ints:
        device, count = views.device, len(views)
        actions: Ints = device.empty(count, np.int64)
        work = device.empty((count, 2), views.game.state_dtype)
        loop = script_loop(getattr(tactics_for(views.game, self.tactics), self.script))
        device.launch(loop, count, views.states, views.rules, work, device.streams(seeds), actions)
        return actions


@functools.cache
def script_loop(script: Callable[..., int]) -> Callable[..., None]:
    @kernel
    def play_script(
        first: int, stop: int, states: Records, rules: Records, work: Records, streams: Records, out: Ints
    ) -> None:
        for i in range(first, stop):
            out[i] = script(states[i], rules[0], work[first], streams[i])

    return play_script
