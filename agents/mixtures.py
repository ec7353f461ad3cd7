"""Several agents as one, which draws a player for each game."""

import math
import numbers
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from spin_env.agents.agent import Agent, Decision, Prediction
from spin_env.agents.identity import Identity, Origin, fingerprint_of
from spin_env.agents.loading import as_agent
from spin_env.agents.sampling import logits_of
from spin_env.agents.users.forfeits import Answer
from spin_env.agents.users.ongoing import OngoingGames
from spin_env.agents.users.user_agent import UserAgent
from spin_env.core.errors import SpinError, need
from spin_env.core.game import Game
from spin_env.core.records import Ints
from spin_env.core.stream import MAX_SEED, checked_seed, derive_many
from spin_env.core.view import Views
from spin_env.games import make_game

_DRAW_LABEL = 2**45  # so that who is drawn says nothing of the luck of its first move
_LONGEST_NAME = 100


def mixture(weights: Mapping[Any, float], game: str | Game | None = None, seed: int | None = 0) -> Agent:
    """An agent that draws one of several for each game, and lets it play that game to the end.

        opponent = spin_env.agents.mixture({"rookie": 0.7, my_policy: 0.3})

    A key is a spec, a loaded agent or a function, as `match` takes them. The weights need not sum to 1.
    Each seat that the mixture holds has a draw of its own, from the seed of its first move.
    `game` and `seed` are as for `load`. The game is by default that of any loaded agent, or else the duel.
    If all the agents can `predict`, so can the mixture: it answers for the one that plays each game.
    """
    need(isinstance(weights, Mapping), f"mixture takes a dict of agents and weights, not {weights!r:.60}")
    for weight in weights.values():
        if not (isinstance(weight, numbers.Real) and math.isfinite(weight) and weight >= 0):
            raise SpinError(f"an agent's weight must be a number from 0 up, not {weight!r:.60}")
    playing = {entrant: float(weight) for entrant, weight in weights.items() if weight}
    need(playing, "a mixture needs an agent with a weight above 0")
    if game is None:
        game = next((entrant.game for entrant in playing if isinstance(entrant, Agent)), "duel")
    made, total = make_game(game), sum(playing.values())
    members = [as_agent(entrant, made) for entrant in playing]
    shares = [weight / total for weight in playing.values()]
    name = ", ".join(f"{share:.3g} {member.name}" for member, share in zip(members, shares, strict=True))
    if len(name) > _LONGEST_NAME:
        name = f"{len(members)} agents, {fingerprint_of(name.encode())[:8]}"
    # A run gives a `py:` spec a process of its own, which it would not do for the loaded agent.
    entrants = [
        entrant if isinstance(entrant, str) and entrant.startswith("py:") else member
        for entrant, member in zip(playing, members, strict=True)
    ]
    return Mixture(f"mixture({name})", made, checked_seed(seed), members, shares, entrants)


class Mixture(UserAgent):
    """Like a user's agent, it remembers its games, and may forfeit one."""

    takes_mixed_cards = True

    def __init__(
        self,
        name: str,
        game: Game,
        seed: int,
        members: Sequence[Agent],
        shares: Sequence[float],
        entrants: Sequence[Agent | str] = (),
    ) -> None:
        """`entrants` are the members as a run is to take them in."""
        super().__init__(name, game, seed)
        self.members, self.shares, self.entrants = members, shares, entrants or members
        files = [member.identity.fingerprint for member in members]
        self.identity = Identity(Origin.MEMORY, fingerprint_of(repr(files).encode()) if any(files) else "")
        self.is_batched = all(member.is_batched or not member.needs_referee for member in members)
        self.in_process = any(member.in_process for member in members)
        self.needs_its_cards = any(member.needs_its_cards for member in members)
        self._games = OngoingGames()
        self._drawn: dict[int, int] = {}  # the member that plays each of `Views.ids`

    @property
    def deals_at_once(self) -> int:  # type: ignore[override]
        return min(member.deals_at_once for member in self.members)

    @property
    def can_predict(self) -> bool:
        return all(member.can_predict for member in self.members)

    def _by_member(self, views: Views, seeds: Ints) -> Iterator[tuple[Agent, Ints, Views]]:
        for over in self._games.note(views):
            self._drawn.pop(over, None)
        luck = derive_many(seeds, _DRAW_LABEL) / MAX_SEED
        if_new = np.searchsorted(np.cumsum(self.shares)[:-1], luck).tolist()
        drawn = np.array(list(map(self._drawn.setdefault, views.ids.tolist(), if_new)), np.int64)
        for index in np.unique(drawn).tolist():
            rows = np.flatnonzero(drawn == index)
            yield self.members[index], rows, views.select(rows)

    def choose(self, views: Views, seeds: Ints) -> Ints:
        actions = np.empty(len(views), np.int64)
        for member, rows, own in self._by_member(views, seeds):
            actions[rows] = member.act_batch(own, seeds[rows])
        return actions

    def attempt(self, views: Views, seeds: Ints) -> list[Answer]:
        answers: dict[int, Answer] = {}
        for member, rows, own in self._by_member(views, seeds):
            if isinstance(member, UserAgent):
                given = member.attempt(own, seeds[rows])
            else:
                given = member.act_batch(own, seeds[rows]).tolist()
            answers.update(zip(rows.tolist(), given, strict=True))
        return [answers[row] for row in range(len(views))]

    def decide(self, views: Views, seeds: Ints) -> Decision:
        if not self.can_predict:
            return super().decide(views, seeds)
        actions = np.empty(len(views), np.int64)
        logits = np.empty((len(views), views.game.action_count), np.float32)
        values = np.full((len(views), self.game.seats), np.nan, np.float32)
        for member, rows, own in self._by_member(views, seeds):
            decision = member.decide(own, seeds[rows])
            actions[rows] = decision.actions
            logits[rows] = logits_of(decision.probabilities(member.temperature))
            if decision.values is not None:
                values[rows] = decision.values
        return Decision(actions, logits, values)

    def predict(
        self, views: Views, seeds: Ints | int | None = None, *, temperature: float | None = None
    ) -> Prediction:
        begun = set(self._drawn)
        try:
            return super().predict(views, seeds, temperature=temperature)
        finally:  # only a move settles who plays a game
            self._drawn = {id_: index for id_, index in self._drawn.items() if id_ in begun}

    def fresh(self, seed: int) -> Agent:
        members = [member.fresh(seed) for member in self.members]
        return Mixture(self.name, self.game, seed, members, self.shares)

    def close(self) -> None:
        for member in self.members:
            member.close()
