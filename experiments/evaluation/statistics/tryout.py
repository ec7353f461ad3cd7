"""Finding the best of several players in few games, by dropping those that fall behind."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from spin_env.core.stream import derive_many
from spin_env.experiments.evaluation.statistics.intervals import Mean, Numbers

ROUNDS = 6
_TRYOUT_LABEL = 2**45

# Plays these numbered deals with each of these players, and gives each one's score on every deal.
Round = Callable[[Sequence[str], range], Mapping[str, Numbers]]


@dataclass(frozen=True)
class Tryout:
    best: str
    scores: Mapping[str, Mean]  # of each player, over the deals that it played before it dropped out


def tryout_seed(seed: int, part: int = 0) -> int:
    """A seed whose deals are none of `seed`'s, since a choice flatters the games that it was made on."""
    return int(derive_many(derive_many(seed, _TRYOUT_LABEL), part)[0])


def try_out(players: Sequence[str], deals: int, play: Round, slow: Collection[str] = ()) -> Tryout:
    """Each round doubles the deals played, up to `deals`. A tie goes to the earlier player.

    A `slow` player goes on only while it leads.
    """
    scores = {player: Mean() for player in players}
    left, played = list(players), 0
    for halvings in reversed(range(ROUNDS)):
        wanted = max(1, deals >> halvings)
        if wanted > played and len(left) > 1:
            for player, by_deal in play(left, range(played, wanted)).items():
                scores[player].add(by_deal)
            left = _going_on({player: scores[player] for player in players if player in left}, slow)
            played = wanted
    return Tryout(left[0], scores)


def _going_on(scores: Mapping[str, Mean], slow: Collection[str]) -> list[str]:
    """The leader, and then those of the better half that are not clearly behind it."""
    leader, *others = sorted(scores, key=lambda player: -scores[player].value)
    least = scores[leader].interval[0]
    close = [player for player in others if player not in slow and scores[player].interval[1] >= least]
    return [leader, *close[: max(1, len(others) // 2)]]
