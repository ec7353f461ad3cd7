"""What tells an agent from another of the same name."""

import hashlib
from dataclasses import dataclass
from enum import Enum, auto


class Origin(Enum):
    BUILT_IN = auto()  # its name fixes its moves
    CHECKPOINT = auto()  # one of our networks, whose name and file fix its moves
    USER_CODE = auto()  # it has a file, but may depend on anything else too
    MEMORY = auto()  # a function or another live object, of which nothing is known


@dataclass(frozen=True)
class Identity:
    origin: Origin
    fingerprint: str = ""  # of its own file: a checkpoint, or the module of a `py:` spec
    dependencies: str = ""  # a fingerprint of those other modules and data of a `py:` spec that we can see
    spec: str = ""  # that of a loaded agent, whose `name` its owner may change

    @property
    def fixes_moves(self) -> bool:
        """Whether an agent with the same identity is sure to play the same games."""
        return self.origin in (Origin.BUILT_IN, Origin.CHECKPOINT)


def fingerprint_of(content: bytes) -> str:
    """The short hash by which stored files know an agent."""
    return hashlib.sha256(content).hexdigest()[:16]
