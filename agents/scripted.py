"""The agents that follow fixed rules: `random`, `greedy` and `heuristic`."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from spin_env.agents.agent import Agent, Decision
from spin_env.agents.sampling import logits_of
from spin_env.agents.tactics import tactics_for
from spin_env.core.devices import Device
from spin_env.core.game import Game
from spin_env.core.kernel import kernel
from spin_env.core.loops import draw_rows
from spin_env.core.records import Array, Floats, Ints, Moves, Records
from spin_env.core.stack import Stack
from spin_env.core.view import Views


class ScriptedAgent(Agent):
    runs_on_gpu = takes_mixed_cards = True
    deals_at_once = 256

    def choose_in_place(self, stack: Stack, due: Array, seeds: Array, actions: Array) -> None:
        """For a trainer: write its move in the games that are `due`, with no views and no wait.

        A script reads only what the mover knows, so it needs no view to keep it honest.
        """
        raise NotImplementedError


class RandomAgent(ScriptedAgent):
    """Every legal action is as likely as any other."""

    def choose(self, views: Views, seeds: Ints) -> Ints:
        device = views.device
        actions: Ints = device.empty(len(views), np.int64)
        device.launch(draw_rows, len(views), views.stack.legal, device.streams(seeds), actions)
        return actions

    def choose_in_place(self, stack: Stack, due: Array, seeds: Array, actions: Array) -> None:
        stack.device.launch(_draw_due, len(stack), stack.legal, due, stack.device.streams(seeds), actions)

    def decide(self, views: Views, seeds: Ints) -> Decision:
        return Decision(self.choose(views, seeds), logits_of(views.masks.astype(np.float32)))


class HeuristicAgent(ScriptedAgent):
    """Plays by one version of the game's tactics: by their `greedy`, or else their `choose`."""

    def __init__(self, name: str, game: Game, seed: int, tactics: str, is_greedy: bool = False) -> None:
        super().__init__(name, game, seed)
        self.tactics, self.is_greedy = tactics, is_greedy

    def choose_in_place(self, stack: Stack, due: Array, seeds: Array, actions: Array) -> None:
        self._play(stack.device, stack.tables, due, seeds, actions)

    def choose(self, views: Views, seeds: Ints) -> Ints:
        device, count = views.device, len(views)
        actions: Ints = device.empty(count, np.int64)
        tables = views.states, views.rules, views.variants
        self._play(device, tables, ~device.zeros(count, np.bool_), seeds, actions)
        return actions

    def decide(self, views: Views, seeds: Ints) -> Decision:
        tactics, work = tactics_for(self.game, self.tactics), np.empty(2, self.game.state_dtype)
        odds = np.zeros((len(views), views.game.action_count), np.float32)
        loop = _odds_loop(tactics.greedy_odds if self.is_greedy else tactics.odds)
        loop(views.states, views.rules, work, np.empty(odds.shape[1]), odds)
        return Decision(self.choose(views, seeds), logits_of(odds))

    def _play(self, device: Device, tables: tuple[Array, ...], due: Array, seeds: Array, out: Array) -> None:
        work = device.empty((len(out), 2), self.game.state_dtype)
        tactics = tactics_for(self.game, self.tactics)
        loop = script_loop(tactics.greedy if self.is_greedy else tactics.choose)
        device.launch(loop, len(out), *tables, work, due, device.streams(seeds), out)


@kernel
def _draw_due(
    first: int, stop: int, legal: Moves, due: NDArray[np.bool_], streams: Records, out: Ints
) -> None:
    for i in range(first, stop):
        if due[i]:
            draw_rows(i, i + 1, legal, streams, out)


@functools.cache
def script_loop(script: Callable[..., int]) -> Callable[..., None]:
    @kernel
    def play_script(
        first: int, stop: int, states: Records, rules: Records, variants: Ints,
        work: Records, due: NDArray[np.bool_], streams: Records, out: Ints,
    ) -> None:  # fmt: skip
        for i in range(first, stop):
            if due[i]:
                out[i] = script(states[i], rules[variants[i]], work[first], streams[i])

    return play_script


@functools.cache
def _odds_loop(odds: Callable[..., None]) -> Callable[..., None]:
    @kernel
    def write_odds(states: Records, rules: Records, work: Records, spare: Floats, out: Floats) -> None:
        for i in range(len(states)):
            odds(states[i], rules[0], work, spare, out[i])

    return write_odds
