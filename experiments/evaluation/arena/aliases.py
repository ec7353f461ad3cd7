"""Under which name a file keeps the games of each agent."""

import uuid
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from spin_env.agents.identity import Origin
from spin_env.agents.specs import without_version
from spin_env.core.errors import SpinError, note
from spin_env.experiments.evaluation.arena.lineup import Contestant

ANOTHER_FOLDER = "choose another folder"


def fingerprints_of(contestants: Mapping[str, Contestant]) -> dict[str, str | None]:
    """As stored files know each agent: by its content, and by its spec if that is not its name."""
    found: dict[str, str | None] = {}
    for name, (spec, identity, *_) in contestants.items():
        content = identity.fingerprint if spec == name else f"{spec} {identity.fingerprint}".rstrip()
        found[name] = None if identity.origin is Origin.MEMORY else content
    return found


class Aliases(dict[str, str]):
    """An agent's alias is its name, or `NAME@RUN` if the games under that name may be another's."""

    def __init__(self, contestants: Mapping[str, Contestant]) -> None:
        super().__init__({name: name for name in contestants})
        self._identities = {name: contestant.identity for name, contestant in contestants.items()}
        self._fingerprints = fingerprints_of(contestants)
        # For each user's agent, the aliases that the file has given it, and their dependencies.
        self._earlier: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for name, identity in self._identities.items():
            if identity.origin is Origin.MEMORY:
                self.start_anew(name)

    def start_anew(self, name: str) -> None:
        self[name] = f"{name}@{uuid.uuid4().hex[:12]}"

    def for_header(self) -> dict[str, dict[str, str]]:
        dependencies = {self[name]: identity.dependencies for name, identity in self._identities.items()}
        return {
            "agents": {self[name]: fingerprint or "" for name, fingerprint in self._fingerprints.items()},
            "dependencies": {alias: found for alias, found in dependencies.items() if found},
        }

    def read_header(self, agents: Mapping[str, str], dependencies: Mapping[str, str], path: Path) -> None:
        newer = {without_version(name): name for name in self.keys() - agents.keys()}
        for alias, fingerprint in agents.items():
            if self._fingerprints.get(alias) not in (None, fingerprint):
                raise SpinError(f"{alias} has changed since it played the games in {path}; {ANOTHER_FOLDER}")
            if alias not in self and (successor := newer.get(without_version(alias))):
                note(f"{path} holds games of {alias}, not {successor}; name {alias} to use them")
            name = alias if alias in self else alias.rpartition("@")[0]
            if self._fingerprints.get(name) == fingerprint and not self._identities[name].fixes_moves:
                self._earlier[name][alias] = dependencies.get(alias, "")

    def settle(self) -> set[str]:
        """Give each user's agent the newest alias that may be its own. Return those that have none."""
        changed = set()
        for name, earlier in self._earlier.items():
            # The first releases stored no dependencies.
            same = [alias for alias in earlier if earlier[alias] in ("", self._identities[name].dependencies)]
            if same:
                self[name] = same[-1]
            else:
                self.start_anew(name)
                changed.add(name)
        return changed
