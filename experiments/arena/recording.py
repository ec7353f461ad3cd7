"""Saving played games as replays."""

import hashlib
import json
import re
from pathlib import Path

from spin_env.core.game import Game
from spin_env.experiments.arena.records import NOBODY
from spin_env.experiments.arena.sessions import Played, deal_seeds
from spin_env.files.writing import write_atomically


def short_hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:8]


def save_replays(folder: Path, game: Game, seed: int, played: Played) -> None:
    """Write one file a game, named so that different matches can share a folder."""
    from spin_env.replays.replay import Replay  # which brings pydantic

    a, b = (re.sub(r"[^A-Za-z0-9]+", "-", name)[-40:].strip("-") for name in (played.a, played.b))
    match = f"{a}_vs_{b}_{short_hash(game.id, game.options, seed, played.a, played.b)}"
    seeds = deal_seeds(seed, played.records["deal"]).tolist()
    for record, deal_seed, actions in zip(played.records, seeds, played.actions, strict=True):
        players = [played.a if seat == record["seat"] else played.b for seat in range(game.seats)]
        replay = Replay.record(game, deal_seed, actions, players, forfeit=bool(record["forfeiter"] != NOBODY))
        name = f"{match}_deal{record['deal']:05}_seat{record['seat']}.json"
        write_atomically(folder / name, replay.to_json())
