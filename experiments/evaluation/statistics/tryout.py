"""Finding the best of several players in few games, by dropping those that fall behind."""

from collections.abc import Collection, Mapping, Sequence

from spin_env.core.stream import derive_many
from spin_env.experiments.evaluation.statistics.intervals import Mean, Numbers

_ROUNDS = 6
_TRYOUT_LABEL = 2**45


def tryout_seed(seed: int, part: int = 0) -> int:
    """A seed whose deals are none of `seed`'s, since a choice flatters the games that it was made on."""
    return int(derive_many(derive_many(seed, _TRYOUT_LABEL), part)[0])


class Tryout:
    """While there are `next_deals`, play them with the players that are `left`, and `add` their scores.

    Each round doubles the deals played, up to `deals`. A tie goes to the earlier player. A `slow` player
    makes all later work slow too, so it drops out sooner, and wins only if it is clearly the best.
    """

    def __init__(self, players: Sequence[str], deals: int, slow: Collection[str] = ()) -> None:
        self.scores = {player: Mean() for player in players}  # over the deals that each has played
        self.left, self.slow = list(players), slow
        self._played = 0
        self._round_ends = sorted({max(1, deals >> halvings) for halvings in range(_ROUNDS)})

    @property
    def next_deals(self) -> range:
        ends = (end for end in self._round_ends if end > self._played and len(self.left) > 1)
        return range(self._played, next(ends, self._played))

    @property
    def best(self) -> str:
        return next((player for player in self.left if player not in self.slow), self.left[0])

    @property
    def ranked(self) -> list[str]:
        """All the players. Those that went furthest come first."""
        scores = self.scores
        return sorted(scores, key=lambda player: (-scores[player].count, -scores[player].value))

    def add(self, scores_by_deal: Mapping[str, Numbers]) -> None:
        """The leader goes on, with two in three of the others unless they are clearly behind it."""
        self._played = self.next_deals.stop
        for player, by_deal in scores_by_deal.items():
            self.scores[player].add(by_deal)
        in_order = (player for player in self.scores if player in self.left)
        leader, *others = sorted(in_order, key=lambda player: -self.scores[player].value)
        least, places = self.scores[leader].interval[0], max(1, 2 * len(others) // 3)
        self.left = [leader]
        for place, player in enumerate(others[:places]):
            is_close = self.scores[player].interval[1] >= least
            if is_close and (player not in self.slow or place < places // 2):
                self.left.append(player)
