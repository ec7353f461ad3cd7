"""Which crates meet in a study of balance."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any, NamedTuple

from spin_env.core.errors import SpinError, need
from spin_env.experiments.evaluation.balance.contests import Contents, Contest, Side
from spin_env.games.duel.cards.card_names import MAX_CRATE, CardNames
from spin_env.games.duel.cards.card_sets import own_cards
from spin_env.games.duel.cards.crates import RANDOM, is_crate_name, load_crate
from spin_env.games.duel.cards.vocabulary import Card
from spin_env.games.duel.game import Duel


class Crate(NamedTuple):
    name: str
    contents: Contents


class Trial(NamedTuple):
    """One card in a crate that holds it."""

    card: Card
    crate: Crate
    added: bool  # the crate as it was chosen did not hold the card
    with_card: Contents
    without: Contents  # empty if worth is not measured


@dataclass(frozen=True)
class Study:
    game: Duel  # for its cards and options; each seating brings its own crates
    seed: int
    crates: Sequence[Crate]
    trials: Sequence[Trial]
    games: int
    worth_games: int

    @property
    def crates_in_play(self) -> list[Crate]:
        """Those that need a player."""
        return list(dict.fromkeys([*self.crates, *(trial.crate for trial in self.trials)]))

    def pairings(self, players: Mapping[str, str]) -> dict[tuple[str, str], Contest]:
        """Every crate against every crate, by their names. `players` has each crate's, by its name."""
        sides = {crate.name: Side(crate.contents, players[crate.name]) for crate in self.crates}
        pairs = combinations_with_replacement(sides, 2)
        return {(a, b): Contest.of_games(sides[a], sides[b], self.games) for a, b in pairs}

    def worth_contests(self, players: Mapping[str, str]) -> dict[Trial, Contest]:
        """A crate with a card against the same without it. One player takes both."""
        contests = {}
        for trial in self.trials:
            if trial.without:
                player = players[trial.crate.name]
                sides = Side(trial.with_card, player), Side(trial.without, player)
                contests[trial] = Contest.of_games(*sides, self.worth_games)
        return contests

    def contests(self, players: Mapping[str, str]) -> list[Contest]:
        return [*self.pairings(players).values(), *self.worth_contests(players).values()]


def plan_study(
    game: Duel, sources: Any, games: int, worth_games: int, only: Sequence[str] = (), seed: int = 0
) -> Study:
    """The crates, and a trial for each card that they hold or that is the user's own."""
    crates = []
    for name, source in _by_name(sources).items():
        is_random = isinstance(source, str) and source == RANDOM
        crates.append(Crate(name, () if is_random else tuple(load_crate(source, game.cards).items())))
    if only:
        wanted = set(map(CardNames(game.cards).require, only))
    else:
        wanted = {card for crate in crates for card, _ in crate.contents}
        wanted |= {card.id for card in own_cards(game.cards)}
    trials = [_trial(card, crates, game.cards, worth_games > 0) for card in game.cards if card.id in wanted]
    trials = [trial for trial in trials if trial.without or not trial.added]
    return Study(game, seed, crates, trials, games, worth_games)


def _by_name(sources: Any) -> dict[str, Any]:
    """A file goes by its stem, unless two share one. A crate of counts goes by its place in the list."""
    if isinstance(sources, str | os.PathLike):
        sources = [sources]
    if not sources or not isinstance(sources, Mapping | list | tuple):
        raise SpinError(f"crates must be a list of crates, or a dict that names them, not {sources!r:.60}")
    if isinstance(sources, Mapping):
        return {str(name): source for name, source in sources.items()}
    named = {}
    for number, source in enumerate(sources, 1):
        if isinstance(source, str) and is_crate_name(source):
            source = source.strip().lower()
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"crate {number}"
        need(name not in named, f"the crate {name!r} is given twice; every crate also plays itself")
        named[name] = source
    stems = [Path(name).stem for name in named]
    return {
        stem if stems.count(stem) == 1 else name: named[name] for name, stem in zip(named, stems, strict=True)
    }


def _trial(card: Card, crates: Sequence[Crate], cards: Sequence[Card], measures_worth: bool) -> Trial:
    """The card in the first crate that holds it, or else added to the first that has room."""
    holder = next((crate for crate in crates if card.id in dict(crate.contents)), None)
    if holder is not None:
        crate, with_card = holder, holder.contents
    else:
        with_room = (crate for crate in crates if 0 < sum(dict(crate.contents).values()) < MAX_CRATE)
        crate = next(with_room, None) or Crate("standard", tuple(load_crate("standard", cards).items()))
        with_card = tuple(load_crate({**dict(crate.contents), card.id: 1}, cards).items())
    without = tuple(entry for entry in with_card if entry[0] != card.id)
    return Trial(card, crate, holder is None, with_card, without if measures_worth else ())
