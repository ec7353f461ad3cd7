"""`spin_env.review`: of replays, which are found here, or of an agent."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, overload

from tqdm import tqdm

from spin_env.agents.users.referee import Entrant
from spin_env.core.errors import Interrupted, SpinError, need, note
from spin_env.experiments.evaluation.review.decisions import judge_game
from spin_env.experiments.evaluation.review.diagnosis import diagnose
from spin_env.experiments.evaluation.review.results import Diagnosis, Review
from spin_env.replays.replay import Replay

Source = str | os.PathLike[str] | Replay


@overload
def review(replays: Source | Iterable[Source], *, progress: bool = True) -> Review: ...
@overload
def review(*, agent: Entrant, **settings: Any) -> Diagnosis: ...
def review(
    replays: Source | Iterable[Source] | None = None,
    *,
    agent: Entrant | None = None,
    progress: bool = True,
    **settings: Any,
) -> Review:
    """Judge recorded games, or find out why an agent loses. Print the result, and see its `help()`.

        spin_env.review("games/night.json")  # a replay's file, a folder of them, or a list of those
        spin_env.review(agent=my_policy, opponent="resident", games=50, out="worst")

    The result has each seat's `chances` after every move, the `mistakes`, and `rows` for pandas. A move is
    judged on what its player knew. A game takes a second or two, and always gets the same review.

    With `agent`, a match is played first, and the result also has the agent's costliest `habits`. Settings:

    - `opponent` ("heuristic"), `games` (50), `seed` (0), `game`, `move_seconds` and the game's options are
      as for `match`.
    - `out` is a folder for the replays with its worst positions, which the table opens.
    - `judge=False` judges no move, and so is quick where only the counts in `style` are wanted.

    Ctrl-C while judging raises a `KeyboardInterrupt` whose `result` has the games so far.
    """
    if (replays is None) == (agent is None):
        raise SpinError("a review takes either replays, or an agent to play new games, as agent=...")
    if agent is not None:
        return diagnose(agent, progress, **settings)
    if settings:
        raise SpinError(f"{next(iter(settings))} is for the review of an agent; replays take no settings")
    single = isinstance(replays, str | os.PathLike | bytes) or not isinstance(replays, Iterable)
    sources: list[Any] = [replays] if single else list(replays)  # type: ignore[arg-type]
    named = [found for place, source in enumerate(sources) for found in _read(source, place)]
    need(named, "there is no replay to review")
    judged, quiet = Review(), not progress or len(named) == 1
    try:
        for name, replay in tqdm(named, desc="reviewing", unit="game", leave=False, delay=3, disable=quiet):
            judged.games.append(judge_game(replay, name))
    except KeyboardInterrupt:
        if not judged.games:
            raise
        raise Interrupted(judged) from None
    return judged


def _read(source: object, place: int) -> Iterator[tuple[str, Replay]]:
    if isinstance(source, Replay):
        if not source.checked:
            source.check()
        yield f"game {place}", source
    elif not isinstance(source, str | os.PathLike):
        raise SpinError(f"a review takes a replay's file, a folder or a list of those, not {source!r:.60}")
    elif Path(source).is_dir():
        for path in sorted(Path(source).rglob("*.json")):
            try:
                yield str(path), Replay.load(path)
            except SpinError as error:  # reports and settings are kept beside replays
                note(f"left out {error}")
    else:
        yield os.fspath(source), Replay.load(source)
