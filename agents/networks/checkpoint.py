"""Our checkpoint format: a network's weights as safetensors, with a JSON note of what they are for."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from spin_env.agents.networks.encoding import encoding_for
from spin_env.agents.networks.perceptron import Sizes, weight_shapes
from spin_env.agents.tactics import tactics_for
from spin_env.agents.tactics.encoding import Encoding
from spin_env.core.errors import SpinError
from spin_env.core.game import Game
from spin_env.core.records import Floats
from spin_env.core.version import VERSION
from spin_env.files.formats import check_format
from spin_env.files.writing import write_atomically

FORMAT = "spin-env network"
FORMAT_VERSION = 1
INPUTS = "v0"  # what every network of this format version reads
PLAY_TEMPERATURE = 0.3


@dataclass
class Checkpoint:
    weights: dict[str, Floats]
    temperature: float = PLAY_TEMPERATURE
    history: dict[str, Any] = field(default_factory=dict)  # the command that made it, and how long it ran
    inputs: str = INPUTS  # the version of the game's tactics that it reads

    @property
    def sizes(self) -> Sizes:
        biases = (self.weights.get(f"{name}_bias", ()) for name in ("first", "second", "embedding"))
        return Sizes(*map(np.size, biases))


def write_tensors(path: Path, tensors: dict[str, Any], kind: str, version: int, note: dict[str, Any]) -> None:
    """Write a safetensors file atomically. One metadata key keeps the bytes the same from run to run."""
    header = {"format": kind, "version": version, "package": VERSION, **note}
    write_atomically(path, save(tensors, metadata={"spin-env": json.dumps(header)}))


def read_tensors(path: Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The tensors and the note of a file of this kind, of `version` or older."""
    try:
        with safe_open(path, framework="numpy") as file:
            note = json.loads((file.metadata() or {}).get("spin-env", "{}"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, ValueError, TypeError) as error:
        raise SpinError(f"{path} is truncated or damaged, or is no checkpoint ({error})") from error
    except OSError as error:
        raise SpinError(f"cannot read {path}: {error}") from error
    check_format(note, path, version, kind)
    return tensors, note


def save_checkpoint(path: Path, checkpoint: Checkpoint, game: Game, precision: type = np.float32) -> None:
    note = {
        "game": game.id,
        "card_hash": game.card_hash,
        "cards": encoding_for(game, checkpoint.inputs).cards,
        "temperature": checkpoint.temperature,
        "history": checkpoint.history,
    }
    tensors: dict[str, Any] = {name: array.astype(precision) for name, array in checkpoint.weights.items()}
    write_tensors(path, tensors, FORMAT, FORMAT_VERSION, note)


def load_checkpoint(path: Path, game: Game) -> Checkpoint:
    """A checkpoint that fits `game`. The game may have cards that the network never saw, but lack none."""
    tensors, note = read_tensors(path, FORMAT, FORMAT_VERSION)
    if note.get("game") != game.id:
        raise SpinError(f"{path} was made for {note.get('game')}, not {game.id}")
    encoding = encoding_for(game, INPUTS)
    try:
        _check_cards(path, dict(note["cards"]), encoding)
        weights = {name: np.ascontiguousarray(array, np.float32) for name, array in tensors.items()}
        checkpoint = Checkpoint(weights, float(note["temperature"]), dict(note["history"]))
    except SpinError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise SpinError(f"{path} is damaged: its description is incomplete ({error!r})") from error
    effects = tactics_for(game, INPUTS).ACTION_FEATURES
    shapes = {name: array.shape for name, array in weights.items()}
    fits = shapes == weight_shapes(encoding, effects, game.seats, checkpoint.sizes)
    if not fits or min(checkpoint.sizes[:2]) < effects + game.seats:
        raise SpinError(f"{path} is damaged: its weights do not have the shapes of a network for {game.id}")
    if not (checkpoint.temperature > 0 and all(np.isfinite(array).all() for array in weights.values())):
        raise SpinError(f"{path} is damaged: it holds numbers that are out of range")
    return checkpoint


def _check_cards(path: Path, trained_on: dict[str, str], encoding: Encoding) -> None:
    differing = [card for card, rules in trained_on.items() if encoding.cards.get(card) != rules]
    if differing:
        raise SpinError(
            f"{path} was made for another card set: {', '.join(differing[:5])} "
            f"{'is' if len(differing) == 1 else 'are'} missing or changed here; "
            "use the same cards as in training"
        )
