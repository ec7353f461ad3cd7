"""Our checkpoint format: a network's weights as safetensors, with a JSON note of what they are for."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from spin_env.agents.agent import NEEDS_ITS_CARDS
from spin_env.agents.networks.encoding import encoding_for
from spin_env.agents.networks.perceptron import Sizes, weight_shapes
from spin_env.agents.tactics import tactics_for
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Floats
from spin_env.core.version import VERSION
from spin_env.files.formats import check_format
from spin_env.files.writing import write_atomically

FORMAT = "spin-env network"
FORMAT_VERSION = 2
PLAY_TEMPERATURE = 0.3
PLAIN_INPUTS = "plain"  # the observation and the mask, which the game's id fixes

# Each architecture, and the inputs that it can read: versions of the tactics or of `views.cards`.
ARCHITECTURES = {"perceptron": ("v0", "v1"), "residual": ("v0", "v1"), "user": (PLAIN_INPUTS, "cards-v0")}
SEARCHES = ("tree", "rollouts", "race")  # what `sims` may mean
_IN_VERSION_1 = {"architecture": "perceptron", "inputs": "v0"}


class ChangedCards(SpinError):
    """A network with plain inputs met its own cards in their places, but with other rules."""


@dataclass
class Checkpoint:
    weights: dict[str, Floats]
    temperature: float = PLAY_TEMPERATURE
    history: dict[str, Any] = field(default_factory=dict)  # the command that made it, and how long it ran
    inputs: str = "v0"
    search: str = "tree"

    @property
    def architecture(self) -> str:
        if self.inputs in ARCHITECTURES["user"]:
            return "user"
        return "residual" if "ups" in self.weights else "perceptron"

    def sizes(self, game: Game) -> Sizes:
        """Those of one of our own networks."""
        first, hidden, embedding, ups, heads = (
            np.size(self.weights.get(f"{name}_bias", ()))
            for name in ("first", "second", "embedding", "ups", "heads")
        )
        return Sizes(first, hidden, embedding, ups // max(hidden, 1), heads > game.seats)


def shapes_for(game: Game, sizes: Sizes, inputs: str) -> dict[str, tuple[int, ...]]:
    return weight_shapes(
        encoding_for(game, inputs), tactics_for(game, inputs).ACTION_FEATURES, game.seats, sizes
    )


def write_tensors(path: Path, tensors: dict[str, Any], kind: str, version: int, note: dict[str, Any]) -> None:
    """Write a safetensors file atomically. One metadata key keeps the bytes the same from run to run."""
    header = {"format": kind, "version": version, "package": VERSION, **note}
    write_atomically(path, save(tensors, metadata={"spin-env": json.dumps(header)}))


def read_tensors(
    path: Path, kind: str, version: int, only_note: bool = False
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tensors and the note of a file of this kind, of `version` or older."""
    try:
        with safe_open(path, framework="numpy") as file:
            note = json.loads((file.metadata() or {}).get("spin-env", "{}"))
            tensors = {} if only_note else {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, ValueError, TypeError) as error:
        raise SpinError(f"{path} is truncated or damaged, or is no checkpoint ({error})") from error
    except OSError as error:
        raise SpinError(f"cannot read {path}: {error}") from error
    check_format(note, path, version, kind)
    return tensors, note


def save_checkpoint(path: Path, checkpoint: Checkpoint, game: Game, precision: type = np.float32) -> None:
    note = {
        "architecture": checkpoint.architecture,
        "inputs": checkpoint.inputs,
        "search": checkpoint.search,
        "game": game.id,
        "card_hash": game.card_hash,
        "cards": encoding_for(game).cards,
        "temperature": checkpoint.temperature,
        "history": checkpoint.history,
    }
    write_tensors(path, _at_precision(checkpoint.weights, precision), FORMAT, FORMAT_VERSION, note)


def load_checkpoint(path: Path, game: Game, to_retrain: bool = False) -> Checkpoint:
    """A checkpoint that fits `game`. Any cards will do, unless its inputs are plain.

    Then they must be those that it trained with, though their rules may differ if it is `to_retrain`.
    """
    tensors, note = read_tensors(path, FORMAT, FORMAT_VERSION)
    note |= _IN_VERSION_1 if note["version"] == 1 else {}
    if note.get("game") != game.id:
        raise SpinError(f"{path} was made for {note.get('game')}, not {game.id}")
    try:
        architecture, inputs, cards = str(note["architecture"]), str(note["inputs"]), dict(note["cards"])
        weights = _at_precision(tensors, np.float32)
        temperature, history = float(note["temperature"]), dict(note["history"])
        checkpoint = Checkpoint(weights, temperature, history, inputs, str(note.get("search", "tree")))
    except (KeyError, TypeError, ValueError) as error:
        raise SpinError(f"{path} is damaged: its description is incomplete ({error!r})") from error
    if inputs not in ARCHITECTURES.get(architecture, ()):
        raise SpinError(
            f"{path} holds a {architecture!r:.40} network on {inputs!r:.40} inputs; it needs a newer spin-env"
        )
    if checkpoint.search not in SEARCHES:
        raise SpinError(f"{path} searches by {checkpoint.search!r:.40}; it needs a newer spin-env")
    if inputs == PLAIN_INPUTS:
        _check_places(path, cards, encoding_for(game).cards, to_retrain)
    if architecture != "user" and (
        architecture != checkpoint.architecture or not _has_its_shapes(checkpoint, game)
    ):
        raise SpinError(f"{path} is damaged: its weights do not have the shapes of a network for {game.id}")
    faults = (
        np.isnan(array) if architecture == "user" else ~np.isfinite(array) for array in weights.values()
    )
    if not checkpoint.temperature > 0 or any(map(np.any, faults)):
        raise SpinError(f"{path} is damaged: it holds numbers that are out of range")
    return checkpoint


def _check_places(path: Path, known: dict[str, str], given: dict[str, str], to_retrain: bool) -> None:
    """Each has the cards' ids in their order, with a hash of each card's rules."""
    if list(known) != list(given):
        raise SpinError(f"{path} {NEEDS_ITS_CARDS}")
    changed = [card for card in given if known[card] != given[card]]
    if changed and not to_retrain:
        others = f" and {len(changed) - 1} more" if len(changed) > 1 else ""
        raise ChangedCards(f"the rules of {changed[0]}{others} have changed. {path} {NEEDS_ITS_CARDS}")


def _has_its_shapes(checkpoint: Checkpoint, game: Game) -> bool:
    found = {name: (array.shape, array.dtype) for name, array in checkpoint.weights.items()}
    shapes = shapes_for(game, checkpoint.sizes(game), checkpoint.inputs)
    return found == {name: (shape, np.dtype(np.float32)) for name, shape in shapes.items()}


def _at_precision(tensors: dict[str, Any], precision: type) -> dict[str, Any]:
    """A user's network may keep counters too, which stay as they are."""
    return {
        name: np.array(array, precision if array.dtype.kind == "f" else None, order="C")
        for name, array in tensors.items()
    }
