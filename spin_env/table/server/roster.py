"""The agents that a request may name."""

import copy
import dataclasses
import functools
from collections.abc import Sequence

from spin_env.agents.agent import Agent
from spin_env.agents.loading import find_built_in, load
from spin_env.core.errors import unknown
from spin_env.core.game import Game
from spin_env.experiments.evaluation.ratings.catalogue import Entry, catalogue
from spin_env.replays.players import short_name
from spin_env.table.server.pages import Json
from spin_env.table.server.refusal import Refusal

DEFAULT_AGENT = "heuristic"
EASY_ELO = 300  # where a newcomer starts: it makes sense of the cards, and errs often
_ELO_STEP = 50


class Roster:
    """The built-in agents, styles and strengths, and those `given`. No text of a request is ever a spec."""

    def __init__(self, game: Game, given: Sequence[Agent] = ()) -> None:
        self.game, self.given = game, [agent.name for agent in given]
        self._given = {agent.name: agent for agent in given}
        self._load = functools.cache(functools.partial(load, game=game))
        self._champion = find_built_in("champion", game).name
        listed = catalogue(game)
        low, high = listed.elo_range
        self._styles = listed.styles
        self._levels = [
            Entry(short_name(spec := f"{self._champion}:elo={elo}"), spec, "The champion, turned down.", elo)
            for elo in range(low + -low % _ELO_STEP, high + 1, _ELO_STEP)
        ]
        built_in = {entry.spec for entry in (*listed.agents, *self._styles, *self._levels)}
        own = [
            Entry(short_name(name), name, "Given on the command line.", None)
            for name in self._given
            if name not in built_in
        ]
        self._opponents = [*listed.agents, *own]
        self.names = [entry.spec for entry in (*self._opponents, *self._styles, *self._levels)]

    def describe(self) -> Json:
        groups = {"opponents": self._opponents, "styles": self._styles, "levels": self._levels}
        return {
            **{name: [dataclasses.asdict(entry) for entry in entries] for name, entries in groups.items()},
            "agents": self.names,
            "names": {name: short_name(name) for name in self.names},
            "advisers": [entry.spec for entry in (*self._opponents, *self._styles)],
            "adviser": self._champion,
            "usual": find_built_in(DEFAULT_AGENT, self.game).name,
            "easy": min(self._levels, key=lambda level: abs((level.elo or 0) - EASY_ELO)).spec,
        }

    def fresh(self, name: str, seed: int) -> Agent:
        """An agent for one game or hint, which shares nothing that changes with any other."""
        if name not in self.names:
            offered = "only built-in agents and those given on the command line can play"
            raise Refusal(400, f"{offered}: {unknown('agent', name, self.names)}")
        agent = self._given.get(name) or self._load(name)
        return agent.fresh(seed) if agent.needs_referee else copy.copy(agent)
