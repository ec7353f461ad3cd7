"""Writing a report's files into a folder that may hold anything else."""

import re
from itertools import chain, count
from pathlib import Path

from spin_env.core.errors import require
from spin_env.files.writing import write_atomically

# How the command's own file of each name begins, in every release.
_BEGINNINGS = {
    ("tournament", "report.html"): rb"<!doctype html>.*<title>(Tournament|Gauntlet)</title>",
    ("tournament", "ratings.csv"): rb"(\xef\xbb\xbf)?agent,elo,elo_low,elo_high,pinned,",
    ("balance", "report.html"): rb"<!doctype html>.*<title>Balance</title>",
    ("balance", "balance.json"): rb'\{\s*"version": \d+,\s*"game": ',
}


def write_own(folder: Path, command: str, name: str, content: str) -> Path:
    """Write the file `name`, or if one that `command` did not write has that name, `COMMAND-name`."""
    numbered = (f"{command}-{number}-{name}" for number in count(2))
    path, others = folder / name, chain([f"{command}-{name}"], numbered)
    while path.exists() and not re.match(_BEGINNINGS[command, name], _beginning(path), re.DOTALL):
        path = folder / next(others)
    write_atomically(path, content)
    return path


def _beginning(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1000)
    except OSError:  # a folder, or somebody else's
        return b""


def require_drawing() -> None:
    for module in ("jinja2", "matplotlib"):
        require(module, "report")
