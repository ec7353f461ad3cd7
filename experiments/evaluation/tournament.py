"""`spin_env.tournament`, and what `spin_env.rate` shares with it."""

import os
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias

from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import MissingExtra, SpinError, whole_number
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed
from spin_env.experiments.evaluation.arena.aliases import fingerprints_of
from spin_env.experiments.evaluation.arena.deal_file import lasting_provenance
from spin_env.experiments.evaluation.arena.deals import game_to_play
from spin_env.experiments.evaluation.arena.recording import short_hash
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.ratings.schedule import RESULTS_FILE, Schedule, round_robin
from spin_env.experiments.evaluation.ratings.standings import Standings
from spin_env.experiments.evaluation.reports import tournament as report
from spin_env.experiments.evaluation.reports.files import require_drawing, write_own
from spin_env.experiments.evaluation.reports.results import TournamentResult

GAMES, MAX_GAMES = 400, 1_000_000
CSV_FILE = "ratings.csv"

Folder: TypeAlias = str | os.PathLike[str]


def tournament(
    agents: Iterable[Entrant] | Mapping[str, Entrant],
    games: int = GAMES,
    seed: int = 0,
    *,
    game: str | Game = "duel",
    unseen: str | None = None,
    out: Folder | bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    record: Folder | None = None,
    record_full: bool = False,
    move_seconds: float | None = MOVE_SECONDS,
    progress: bool = True,
    **options: Any,
) -> TournamentResult:
    """Play `games` games between every two of `agents`, and rate them in Elo with `random-v0` at 0.

        cup = spin_env.tournament({"mine": "./runs/mine", "rival": "rookie"}, games=100, out="runs/cup")
        print(cup.ratings[0].agent, cup.ratings[0].elo)

    `agents` is a list, or a dict that names them. Each is any agent that `spin_env.match` takes.
    `out` is a folder for the games, `ratings.csv` and `report.html`, or True for a new one under `runs/`.
    Without it nothing is kept. A run into the same folder plays only what is missing, and reuses games
    only for agents that are known to be the same, which a function never is.
    The other arguments are those of `spin_env.match`.
    """
    if isinstance(agents, str | os.PathLike) or not isinstance(agents, Iterable):
        raise SpinError(f"agents must be a list or a dict of agents, not {agents!r:.60}")
    if isinstance(agents, Mapping) and not all(isinstance(name, str) and name.strip() for name in agents):
        raise SpinError(f"the agents' names must be strings that are not blank, not {list(agents)!r:.100}")
    named = agents.items() if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    games, seed = whole_number("games", games, 1, MAX_GAMES), checked_seed(seed)
    runner = Runner(workers, scheduler, record, record_full, move_seconds, progress)
    with runner.lineup(game_to_play(game, options, unseen)) as lineup:
        names = [lineup.enter(agent, name) for name, agent in named]
        standings, files = play_and_report(round_robin(lineup, names, games, seed), out, runner)
    return TournamentResult(standings, files, names)


def play_and_report(
    schedule: Schedule, out: Folder | bool | None, runner: Runner
) -> tuple[Standings, dict[str, Path]]:
    """The standings, and the files that were written."""
    with runner.folder(out, _default_folder(schedule)) as folder:
        can_draw = bool(out) and _can_draw(folder, runner)
        standings = Standings(schedule, schedule.play(folder, runner), runner.progress)
        if usual := schedule.on_built_in_cards():
            standings.built_in = Standings(usual, usual.play(folder, runner), runner.progress)
    if not out:
        return standings, {}
    page = write_own(folder, "tournament", "report.html", report.to_html(standings)) if can_draw else None
    table = write_own(folder, "tournament", CSV_FILE, report.to_csv(standings))  # last: it marks the end
    return standings, {"results": folder / RESULTS_FILE, "csv": table, **({"report": page} if page else {})}


def _default_folder(schedule: Schedule) -> Path:
    """The folder of this same run if it was interrupted, or else a new one."""
    games = lasting_provenance(schedule.lineup.game, schedule.seed)
    run = short_hash(games, fingerprints_of(schedule.contestants), schedule.pairings)
    stem = f"{'gauntlet' if schedule.ladder else 'tournament'}-{run}"
    folders = (Path("runs", stem if number == 1 else f"{stem}-{number}") for number in count(1))
    return next(folder for folder in folders if not (folder / CSV_FILE).exists())


def _can_draw(folder: Path, runner: Runner) -> bool:
    try:
        require_drawing()
    except MissingExtra as error:
        runner.say(f"no HTML report: {error}. A run into {folder} then writes it without playing again.")
        return False
    return True
