"""A data set in Minari's local store."""

import dataclasses
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import create_namespace, list_local_namespaces
from minari.storage import get_dataset_path

from spin_env.adapters.inputs import observation_space
from spin_env.core.errors import cannot, need
from spin_env.core.game import Game
from spin_env.dealer import Dealer
from spin_env.experiments.datasets.episodes import Episodes

_ID = re.compile(r"([\w-]{2,}/)*[\w-]+-v\d+")


class MinariWriter:
    """It writes in a hidden folder, which gets its name once the data set is whole."""

    def __init__(self, name: str, overwrite: bool, game: Game, opponent: str | None) -> None:
        """`opponent` is that of the environment which Minari recovers, if a spec can name it."""
        is_id = isinstance(name, str) and _ID.fullmatch(name)
        need(is_id, f"a Minari id has the form spin/champion-v0, not {name!r:.60}")
        self._name, self._overwrite = name, overwrite
        self._writing = f"write the Minari data set {name}"
        spec = gymnasium.spec(game.id)
        settings = spec.kwargs | game.options | ({"opponent": opponent} if opponent else {})
        with cannot(self._writing):
            self._root: Path = get_dataset_path()
            if (self._root / name).exists():
                need((self._root / name / "data").is_dir(), f"{self._root / name} is not a Minari data set")
                need(overwrite, f"Minari already has {name}; overwrite it, or choose another id")
            self._folder = tempfile.TemporaryDirectory(
                prefix=".spin-env-", dir=self._root, ignore_cleanup_errors=True
            )
            self._draft = Path(self._folder.name)
            (self._draft / "new").mkdir()
            self._storage = MinariStorage.new(
                self._draft / "new" / "data",
                observation_space(Dealer(game), as_cards=False),
                gymnasium.spaces.Discrete(game.action_count),
                dataclasses.replace(spec, kwargs=settings),
            )

    def add(self, episodes: Episodes) -> None:
        with cannot(self._writing):
            self._storage.update_episodes(self._buffers(episodes))

    def _buffers(self, episodes: Episodes) -> Iterator[EpisodeBuffer]:
        for number, stop in enumerate(episodes.lengths.cumsum().tolist()):
            length = int(episodes.lengths[number])
            rows = slice(stop - length, stop)
            # Minari has an info for each observation, so the final one gets zeros.
            infos = {
                name: np.vstack([array[rows], np.zeros_like(array[:1])])
                for name, array in (
                    ("action_mask", episodes.masks),
                    ("probabilities", episodes.probabilities),
                    ("values", episodes.values),
                )
            }
            for name, array in (
                ("seat", episodes.seats),
                ("player", episodes.players),
                ("game", episodes.games),
            ):
                infos[name] = np.full(length + 1, array[number])
            yield EpisodeBuffer(
                observations=np.vstack([episodes.observations[rows], episodes.final_observations[number]]),
                actions=episodes.actions[rows],
                rewards=episodes.rewards[rows],
                terminations=episodes.terminals[rows],
                truncations=np.zeros(length, np.bool_),
                infos=infos,
            )

    def finish(self, metadata: dict[str, Any]) -> str:
        stem, _, version = self._name.rpartition("-v")
        whole = not metadata["interrupted"]
        if not whole:
            stem += "-partial"
        while (self._root / f"{stem}-v{version}").exists() and not (whole and self._overwrite):
            stem += "-new"
        name = f"{stem}-v{version}"
        with cannot(self._writing):
            self._storage.update_metadata(
                {
                    "dataset_id": name,
                    "minari_version": minari.__version__,
                    "algorithm_name": " against ".join(metadata["players"]),
                    "total_episodes": metadata["episodes"],
                    "total_steps": metadata["decisions"],
                    "spin_env": metadata,
                }
            )
            namespace = name.rpartition("/")[0]
            if namespace and namespace not in list_local_namespaces():
                create_namespace(namespace)
            if (self._root / name).exists():
                (self._root / name).rename(self._draft / "old")
            (self._draft / "new").rename(self._root / name)
        return name

    def close(self) -> None:
        self._folder.cleanup()
