"""The league trainer's settings."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from spin_env.core.errors import SpinError
from spin_env.files.reading import decode
from spin_env.files.schema import Schema, parse

DEFAULT_MINUTES = 10.0


@dataclass(frozen=True)
class Fixed:
    """Marks a field that resuming cannot change."""

    what: str  # for the message


_SIZE = Fixed("the network's size")
Share = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[int, Field(ge=32, le=4096), _SIZE]


class Settings(Schema):
    """Each field is a key in the TOML file, and a flag with hyphens for underscores."""

    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True)

    first_layer: Width = 128
    """units in the network's first layer"""
    hidden_layer: Width = 128
    """units in each later layer"""
    embedding: Annotated[int, Field(ge=4, le=512), _SIZE] = 32
    """numbers that the card encoder gives each card"""
    blocks: Annotated[int, Field(ge=0, le=64), _SIZE] = 0
    """residual blocks after those layers, each two layers deep"""
    action_features: Annotated[bool, _SIZE] = True
    """whether the network is told what each action would do, which costs a trial step for each"""
    soften: Annotated[float, Field(ge=1, le=100), Fixed("how far the start was softened")] = 1.0
    """divides the logits of the network that a run starts from, so that a sharp one explores again"""

    envs: Annotated[int, Field(ge=8, le=65536)] = 1024
    """games played at once, in each process"""
    rollout: Annotated[int, Field(ge=8, le=4096)] = 32
    """steps of each game between updates"""
    minibatches: Annotated[int, Field(ge=1, le=1024)] = 16
    """gradient steps in each pass over a rollout"""
    epochs: Annotated[int, Field(ge=1, le=100)] = 1
    """passes over each rollout"""
    optimizer: Annotated[Literal["soap", "adam"], Fixed("the optimizer")] = "soap"
    """Adam in each matrix's own axes, or plain"""
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 1.2e-3
    """the step size at the start; it falls in a line to a tenth of this"""
    weight_decay: Share = 0.05
    """how strongly matrices shrink, for each unit of step size"""
    entropy: Share = 0.1
    """weight of the entropy bonus at the start"""
    final_entropy: Share = 0.02
    """and at the end"""
    gae_lambda: Share = 0.9
    """how far advantages look ahead; nothing is discounted"""
    clip: Annotated[float, Field(gt=0, le=10)] = 0.2
    """PPO's clipping range"""
    playouts: Annotated[int, Field(ge=0, le=10000)] = 0
    """if above 0, judge each choice by this many playouts, in place of PPO's advantages (Spin til Dawn)"""
    value_weight: Annotated[float, Field(ge=0, le=100)] = 1.0
    """weight of the value loss"""
    averaging: Annotated[float, Field(ge=0, lt=1)] = 0.9
    """the saved agent is a moving average of the weights, which keeps this share at each update"""

    self_play: Share = 0.8
    """share of games in which the current policy plays every seat"""
    invented: Share = 0.0
    """share of games that are played with invented card sets (the duel)"""
    training_sets: Annotated[int, Field(ge=0, le=2**32), Fixed("the number of training sets")] = 0
    """if above 0, the invented sets are only the first so many"""
    varied: Share = 0.0
    """share of games that are played with random options and lopsided crates (the duel)"""
    copying: Share = 1.0
    """with a teacher, the share of the budget after which PPO begins (on invented or varied games, if any)"""
    snapshots: Annotated[int, Field(ge=0, le=100)] = 6
    """past versions kept as opponents"""
    snapshot_every: Annotated[int, Field(ge=1)] = 12
    """updates between snapshots"""

    checkpoint_seconds: Annotated[float, Field(gt=0)] = 30.0
    """time between checkpoints"""
    evaluations: Annotated[int, Field(ge=1, le=10000)] = 10
    """points on the learning curve"""
    evaluation_games: Annotated[int, Field(ge=6, le=100000)] = 300
    """games behind each point"""


# In place of the defaults: a GPU wants many games at once, and has time for a deep network.
FOR_A_GPU: dict[str, Any] = {
    "first_layer": 512,
    "hidden_layer": 512,
    "embedding": 64,
    "blocks": 2,
    "envs": 16384,
    "minibatches": 32,
    "optimizer": "adam",
    "weight_decay": 0.0,
    "learning_rate": 6e-4,
    "entropy": 0.08,
    "final_entropy": 0.015,
    "value_weight": 2.0,
}


def read_settings(file: str | os.PathLike[str]) -> dict[str, Any]:
    path = Path(file).expanduser()
    try:
        table = tomllib.loads(decode(path.read_bytes(), path))
    except OSError as error:
        raise SpinError(f"cannot read {path}: {error.strerror}") from error
    except tomllib.TOMLDecodeError as error:
        raise SpinError(f"{path} is not valid TOML: {error}") from error
    table = {key.replace("-", "_"): value for key, value in table.items()}
    parse(Settings, table, str(path))
    return table
