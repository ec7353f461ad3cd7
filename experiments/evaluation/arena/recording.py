"""Saving played games as replays."""

import contextlib
import hashlib
import json
import os
import re
from pathlib import Path

from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.experiments.evaluation.arena.records import NOBODY
from spin_env.experiments.evaluation.arena.sessions import Played, deal_seeds
from spin_env.replays.brief import FORFEITS, brief_writer, result_of


def short_hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:8]


def save_replays(folder: Path, game: Game, seed: int, played: Played, full: bool = False) -> None:
    """Write one file a game, named so that different matches can share a folder."""
    a, b = (re.sub(r"[^A-Za-z0-9]+", "-", name)[-40:].strip("-") for name in (played.a, played.b))
    match = f"{a}_vs_{b}_{short_hash(game.id, game.options, seed, played.a, played.b)}"
    records = played.records
    names = [f"{match}_deal{deal:05}_seat{seat}.json" for deal, seat in records[["deal", "seat"]].tolist()]
    seatings = [
        [played.a if seat == own else played.b for seat in range(game.seats)] for own in range(game.seats)
    ]
    writer = brief_writer(game)
    with contextlib.suppress(OSError):  # the first write says what is wrong
        folder.mkdir(parents=True, exist_ok=True)
    columns = (records[key].tolist() for key in ("seat", "forfeiter", "ending", "scores", "rewards"))
    games = zip(deal_seeds(seed, records["deal"]).tolist(), *played[3:], *columns, strict=True)
    for name, (dealt, actions, movers, digest, own, forfeiter, *result) in zip(names, games, strict=True):
        if full:
            from spin_env.replays.replay import Replay  # which brings pydantic

            text = Replay.record(game, dealt, actions, seatings[own], forfeiter != NOBODY).to_json()
        else:
            moves = [*zip(movers, actions, strict=True), *[(forfeiter, FORFEITS)] * (forfeiter != NOBODY)]
            text = writer.text(dealt, seatings[own], moves, result_of(game, *result), digest)
        _write(folder, name, text)


def _write(folder: Path, name: str, text: str) -> None:
    """Whole or not at all, but without waiting for the disk, which would take longer than the game."""
    path, draft = f"{folder}{os.sep}{name}", f"{folder}{os.sep}.{name}.{os.getpid()}.tmp"
    try:
        try:
            with open(draft, "wb") as file:  # noqa: PTH123
                file.write(text.encode())
            os.replace(draft, path)  # noqa: PTH105
        except BaseException:
            Path(draft).unlink(missing_ok=True)
            raise
    except OSError as error:
        raise SpinError(f"cannot write {path}: {error.strerror}") from error
