"""`spin_env.balance`. Like `exploit`, it may train before it evaluates."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from spin_env.agents import built_in_names
from spin_env.agents.users.referee import MOVE_SECONDS, Entrant
from spin_env.core.errors import SpinError, need, whole_number
from spin_env.core.game import Game
from spin_env.core.stream import checked_seed
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.recording import short_hash
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.balance.contests import play
from spin_env.experiments.evaluation.balance.findings import Findings, findings_of
from spin_env.experiments.evaluation.balance.players import OPPONENT, try_out
from spin_env.experiments.evaluation.balance.study import Study, plan_study
from spin_env.experiments.evaluation.reports.balance import BalanceResult
from spin_env.experiments.evaluation.reports.files import require_drawing, write_own
from spin_env.experiments.training.practice import PRACTISED, practise
from spin_env.games import make_game
from spin_env.games.duel.cards.crates import BUILT_IN_CRATES
from spin_env.games.duel.game import Duel

GAMES, MAX_GAMES = 1000, 1_000_000


def balance(
    crates: str | os.PathLike[str] | Sequence[Any] | Mapping[str, Any] = BUILT_IN_CRATES,
    games: int = GAMES,
    seed: int = 0,
    *,
    agent: Entrant | None = None,
    practice: float = 0,
    worth_games: int | None = None,
    only: str | Sequence[str] = (),
    game: str | Game = "duel",
    out: str | os.PathLike[str] | bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    record: str | os.PathLike[str] | None = None,
    record_full: bool = False,
    move_seconds: float | None = MOVE_SECONDS,
    progress: bool = True,
    **options: Any,
) -> BalanceResult:
    """Play `games` games between every two of the duel's `crates`, and measure what each card is worth.

    - A crate is a built-in name, a file, or a dict of counts. A dict of crates names them.
    - The built-in agents try out for each crate on other deals, and the best plays it.
      With `agent`, that one plays every crate.
    - `practice` trains a player for that many minutes on these cards, crates and options first, and enters
      it in the tryout as "practised". It needs the `train` extra.
    - A card's worth takes `worth_games` games (as many as `games` unless told, and 0 leaves it out).
      `only` names the cards to report on.
    - `out` is a folder for the games and the report, from which a study resumes, or True for one under
      `runs/`. Without it nothing is kept.
    - `workers`, `scheduler`, `record` and `move_seconds` are those of `match`. Other keywords are options
      of the game, such as `cards="mine.toml"`.

    The result prints as the command does. It has `players`, `practice`, `pairings`, `cards` and `to_dict()`.
    """
    duel = make_game(game, **options)
    if not isinstance(duel, Duel):
        raise SpinError(f"balance compares crates, and {duel.name} has none; a match compares its seats")
    if not isinstance(only, str | list | tuple):
        raise SpinError(f"only must be a list of cards, not {only!r:.60}")
    is_minutes = isinstance(practice, Real) and not isinstance(practice, bool) and 0 <= practice < math.inf
    need(is_minutes, f"practice must be a number of minutes, not {practice!r:.60}")
    need(
        agent is None or not practice, "a named agent leaves no tryout to practise for; give one or the other"
    )
    games, only = whole_number("games", games, 1, MAX_GAMES), [only] if isinstance(only, str) else only
    worth_games = games if worth_games is None else whole_number("worth_games", worth_games, 0, MAX_GAMES)
    study = plan_study(duel, crates, games, worth_games, only, checked_seed(seed))
    runner = Runner(workers, scheduler, record, record_full, move_seconds, progress)
    with runner.lineup(duel) as lineup:
        player = None if agent is None else lineup.enter(agent)
        name = short_hash(duel.options, player or lineup.enter(OPPONENT), study.seed, study.crates)
        with runner.folder(out, Path("runs", f"balance-{name}")) as folder:
            if out:
                require_drawing()
            newcomers, told = [], None
            if practice:
                practised, told = practise(study, float(practice), folder / "practice", runner)
                newcomers.append(lineup.enter(practised, PRACTISED))
            findings = _play(study, player, newcomers, lineup, folder, runner) | {"practice": told}
    result = BalanceResult(findings)
    if out:
        text = json.dumps(findings, indent=1, allow_nan=False) + "\n"
        result.files["findings"] = write_own(folder, "balance", "balance.json", text)
        result.files["report"] = write_own(folder, "balance", "report.html", result.to_html())
    return result


def _play(
    study: Study, player: str | None, newcomers: Sequence[str], lineup: Lineup, folder: Path, runner: Runner
) -> Findings:
    """Without a `player` for all crates, each has a tryout of the `newcomers` and the built-in agents."""
    crates, tryouts = study.crates_in_play, {}
    if player is None:
        runner.say(f"{' and '.join([*newcomers, 'the built-in agents'])} try out for each crate")
        strongest_first = [lineup.enter(name) for name in reversed(built_in_names(study.game))]
        candidates = {crate.contents: [*newcomers, *strongest_first] for crate in crates}
        by_contents = try_out(candidates, study.games, study.seed, lineup, folder / "tryout", runner)
        tryouts = {crate.name: by_contents[crate.contents] for crate in crates}
    players = {crate.name: player or tryouts[crate.name].best for crate in crates}
    for crate, tryout in tryouts.items():
        if tryout.best in tryout.slow:
            runner.say(f"{tryout.best} plays {crate} best, and is slow; for a quicker study, name an agent")
    files = play(study.contests(players), study.seed, lineup, folder, runner)
    return findings_of(study, players, tryouts, files)
