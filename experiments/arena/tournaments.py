"""Planning a tournament, and playing whatever its results file still lacks."""

import contextlib
import hashlib
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from pathlib import Path
from typing import NamedTuple

from spin_env.agents.specs import RUN_FILES
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Records
from spin_env.experiments.arena.loaded_agents import Lineup
from spin_env.experiments.arena.matches import deals_for, progress_bar
from spin_env.experiments.arena.recording import save_replays
from spin_env.experiments.arena.results_file import Ledger
from spin_env.experiments.arena.sessions import plan_sessions
from spin_env.experiments.arena.workers import play_sessions
from spin_env.experiments.reports.formatting import printable

ANCHOR = "random-v0"
RESULTS_FILE = "results.jsonl"


class Pairing(NamedTuple):
    """Entrants by number: `a` takes each seat in turn, and `b` the others."""

    a: int
    b: int
    deals: int


@dataclass(frozen=True)
class Plan:
    lineup: Lineup
    entrants: Sequence[str]  # full specs
    pairings: Sequence[Pairing]
    seed: int
    pinned: Mapping[int, float]  # the Elo of entrants that set the scale
    ladder: str | None = None  # its name, in a gauntlet; entrant 0 is then the one being placed

    def fingerprints(self) -> dict[str, str]:
        return {name: _fingerprint(name) for name in self.entrants}


def pairings_of(game: Game, first: int, second: int, games: int) -> list[Pairing]:
    """At least `games` games between two entrants. With over two seats, each is the lone one in half."""
    if game.seats == 2:
        return [Pairing(first, second, deals_for(game, games))]
    deals = -(-deals_for(game, games) // 2)
    return [Pairing(first, second, deals), Pairing(second, first, deals)]


def round_robin(lineup: Lineup, specs: Sequence[str], games: int, seed: int) -> Plan:
    """Everyone against everyone, the anchor included. The order of `specs` makes no difference."""
    names = [lineup.agent(spec).name for spec in specs]
    for name in names:
        if names.count(name) > 1:
            raise SpinError(f"{name} is entered twice; to play it against itself, use `spin-env match`")
    entrants = sorted({*names, ANCHOR})
    if len(entrants) < 2:
        raise SpinError(f"a tournament needs an agent besides {ANCHOR}")
    pairs = combinations(range(len(entrants)), 2)
    pairings = [pairing for pair in pairs for pairing in pairings_of(lineup.game, *pair, games)]
    return Plan(lineup, entrants, pairings, seed, {entrants.index(ANCHOR): 0.0})


def play_tournament(
    plan: Plan,
    folder: Path,
    workers: int | None = None,
    progress: bool = False,
    *,
    scheduler: str | None = None,
    record: Path | None = None,
) -> list[Records]:
    """The games of each pairing: those already in the folder's results file, and the rest, played now."""
    game, path = plan.lineup.game, folder / RESULTS_FILE
    named = [(plan.entrants[a], plan.entrants[b], deals) for a, b, deals in plan.pairings]
    with Ledger.open(path, game, plan.seed, plan.fingerprints()) as ledger:
        missing = {(a, b): ledger.missing(a, b, deals) for a, b, deals in named}
        left = sum(map(len, missing.values()))
        games = sum(deals for _, _, deals in set(named)) * game.seats
        done = games - left * game.seats
        if done and progress:
            print(printable(f"spin-env: {done:,} of {games:,} games are already in {path}"), file=sys.stderr)
        sessions = chain.from_iterable(
            plan_sessions(plan.lineup, a, b, plan.seed, deals, keep_actions=record is not None)
            for (a, b), deals in missing.items()
        )
        stream = play_sessions(sessions, left, workers, scheduler)
        with contextlib.closing(stream), progress_bar(progress, games, done) as bar:
            for played in stream:
                if record is not None:  # first, so that no counted game lacks its replay
                    save_replays(record, game, plan.seed, played)
                ledger.append(played)
                bar.update(len(played.records))
        return [ledger.records(*pairing) for pairing in named]


def _fingerprint(name: str) -> str:
    """A hash of the file behind a spec, so that an edited agent inherits no old games."""
    if name.startswith("py:"):
        source = getattr(sys.modules.get(name.split(":")[1]), "__file__", None)
        candidates = [Path(source)] if source else []
    elif set(name) & {".", "/", os.sep}:
        path = Path(name.partition(":sims=")[0]).expanduser()
        candidates = [path, *(path / file for file in RUN_FILES)]
    else:
        candidates = []  # a built-in agent never changes
    file = next((file for file in candidates if file.is_file()), None)
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16] if file else ""
