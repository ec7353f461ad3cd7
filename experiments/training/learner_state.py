"""All that a league run has learned so far, and the file that keeps it for resuming."""

from dataclasses import dataclass, field
from pathlib import Path

from spin_env.agents.networks.checkpoint import read_tensors, write_tensors
from spin_env.core.errors import SpinError
from spin_env.core.records import Floats
from spin_env.experiments.training.config import Totals
from spin_env.files.schema import parse

FORMAT = "spin-env trainer state"
FORMAT_VERSION = 2

Weights = dict[str, Floats]


@dataclass
class LearnerState:
    weights: Weights
    average: Weights
    inputs: str  # as a checkpoint names them
    moments: dict[str, Weights] = field(default_factory=dict)  # the optimiser's, by the names of its parts
    snapshots: list[Weights] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # against each opponent in the league
    totals: Totals = field(default_factory=Totals)

    def save(self, path: Path) -> None:
        groups = {"weights": self.weights, "average": self.average}
        groups |= {f"adam.{part}": arrays for part, arrays in self.moments.items()}
        groups |= {f"snapshot.{index:03}": arrays for index, arrays in enumerate(self.snapshots)}
        tensors = {
            f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()
        }
        note = {"inputs": self.inputs, "scores": self.scores, "progress": self.totals.model_dump()}
        write_tensors(path, tensors, FORMAT, FORMAT_VERSION, note)

    @classmethod
    def load(cls, path: Path) -> "LearnerState":
        tensors, note = read_tensors(path, FORMAT, FORMAT_VERSION)
        groups: dict[str, Weights] = {}
        for key in sorted(tensors):
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensors[key]
        if not ({"weights", "average"} <= groups.keys() and {"scores", "progress"} <= note.keys()):
            raise SpinError(f"{path} is damaged: parts of it are missing")
        return cls(
            weights=groups["weights"],
            average=groups["average"],
            inputs=note.get("inputs", "v0"),  # version 1 knew no other
            moments={
                key.removeprefix("adam."): group for key, group in groups.items() if key.startswith("adam.")
            },
            snapshots=[group for key, group in groups.items() if key.startswith("snapshot.")],
            scores=note["scores"],
            totals=parse(Totals, note["progress"], str(path)),
        )
