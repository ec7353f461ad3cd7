"""Which crates meet in a study of balance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from pathlib import Path
from typing import NamedTuple

from spin_env.core.errors import SpinError
from spin_env.experiments.evaluation.arena.jobs import Job
from spin_env.experiments.evaluation.arena.lineup import Contestant, Lineup
from spin_env.experiments.evaluation.arena.resuming import Runner
from spin_env.experiments.evaluation.balance.games_file import GamesFile
from spin_env.games.duel.cards.card_names import CardNames
from spin_env.games.duel.cards.card_sets import own_cards
from spin_env.games.duel.cards.crates import MAX_CRATE, RANDOM, is_crate_name, load_crate
from spin_env.games.duel.cards.vocabulary import Card
from spin_env.games.duel.game import Duel

Contents = tuple[tuple[str, int], ...]  # card ids and their counts; empty for a random crate
Seating = tuple[Contents, Contents]


class Crate(NamedTuple):
    name: str
    contents: Contents


@dataclass(frozen=True)
class Contest:
    """Two crates on the same deals, each from both seats."""

    first: Contents
    second: Contents
    games: int

    @property
    def seatings(self) -> list[Seating]:
        """`first` in seat 0 and then, unless the crates are alike, in seat 1."""
        return list(dict.fromkeys([(self.first, self.second), (self.second, self.first)]))

    @property
    def deals(self) -> int:
        """The arena plays a deal twice for each seating, with different luck for the agent."""
        return -(-self.games // (Duel.seats * len(self.seatings)))


@dataclass(frozen=True)
class Trial:
    """One card in a crate that holds it."""

    card: Card
    crate: Crate
    added: bool  # the crate as it was chosen did not hold the card
    contest: Contest | None  # the crate against itself without the card, if worth is measured


@dataclass(frozen=True)
class Study:
    game: Duel  # for its cards and options; each seating brings its own crates
    agent: str
    seed: int
    crates: Sequence[Crate]
    pairings: Mapping[tuple[int, int], Contest]  # by the crates' numbers, the lower first
    trials: Sequence[Trial]

    def deals_by_seating(self) -> dict[Seating, int]:
        deals: dict[Seating, int] = {}
        for contest in (*self.pairings.values(), *(trial.contest for trial in self.trials if trial.contest)):
            for seating in contest.seatings:
                deals[seating] = max(contest.deals, deals.get(seating, 0))
        return deals

    def files(self, folder: Path, agent: Contestant) -> dict[Seating, GamesFile]:
        files = {}
        for seating in self.deals_by_seating():
            game = Duel(**{**self.game.options, "crates": [dict(crate) or RANDOM for crate in seating]})
            files[seating] = GamesFile(folder / "games", game, self.seed, {self.agent: agent})
        return files

    def play(self, lineup: Lineup, folder: Path, runner: Runner) -> dict[Seating, GamesFile]:
        """The games of each seating: those already in the folder, and the rest, played now."""
        files = self.files(folder, lineup.contestants[self.agent])
        jobs = [
            Job(files[seating], lineup.for_game(files[seating].game), self.agent, self.agent, deals)
            for seating, deals in self.deals_by_seating().items()
        ]
        runner.complete(jobs, folder)
        return files


def plan_study(
    game: Duel,
    agent: str,
    sources: Sequence[str],
    games: int,
    worth_games: int,
    only: Sequence[str] = (),
    seed: int = 0,
) -> Study:
    """Every crate against every crate, and a trial for each card that they hold or that is the user's own."""
    crates = _load_crates(sources, game.cards)
    pairs = combinations_with_replacement(range(len(crates)), 2)
    pairings = {(i, j): Contest(crates[i].contents, crates[j].contents, games) for i, j in pairs}
    if only:
        names = CardNames(game.cards)
        wanted = {names.require(name) for name in only}
    else:
        wanted = {card for crate in crates for card, _ in crate.contents}
        wanted |= {card.id for card in own_cards(game.cards)}
    trials = [_trial(card, crates, game.cards, worth_games) for card in game.cards if card.id in wanted]
    return Study(game, agent, seed, crates, pairings, [t for t in trials if t.contest or not t.added])


def _load_crates(sources: Sequence[str], cards: Sequence[Card]) -> list[Crate]:
    sources = [source.strip().lower() if is_crate_name(source) else source for source in sources]
    stems = [Path(source).stem for source in sources]
    crates = []
    for source, stem in zip(sources, stems, strict=True):
        if sources.count(source) > 1:
            raise SpinError(f"the crate {source!r} is given twice; every crate also plays itself")
        contents = () if source == RANDOM else tuple(load_crate(source, cards).items())
        crates.append(Crate(stem if stems.count(stem) == 1 else source, contents))
    return crates


def _trial(card: Card, crates: Sequence[Crate], cards: Sequence[Card], games: int) -> Trial:
    """The card in the first crate that holds it, or else added to the first that has room."""
    holder = next((crate for crate in crates if card.id in dict(crate.contents)), None)
    if holder is not None:
        crate, with_card = holder, holder.contents
    else:
        standard = Crate("standard", tuple(load_crate("standard", cards).items()))
        crate = next(c for c in (*crates, standard) if 0 < sum(dict(c.contents).values()) < MAX_CRATE)
        counts = dict(crate.contents)
        with_card = tuple(load_crate({**counts, card.id: 1}, cards).items())
    without = tuple(entry for entry in with_card if entry[0] != card.id)
    return Trial(
        card, crate, holder is None, Contest(with_card, without, games) if games and without else None
    )
