"""A game as a PettingZoo AEC environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv

from spin_env.adapters.illegal import WarnsOfForfeits, forfeits
from spin_env.adapters.inputs import observation_space, reads_cards
from spin_env.adapters.one_game import (
    RENDER_FPS,
    RENDER_MODES,
    OneGame,
    checked_limit,
    checked_render_mode,
)
from spin_env.core.cards import Cards
from spin_env.core.deals import Deals
from spin_env.core.errors import IllegalAction, one_of
from spin_env.core.game import Game
from spin_env.core.loops import write_masks
from spin_env.core.records import Floats
from spin_env.core.stack import as_action
from spin_env.dealer import make_dealer

_ONLY_SLOT = np.zeros(1, np.int64)
_ZEROED = 1  # tells a kernel that it need not clear its output


class SpinEnv(OneGame, WarnsOfForfeits, AECEnv):  # type: ignore[misc]
    """What `spin_env.env` makes. The seats are `player_0` and so on, and one may move several times in a row.

    An observation is a dict of a float32 `observation` and an int8 `action_mask`, which is all 0 for a seat
    that is not to move. At the end, `info` has the seat's `score` and the number of the `ending`.
    `copy.deepcopy` and `pickle` keep the game in progress.
    """

    def __init__(
        self,
        game: str | Game = "duel",
        *,
        render_mode: str | None = None,
        illegal: str = "raise",
        max_cycles: int | None = None,
        invented: bool | int = False,
        training_sets: int | range | None = None,
        inputs: str = "plain",
        **options: Any,
    ) -> None:
        super().__init__()
        self._dealer = make_dealer(game, 1, invented, training_sets, options)
        self.game = self._dealer.game
        self._as_cards = reads_cards(inputs, self.game)
        self.render_mode = checked_render_mode(render_mode)
        self._forfeits = forfeits(illegal)
        self._max_moves = checked_limit("max_cycles", max_cycles) * self.game.seats
        self.metadata = {
            "name": self.game.id,
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.seats)]
        self._seats = {agent: np.array([seat], np.int64) for seat, agent in enumerate(self.possible_agents)}
        actions = self.game.action_count
        self._observation_shape, self._mask_shape = (1, self.game.observation_size), (1, actions)
        self.action_spaces = {agent: Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: Dict(
                observation=observation_space(self._dealer, self._as_cards),
                action_mask=Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        order = self.game.deck_order(np.zeros(1, self.game.state_dtype))
        low = np.concatenate([*[self.game.observation_low] * self.game.seats, np.zeros_like(order)])
        high = np.concatenate([*[self.game.observation_high] * self.game.seats, np.ones_like(order)])
        self.state_space = Box(low, high, dtype=np.float32)
        self._deals = Deals(None, 1)
        self._action = np.zeros(1, np.int64)

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[one_of("agent", agent, self.possible_agents)]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[one_of("agent", agent, self.possible_agents)]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deal, or resume from `options["position"]`. Other options are ignored, as PettingZoo expects."""
        deals = self._deals.copy() if seed is None else Deals(seed, 1)
        self._stack = self._dealer.begin(int(deals.take(_ONLY_SLOT)[0]), options)
        self.game, self._deals, self._moves = self._stack.game, deals, 0
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._settle(pay=not self.stack.running[0])

    def observe(self, agent: str) -> dict[str, Any]:
        stack, seat = self.stack, self._seats[one_of("agent", agent, self.possible_agents)]
        # The kernels are called directly: for one game, a device's launch would cost more than they do.
        masks = np.zeros(self._mask_shape, np.int8)
        if agent == self.agent_selection:
            write_masks(0, 1, stack.legal, _ZEROED, masks)
        if self._as_cards:
            return {"observation": Cards(stack, seat, row=0).as_dict(), "action_mask": masks[0]}
        observations = np.zeros(self._observation_shape, np.float32)
        stack.loops.observe(0, 1, stack.states, stack.rules, stack.variants, seat, _ZEROED, observations)
        return {"observation": observations[0], "action_mask": masks[0]}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, int]]:
        agent = self._selected()
        seen = self.observe(agent) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        stack, mover = self.stack, self._selected()
        if self.terminations[mover] or self.truncations[mover]:
            if action is not None:
                raise IllegalAction("the game is over, so the only action is None")
            self._was_dead_step(None)
            return
        self._action[0] = as_action(action)
        try:
            stack.step(self._action)
        except IllegalAction:
            if not self._forfeits:
                raise
            self._warn_of_forfeit()
            stack.forfeit(0)
        self._moves += 1
        if self._moves == self._max_moves and stack.running[0]:
            self.truncations = dict.fromkeys(self.agents, True)
        self._cumulative_rewards[mover] = 0.0
        self._settle(pay=True)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self.stack  # noqa: B018  # it says so if there is no game yet
        return super().agent_iter(max_iter)

    def _selected(self) -> str:
        if self._stack is None or not self.agents:
            self.stack  # noqa: B018
            raise IllegalAction("the game is over: call reset()")
        selected: str = self.agent_selection
        return selected

    def _settle(self, pay: bool) -> None:
        """Copy the state's mover, rewards and ending to where PettingZoo keeps them."""
        states = self.stack.states
        self.agent_selection = self.possible_agents[states["to_move"].item()]
        rewards = states["rewards"].tolist()[0]
        if pay and (any(rewards) or any(self.rewards.values())):  # most steps pay nothing, like the last
            self.rewards = dict(zip(self.possible_agents, rewards, strict=True))
            self._accumulate_rewards()
        if states["ending"].item():
            self.terminations = dict.fromkeys(self.agents, True)
            scores, ending = self.game.scores(states)[0].tolist(), states["ending"].item()
            self.infos = {
                agent: {"score": scores[seat], "ending": ending} for seat, agent in enumerate(self.agents)
            }
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        """The table as the seat to move sees it."""
        return self._draw(int(self.stack.to_move[0]), self.render_mode)

    def state(self) -> Floats:
        """Every seat's observation and the decks' order, within `state_space`. Never give it to an agent."""
        seen = [self.stack.observe(seat)[0] for seat in self._seats.values()]
        return np.concatenate([*seen, self.game.deck_order(self.stack.states)])

    def close(self) -> None:
        pass
