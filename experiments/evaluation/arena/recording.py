"""Saving played games as replays."""

import contextlib
import hashlib
import json
import os
import re
from itertools import count
from pathlib import Path

from spin_env.core.errors import cannot
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.records import NOBODY
from spin_env.experiments.evaluation.arena.sessions import Played
from spin_env.experiments.evaluation.arena.side_by_side import deal_seeds
from spin_env.replays.brief import FORFEITS, brief_writer, result_of


def short_hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:8]


def save_replays(folder: Path, lineup: Lineup, seed: int, played: Played, full: bool = False) -> None:
    """Write one file a game, named so that different matches can share a folder."""
    a, b = (re.sub(r"[^A-Za-z0-9]+", "-", name)[-40:].strip("-") for name in (played.a, played.b))
    game, identities = lineup.game, (lineup.contestants[name].identity for name in (played.a, played.b))
    contents = filter(None, (identity.fingerprint + identity.dependencies for identity in identities))
    match = f"{a}_vs_{b}_{short_hash(game.id, game.options, seed, played.a, played.b, *contents)}"
    with contextlib.suppress(OSError):  # the first write says what is wrong
        folder.mkdir(parents=True, exist_ok=True)
    rows = played.records[["deal", "seat", "forfeiter", "ending"]].tolist()
    scores, rewards = played.records["scores"].tolist(), played.records["rewards"].tolist()
    seeds = deal_seeds(seed, played.records["deal"]).tolist()
    for row, (deal, own, forfeiter, ending) in enumerate(rows):
        actions, movers, digest, seat_of_a = played.transcripts[row]
        players = [played.a if seat == seat_of_a else played.b for seat in range(game.seats)]
        dealt = game.for_deal(deal)
        if full:
            from spin_env.replays.replay import Replay  # which brings pydantic

            text = Replay.record(dealt, seeds[row], actions, players, forfeiter != NOBODY).to_json()
        else:
            moves = list(zip(movers, actions, strict=True))
            if forfeiter != NOBODY:
                moves.append((forfeiter, FORFEITS))
            result = result_of(game, ending, scores[row], rewards[row])
            text = brief_writer(dealt).text(seeds[row], players, moves, result, digest)
        _write(f"{folder}{os.sep}{match}_deal{deal:05}_seat{own}", text.encode())


def _write(stem: str, content: bytes) -> None:
    """Replace no file: another game that had the same name, since agents can change unseen, stays."""
    for number in count(1):
        path = f"{stem}.json" if number == 1 else f"{stem}_{number}.json"  # a `Path` is slow to make
        with cannot(f"write {path}"):
            if _create(path, content) or Path(path).read_bytes() == content:
                return


def _create(path: str, content: bytes) -> bool:
    """Without waiting for the disk, which would take longer than the game. False if the file exists."""
    try:
        file = open(path, "xb")  # noqa: PTH123, SIM115
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        Path(path).unlink()
        raise
    return True
