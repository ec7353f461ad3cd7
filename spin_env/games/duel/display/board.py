"""All that one seat may see, as plain data: what text, pictures and pages are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from spin_env.core.game import RUNNING
from spin_env.core.records import Records, copy_states
from spin_env.games.duel import readout
from spin_env.games.duel.cards.vocabulary import Card, Names
from spin_env.games.duel.engine import state as the
from spin_env.games.duel.engine.costs import cost
from spin_env.games.duel.engine.mixer import grant_of, song_colors
from spin_env.games.duel.engine.preview import preview
from spin_env.games.duel.engine.rulebook import Rules, names_in, pile_cards
from spin_env.games.duel.engine.state import NONE, SORT_DEPTH, Pile, State
from spin_env.games.duel.position import seconds_by_color

PROMPTS = {
    "setup": "pick up to three samples for the queue",
    "main": "take an action",
    "sort": "pick the card to draw, and then the others from the top down",
    "dig": "pick a song from the crate",
    "swap-out": "pick the queued song to swap out",
    "swap-in": "pick the song in hand to swap in",
    "color": "choose the color to filter out",
    "replay": "pick an effect in the bin to play again",
    "remove-loop": "pick a loop to remove",
}


class CardSet(Protocol):
    """The part of a `Duel` that is needed here."""

    cards: tuple[Card, ...]
    rules: Records


@dataclass(frozen=True)
class Played:
    """A card in play."""

    card: Card
    owner: int
    order: int  # 0 for the oldest card in play
    colors: Names  # as they are now
    clock: int  # 0 for none
    chosen: str  # the color chosen on entering, or ""
    end: str  # songs: the end at which it joined
    link: str  # songs: it attached to the "own" or "opponent" end or a "loop", came "first", or "" if unknown


@dataclass(frozen=True)
class Booth:
    """One DJ's side of the table."""

    seat: int
    dice: tuple[int, ...]
    parallel: dict[str, int]  # left this turn: "any", and each color that has some
    grants: dict[str, int]  # what their next turn would start with
    vp: int
    coins: int
    playlist: tuple[Played, ...]  # songs, head first
    effects: tuple[Played, ...]
    queue: tuple[Card, ...]
    queue_colors: tuple[Names, ...]  # of each queued song, were it in play
    bin: tuple[Card, ...]  # oldest first
    hand: tuple[Card, ...]  # only the cards that the viewer knows
    hand_size: int
    crate_size: int
    crate_top: tuple[Card, ...]  # only the cards that the viewer knows, top first


@dataclass(frozen=True)
class Board:
    seat: int  # the viewer, or `ALL_SEATS` for a spectator
    to_move: int
    phase: str  # a key of `PROMPTS`
    djs: tuple[Booth, ...]
    mixer: tuple[Played, ...]
    bands: tuple[int, ...]
    volume: int  # as summed
    level: int  # as the rules count it
    full: bool
    imbalanced: bool
    distorted: bool
    culprit: int | None
    countdown: int
    wobbling: bool
    spoiled: int
    patience: int  # the option; 0 for no limit
    night_clock: int
    curfew: int
    borrowing: bool
    cue: Card | None
    swapping: Card | None
    unsorted: int  # in a sort, how many of the top six are still to be put back: the lowest ones
    ending: str | None
    rewards: tuple[int, ...]
    final_scores: tuple[int, ...]  # VP, with coins if the night closed

    @property
    def faults(self) -> list[str]:
        return ["distorted"] * self.distorted + ["imbalanced"] * self.imbalanced

    @property
    def picks_to_draw(self) -> bool:
        """A sort's first pick goes on top, and so is the card drawn."""
        return self.phase == "sort" and self.unsorted == min(self.djs[self.to_move].crate_size, SORT_DEPTH)


@dataclass(frozen=True)
class Forecast:
    """What a legal action costs, and the table after it. See `preview` for what is left out."""

    seconds: int
    parallel: bool
    ends_turn: bool
    after: Board  # as a spectator sees it, so that no card to be drawn is given away


def board(game: CardSet, state: Records, seat: int) -> Board:
    s: State = state[0]
    rules: Rules = game.rules[0]
    standings = readout.standings(state, game.rules)[0]
    in_play = [
        Played(
            card=game.cards[entry.card],
            owner=int(entry.owner),
            order=order,
            colors=names_in(entry.colors),
            clock=int(entry.clock),
            chosen="".join(names_in(entry.chosen)),
            end=the.ENDS[entry.end] if game.cards[entry.card].is_song else "",
            link=the.LINKS[entry.link],
        )
        for order, entry in enumerate(s.in_play[: s.played])
    ]
    in_mixer = [bool(rules.cards[entry.card].in_mixer) for entry in s.in_play[: s.played]]
    beside = [played for played in in_play if not in_mixer[played.order]]
    blamed = np.flatnonzero(standings[:, readout.IS_CULPRIT])
    return Board(
        seat=seat,
        to_move=int(s.to_move),
        phase=the.PHASES[s.phase],
        djs=tuple(
            _booth(game, s, owner, owner == seat, beside, standings[owner].tolist()) for owner in range(2)
        ),
        mixer=tuple(played for played in in_play if in_mixer[played.order]),
        bands=tuple(int(count) for count in s.mix.bands),
        volume=int(s.mix.volume),
        level=int(s.mix.level),
        full=bool(s.mix.satb >= 1),
        imbalanced=bool(s.mix.imbalanced),
        distorted=bool(s.mix.distorted),
        culprit=int(blamed[0]) if len(blamed) else None,
        countdown=int(s.countdown),
        wobbling=bool(s.wobbling),
        spoiled=int(s.spoiled),
        patience=int(rules.patience),
        night_clock=int(s.night_clock),
        curfew=int(rules.curfew),
        borrowing=bool(s.borrowing),
        cue=None if s.cue == NONE else game.cards[s.cue],
        swapping=None if s.swapping == NONE else game.cards[s.swapping],
        unsorted=int(s.unsorted),
        ending=None if s.ending == RUNNING else the.ENDINGS[s.ending - 1],
        rewards=tuple(int(reward) for reward in s.rewards),
        final_scores=tuple(standings[:, readout.FINAL].tolist()),
    )


def price(game: CardSet, state: Records, action: int) -> int:
    """The seconds that an action would take, legal or not; 0 for a choice or a closed way of paying."""
    rules: Rules = game.rules[0]
    return int(cost(state[0], rules, rules.moves[action]))


def forecast(game: CardSet, state: Records, action: int) -> Forecast:
    """For an action that the caller has found to be legal."""
    after = copy_states(state)
    preview(state[0], game.rules[0], action, after)
    return Forecast(
        seconds=price(game, state, action),
        parallel=bool(game.rules[0].moves[action].parallel),
        ends_turn=bool(after[0].paid_with_dice or after[0].ending != RUNNING),
        after=board(game, after, NONE),
    )


def _booth(
    game: CardSet, s: State, seat: int, own: bool, beside: Sequence[Played], standing: Sequence[int]
) -> Booth:
    def cards(pile: Pile) -> tuple[Card, ...]:
        return tuple(game.cards[card] for card in pile_cards(pile))

    dj, side, rows = s.djs[seat], s.mix.sides[seat], game.rules[0].cards
    songs = [played for played in beside if played.owner == seat and played.card.is_song]
    grants = [0] * (the.UNTIED + 1)
    for entry in s.in_play[: s.played]:
        if entry.owner == seat and rows[entry.card].grant:
            grants[rows[entry.card].grant_color] += int(grant_of(s, rows[entry.card], seat))
    return Booth(
        seat=seat,
        dice=tuple(int(die) for die in dj.dice[: side.dice_owned]),
        parallel=seconds_by_color(dj.parallel),
        grants=seconds_by_color(grants),
        vp=standing[readout.VP],
        coins=standing[readout.COINS],
        playlist=tuple(sorted(songs, key=lambda song: -1 - song.order if song.end == "head" else song.order)),
        effects=tuple(played for played in beside if played.owner == seat and not played.card.is_song),
        queue=cards(dj.queue),
        queue_colors=tuple(names_in(song_colors(side, rows[card])) for card in pile_cards(dj.queue)),
        bin=cards(dj.bin),
        hand=cards(dj.hand if own else dj.shown),
        hand_size=int(dj.hand.count),
        crate_size=int(dj.crate.count),
        crate_top=cards(dj.crate)[::-1][: dj.known] if own else (),
    )
