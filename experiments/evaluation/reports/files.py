"""Writing a report's files into a folder that may hold anything else."""

import hashlib
import re
from itertools import chain, count
from pathlib import Path

from spin_env.core.errors import require
from spin_env.files.writing import write_atomically

# How each command's files began in the first releases, which left no receipts.
_OLD_BEGINNINGS = {
    ("tournament", "report.html"): rb"<!doctype html>.*<title>(Tournament|Gauntlet)</title>",
    ("tournament", "ratings.csv"): rb"(\xef\xbb\xbf)?agent,elo,elo_low,elo_high,pinned,",
    ("balance", "report.html"): rb"<!doctype html>.*<title>Balance</title>",
    ("balance", "balance.json"): rb'\{\s*"version": \d+,\s*"game": ',
}


def write_own(folder: Path, command: str, name: str, content: str) -> Path:
    """Write the file `name`, or `COMMAND-name` if that would replace what `command` did not write.

    A hidden receipt has the hash of each version that was written, so a file that a person edited stays.
    """
    receipt = folder / f".{command}-{name}.sha256"
    hashes = _read(receipt).decode(errors="replace").split()

    def is_own(found: bytes) -> bool:
        if hashes:
            return hashlib.sha256(found).hexdigest() in hashes
        return re.match(_OLD_BEGINNINGS[command, name], found[:1000], re.DOTALL) is not None

    names = chain([name, f"{command}-{name}"], (f"{command}-{number}-{name}" for number in count(2)))
    paths = (folder / each for each in names)
    path = next(path for path in paths if not path.exists() or is_own(_read(path)))
    write_atomically(receipt, "\n".join([*hashes, hashlib.sha256(content.encode()).hexdigest()]))
    write_atomically(path, content)
    return path


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:  # none, a folder, or somebody else's
        return b""


def require_drawing() -> None:
    for module in ("jinja2", "matplotlib"):
        require(module, "report")
