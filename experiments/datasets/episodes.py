"""From played games to each seat's episode. The games are replayed, so that workers send only the moves."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from spin_env.core.game import Game
from spin_env.core.records import Floats, Ints, Masks
from spin_env.core.stack import Stack
from spin_env.experiments.evaluation.arena.sessions import Played

_BYTES_AT_ONCE = 64_000_000


class Episodes(NamedTuple):
    """The arrays of a data set, as docs/formats.md describes them."""

    # A row for each decision, episode after episode.
    observations: Floats
    masks: Masks
    actions: Ints
    rewards: Floats
    terminals: NDArray[np.bool_]
    probabilities: Floats
    values: Floats
    # A row for each episode.
    lengths: Ints
    final_observations: Floats
    seats: Ints
    players: Ints
    games: Ints
    seeds: Ints


class Writer(Protocol):
    """Where episodes go. Nothing has its name until `finish`, and `close` removes what was not finished."""

    def add(self, episodes: Episodes) -> None: ...

    def finish(self, metadata: dict[str, Any]) -> str:
        """Return the name. An `interrupted` run gets another, as does one whose name was taken meanwhile."""

    def close(self) -> None: ...


class EpisodeMaker:
    """It writes over the large arrays of its last `Episodes`, since fresh memory costs more than a replay."""

    def __init__(self, game: Game, only_agent: bool) -> None:
        self._game, self._only_agent = game, only_agent
        self._allocate(_BYTES_AT_ONCE // (4 * game.observation_size + 5 * game.action_count))

    def _allocate(self, moves: int) -> None:
        """The last row of each takes the moves that are not kept."""
        self._observations = np.empty((moves + 1, self._game.observation_size), np.float32)
        self._masks = np.empty((moves + 1, self._game.action_count), np.int8)
        self._probabilities = np.empty((moves + 1, self._game.action_count), np.float32)

    def in_parts(self, played: Played, rows: Ints) -> Iterator[tuple[int, Episodes]]:
        """Some of a session's games, as many at a time as fit: their number, and their episodes."""
        while len(rows):
            ends = played.records["moves"][rows].sum(axis=1).cumsum()
            if ends[0] >= len(self._masks):
                self._allocate(int(ends[0]))
            count = int(np.count_nonzero(ends < len(self._masks)))
            yield count, self._episodes(played, rows[:count])
            rows = rows[count:]

    def _episodes(self, played: Played, rows: Ints) -> Episodes:
        """An episode's number here is `game * seats + seat`."""
        assert played.opinions is not None
        records, seats, seeds = played.records[rows], self._game.seats, played.opinions.seeds[rows]
        transcripts = [played.transcripts[row] for row in rows]
        actions = np.concatenate([each.actions for each in transcripts])
        movers = np.concatenate([each.movers for each in transcripts])
        counts = records["moves"].sum(axis=1)
        episode_of = np.repeat(np.arange(len(rows)), counts) * seats + movers
        players = (np.arange(seats) != records["seat"][:, None]).ravel().astype(np.int64)

        # `order` has the moves that are kept, as the data set lists them.
        order = np.argsort(episode_of, kind="stable")
        if self._only_agent:
            order = order[players[episode_of[order]] == 0]
        kept, lengths = np.unique(episode_of[order], return_counts=True)
        terminals = np.zeros(len(order), np.bool_)
        terminals[lengths.cumsum() - 1] = True

        earned, finals = self._replay(seeds, actions, counts, _places(order, len(actions)))
        # A decision gets all that its seat earns until its next. The first also gets what came before it.
        before = earned[order]
        after = np.roll(before, -1)
        after[terminals] = records["rewards"].ravel()[kept]
        before[np.roll(terminals, 1)] = 0
        probabilities, values = self._opinions(played, rows, order)
        return Episodes(
            observations=self._observations[: len(order)],
            masks=self._masks[: len(order)],
            actions=actions[order],
            rewards=after - before,
            terminals=terminals,
            probabilities=probabilities,
            values=values,
            lengths=lengths,
            final_observations=finals[kept],
            seats=kept % seats,
            players=players[kept],
            games=(records["deal"] * seats + records["seat"])[kept // seats],
            seeds=seeds[kept // seats],
        )

    def _replay(self, seeds: Ints, actions: Ints, counts: Ints, places: Ints) -> tuple[Floats, Floats]:
        """Put what each mover saw in its place. Return what it had earned, and the final observations."""
        game = self._game
        stack, starts = Stack.deal(game, seeds), counts.cumsum() - counts
        earned, totals = np.empty(len(actions), np.float32), np.zeros((len(seeds), game.seats))
        for step in range(counts.max()):
            rows, movers = np.flatnonzero(counts > step), stack.to_move
            moves = starts[rows] + step
            targets = np.full(len(seeds), -1)
            targets[rows] = places[moves]
            self._observations[targets] = stack.observe(movers)
            self._masks[targets] = stack.masks()
            earned[moves] = totals[rows, movers[rows]]
            stack.step(actions[moves], rows)
            totals[rows] += stack.states["rewards"][rows]
        finals = [stack.observe(np.full(len(seeds), seat)) for seat in range(game.seats)]
        return earned, np.stack(finals, axis=1).reshape(-1, game.observation_size)

    def _opinions(self, played: Played, rows: Ints, order: Ints) -> tuple[Floats, Floats]:
        """The probabilities and values of the moves of `rows`, in that `order`."""
        opinions, counts = played.opinions, played.records["moves"].sum(axis=1)
        assert opinions is not None
        is_wanted = np.isin(np.arange(len(counts)), rows)
        moves = np.flatnonzero(np.repeat(is_wanted, counts))[order]
        has_answer = np.zeros(len(opinions.values), np.bool_)
        has_answer[opinions.moves] = True
        probabilities = self._probabilities[: len(moves)]
        probabilities[:] = 0
        probabilities[~has_answer[moves]] = np.nan
        places = _places(moves, len(has_answer))
        self._probabilities[places[opinions.moves], opinions.actions] = opinions.probabilities
        return probabilities, opinions.values[moves]


def _places(order: Ints, count: int) -> Ints:
    """Where `order` lists each of `count` moves, or -1 if it does not."""
    places = np.full(count, -1)
    places[order] = np.arange(len(order))
    return places
