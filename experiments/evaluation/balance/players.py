"""Choosing each crate's player, since a crate that its player misplays looks weak."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from spin_env.agents.search.searching_agent import SearchingAgent
from spin_env.core.errors import SpinError
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.balance.contests import Contents, Contest, Files, Side, play
from spin_env.experiments.evaluation.statistics.tryout import Tryout, tryout_seed
from spin_env.games.duel.cards.crates import load_crate
from spin_env.games.duel.game import Duel

OPPONENT = "champion"
MOST_GAMES = 512  # of one player with one crate
_SEARCH_COST = 40  # in games without search
_WORTH_WORKERS = 2000  # games in a round, since each round starts them anew


class CrateTryout(Tryout):
    """Players take one crate in turn against each of `rivals`, from both seats."""

    def __init__(
        self, crate: Contents, rivals: Sequence[Side], players: Sequence[str], slow: Sequence[str], games: int
    ) -> None:
        self.crate, self.rivals = crate, rivals
        self.games_a_deal = 2 * Duel.seats * len(rivals)
        super().__init__(players, -(-games // self.games_a_deal), slow)

    def contests(self, player: str) -> list[Contest]:
        return [Contest(Side(self.crate, player), rival, self.next_deals.stop) for rival in self.rivals]

    def next_work(self) -> int:
        """What the next round costs, in games without search."""
        cost = sum(_SEARCH_COST if player in self.slow else 1 for player in self.left)
        return cost * len(self.next_deals) * self.games_a_deal

    def add_games(self, files: Files) -> None:
        scores = {}
        for player in self.left:
            by_rival = [contest.scores_by_deal(files) for contest in self.contests(player)]
            scores[player] = np.mean(by_rival, axis=0)[self.next_deals.start :]
        self.add(scores)


def try_out(
    candidates: Mapping[Contents, Sequence[str]],
    games: int,
    seed: int,
    lineup: Lineup,
    folder: Path,
    runner: Runner,
) -> dict[Contents, CrateTryout]:
    """Each crate's candidates, by their names in `lineup`, play it against the champion.

    The deals are none of those of `seed`. The games are kept in `folder`, so a tryout resumes.
    """
    opponent = lineup.enter(OPPONENT)
    slow = [name for name in lineup.contestants if isinstance(lineup.agent(name), SearchingAgent)]
    tryouts = {}
    for crate, players in candidates.items():
        rivals = [Side(rival, opponent) for rival in _rival_crates(crate, list(candidates), lineup)]
        tryouts[crate] = CrateTryout(crate, rivals, players, slow, min(games, MOST_GAMES))
    with runner.progress_bar(0, label="Tryout") as bar:  # how many games it will take is not known
        while running := [tryout for tryout in tryouts.values() if tryout.next_deals]:
            workers = runner.workers if sum(tryout.next_work() for tryout in running) > _WORTH_WORKERS else 1
            quiet = runner._replace(workers=workers, record=None, progress=False)
            contests = [each for tryout in running for name in tryout.left for each in tryout.contests(name)]
            files = play(contests, tryout_seed(seed), lineup, folder, quiet)
            for tryout in running:
                bar.update(len(tryout.left) * len(tryout.next_deals) * tryout.games_a_deal)
                tryout.add_games(files)
    return tryouts


def _rival_crates(crate: Contents, crates: Sequence[Contents], lineup: Lineup) -> list[Contents]:
    """`standard` and the study's next crate: one rival rewards a trick, and many make the batches small."""
    assert isinstance(lineup.game, Duel)
    rivals, place = standard_crates(lineup.game), crates.index(crate)
    others = [other for other in (*crates[place + 1 :], *crates[:place]) if other not in rivals]
    return [*others[:1], *rivals] or [crate]


def standard_crates(game: Duel) -> list[Contents]:
    """`standard`, or nothing if a user's file has removed all of its cards."""
    try:
        return [tuple(load_crate("standard", game.cards).items())]
    except SpinError:
        return []
