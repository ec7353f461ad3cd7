"""The files that a run writes, and how to tell them from a user's files of the same names.

They are known by their content, which serves for the folders of every release.
"""

import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from PIL import Image

from spin_env.agents.identity import fingerprint_of
from spin_env.agents.networks.checkpoint import FORMAT, FORMAT_VERSION, read_tensors
from spin_env.core.errors import SpinError
from spin_env.experiments.training import learner_state
from spin_env.files.writing import stand_in

CONFIG = "run.json"
AGENT = "agent.safetensors"
TRAINER = "trainer.safetensors"
SB3_MODEL = "model.zip"
CURVE = "curve.png"
SNAPSHOTS = "snapshots"
LOGS = "tensorboard"
OPPONENTS = "opponents"
CURVE_PIXELS = (770, 440)
_DRAFT = re.compile(
    r"\.(run|agent|trainer|model|curve|\d{12})(\.newer)?\.(json|safetensors|zip|png)\.[\d-]+\.tmp"
)
_OUR_LOG = re.compile(r"events\.out\.tfevents\.\d+\.\d{6}")
# 0.1.0's logs have the name that any SummaryWriter gives, but open with a purge, and hold our speed.
_FIRST_RELEASES_LOG = re.compile(rb".{,200}?:\x02\x08\x01.*?speed/decisions_per_second", re.DOTALL)


def snapshots_in(folder: Path, suffix: str) -> list[Path]:
    return sorted(folder.glob(f"{SNAPSHOTS}/{'[0-9]' * 12}{suffix}"))


def drafts_in(folder: Path) -> list[Path]:
    """Of a run that was killed as it wrote."""
    found = (*folder.glob(".*.tmp"), *folder.glob(f"{SNAPSHOTS}/.*.tmp"))
    return [path for path in found if _DRAFT.fullmatch(path.name)]


def names_taken(folder: Path, algo: str) -> list[Path]:
    """The files that a run would replace or take for its own, as far as they exist."""
    if algo == "sb3":  # as an agent, the folder would stand for any `AGENT` in it
        paths = [folder / AGENT, folder / SB3_MODEL, *snapshots_in(folder, ".zip")]
    else:
        paths = [folder / AGENT, folder / TRAINER, *snapshots_in(folder, ".safetensors")]
    return [each for path in (*paths, folder / CURVE) for each in (path, stand_in(path)) if each.exists()]


def written_by(folder: Path, stored: Mapping[str, Any]) -> Iterator[Path]:
    """The files of the run whose `CONFIG` holds `stored`, besides that one."""
    yield from (path for path in names_taken(folder, str(stored.get("algo"))) if _is_ours(path, stored))
    for path in folder.glob(f"{OPPONENTS}/*"):
        is_listed = path.stem in stored.get("fingerprints", {}).values()
        if is_listed and path.is_file() and fingerprint_of(path.read_bytes()) == path.stem:
            yield path
    if not (folder / LOGS).is_symlink():  # which other runs may share
        for path in filter(Path.is_file, folder.glob(f"{LOGS}/events.out.tfevents.*")):
            is_old = stored.get("package") == "0.1.0" and _FIRST_RELEASES_LOG.match(path.read_bytes())
            if is_old or _OUR_LOG.fullmatch(path.name):
                yield path


def _is_ours(path: Path, stored: Mapping[str, Any]) -> bool:
    try:
        if path.suffix == ".png":
            with Image.open(path) as image:
                return image.size == CURVE_PIXELS and "Matplotlib" in image.info["Software"]
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                return b'"spin_progress"' in archive.read("data")
        if path.name.startswith("trainer."):
            return bool(
                read_tensors(path, learner_state.FORMAT, learner_state.FORMAT_VERSION, only_note=True)
            )
        made_by = read_tensors(path, FORMAT, FORMAT_VERSION, only_note=True)[1]["history"]["commands"]
        own = made_by[len(stored.get("inherited", {}).get("commands", ())) :]
        return bool(own) and own == stored["commands"][: len(own)]
    except (OSError, KeyError, SpinError, zipfile.BadZipFile):
        return False
