"""`spin_env.collect`."""

import os
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spin_env.agents.identity import Origin
from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import SpinError, need, note, require, say
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed
from spin_env.experiments.datasets.episodes import EpisodeMaker, Writer
from spin_env.experiments.evaluation.arena.deals import deals_for, provenance
from spin_env.experiments.evaluation.arena.records import NOBODY
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.arena.sessions import Played, plan_sessions
from spin_env.experiments.evaluation.arena.workers import play_sessions
from spin_env.experiments.evaluation.reports.formatting import printable
from spin_env.games import make_game

FORMAT, FORMAT_VERSION = "spin-env data set", 1
GAMES = 1000


@dataclass(repr=False)
class Collected:
    """What `collect` wrote. `path` is the file or Minari's id. `players` names the agent and its opponent.

    `games`, `episodes` and `decisions` count what it holds, and `forfeits` the games that were left out.
    """

    path: str
    players: list[str]
    games: int = 0
    episodes: int = 0
    decisions: int = 0
    forfeits: int = 0

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __repr__(self) -> str:
        return printable(
            f"Wrote {self.decisions:,} decisions in {self.episodes:,} episodes to {self.path}, "
            f"from {self.games:,} games of {' against '.join(self.players)}."
        )


def collect(
    agent: Entrant,
    opponent: Entrant | None = None,
    games: int = GAMES,
    seed: int = 0,
    *,
    out: str | os.PathLike[str] | None = None,
    minari: str | None = None,
    only_agent: bool = False,
    overwrite: bool = False,
    game: str | Game = "duel",
    workers: int | None = None,
    scheduler: str | None = None,
    move_seconds: float | None = MOVE_SECONDS,
    progress: bool = True,
    **options: Any,
) -> Collected:
    """Play games, and write each seat's episode as a data set for offline RL or imitation.

        spin_env.collect("champion", games=1000, out="data.npz")
        data = numpy.load("data.npz")

    Each decision has `observations`, `masks`, `actions`, `rewards`, `terminals`, and the player's
    `probabilities` and `values`, which are NaN where it has none. Each episode has `lengths`,
    `final_observations`, `seats`, `players` (0 for the agent, 1 for the opponent), `games` and `seeds`.

    The agent takes each seat in turn, and `opponent`, which is by default the agent too, takes the others.
    `only_agent=True` leaves out the opponent's episodes. Every game has a deal of its own, which a match with
    the same seed does not have. A game that someone forfeits is left out, with a warning.
    Give either `out`, an `.npz` file, or `minari`, an id such as "spin/champion-v0" (the `minari` extra).
    What is there already is replaced only with `overwrite=True`. After Ctrl-C or a failure of the workers,
    the finished games are saved under a name with `-partial`. The rest is as for `spin_env.match`.
    """
    need((out is None) != (minari is None), "give either out, an .npz file, or minari, a data set's id")
    need(isinstance(out, str | os.PathLike | None), f"out must be a file's path, not {out!r:.60}")
    for name, switch in {"only_agent": only_agent, "overwrite": overwrite}.items():
        need(isinstance(switch, bool | np.bool_), f"{name} must be True or False, not {switch!r:.60}")
    made, seed = make_game(game, **options), checked_seed(seed)
    deals = deals_for(made, games)
    runner = Runner(workers, scheduler, move_seconds=move_seconds, progress=progress)
    with runner.lineup(made) as lineup:
        a, b = lineup.enter(agent), lineup.enter(agent if opponent is None else opponent)
        spec = b if lineup.contestants[b].identity.origin is Origin.BUILT_IN else None
        sessions = (each._replace(for_data=True) for each in plan_sessions(lineup, a, b, seed, range(deals)))
        with closing(_writer(out, minari, overwrite, made, spec)) as writer:
            collector = _Collector(writer, made, seed, [a, b], games, only_agent)
            try:
                stream = play_sessions(sessions, deals, workers, scheduler)
                with closing(stream), runner.progress_bar(games) as bar:
                    for played in stream:
                        bar.update(collector.add(played))
                return collector.finish(interrupted=False)
            except (KeyboardInterrupt, SpinError):
                if collector.result.games:
                    with suppress(SpinError):  # as on a full disk, of which the first error tells
                        say(repr(collector.finish(interrupted=True)))
                raise


def _writer(out: Any, minari: str | None, overwrite: bool, game: Game, opponent: str | None) -> Writer:
    """Each brings its own library."""
    if minari is None:
        from spin_env.experiments.datasets.npz import NpzWriter

        return NpzWriter(Path(out).expanduser(), overwrite)
    for module in ("minari", "h5py"):
        require(module, "minari")
    from spin_env.experiments.datasets.minari_store import MinariWriter

    return MinariWriter(minari, overwrite, game, opponent)


class _Collector:
    """Hands the first `games` games to a writer, and counts them."""

    def __init__(
        self, writer: Writer, game: Game, seed: int, players: list[str], games: int, only_agent: bool
    ) -> None:
        self._writer, self._game, self._seed = writer, game, seed
        self._maker = EpisodeMaker(game, only_agent)
        self._left, self._first_forfeit = games, ""
        self.result = Collected("", players)

    def add(self, played: Played) -> int:
        """Return how many of the session's games were wanted."""
        records, result = played.records[: self._left], self.result
        self._left -= len(records)
        forfeited = records["forfeiter"] != NOBODY
        if forfeited.any() and not result.forfeits:
            first = records[forfeited][0]
            culprit = result.players[int(first["forfeiter"] != first["seat"])]
            self._first_forfeit = printable(f"the first by {culprit} ({first['cause']})")
        result.forfeits += int(forfeited.sum())
        for games, episodes in self._maker.in_parts(played, np.flatnonzero(~forfeited)):
            self._writer.add(episodes)
            result.games += games
            result.episodes += len(episodes.lengths)
            result.decisions += len(episodes.actions)
        return len(records)

    def finish(self, interrupted: bool) -> Collected:
        result = self.result
        if not result.games:
            raise SpinError(f"nothing was written, since every game was forfeited, {self._first_forfeit}")
        counts = result.to_dict()
        del counts["path"]
        result.path = self._writer.finish(
            {"format": FORMAT, "version": FORMAT_VERSION}
            | provenance(self._game, self._seed)
            | counts
            | {"interrupted": interrupted, "action_names": self._game.action_names}
        )
        if result.forfeits:
            note(f"{result.forfeits:,} games were forfeited and are left out, {self._first_forfeit}")
        return result
