"""A state as a JSON-ready dict. `position_reader` goes the other way."""

from collections.abc import Sequence
from typing import Any

from spin_env.core.game import RUNNING
from spin_env.games.duel.cards.vocabulary import COLORS, Card
from spin_env.games.duel.engine.rulebook import names_in, pile_cards
from spin_env.games.duel.engine.state import ENDINGS, ENDS, LINKS, NONE, PHASES, UNTIED, InPlay, Pile, State

POSITION_VERSION = 2  # it adds `invented`. A position without that is written as version 1
GAME_ID = "spin/duel-v0"


def write_position(s: State, cards: Sequence[Card], invented: int | None = None) -> dict[str, Any]:
    def ids(pile: Pile) -> list[str]:
        return [cards[card].id for card in pile_cards(pile)]

    return {
        "version": 1 if invented is None else POSITION_VERSION,
        "game": GAME_ID,
        **({} if invented is None else {"invented": invented}),
        "to_move": int(s.to_move),
        "night_clock": int(s.night_clock),
        "countdown": int(s.countdown),
        "wobbling": bool(s.wobbling),
        "spoiled": int(s.spoiled),
        "borrowing": bool(s.borrowing),
        "cue": bool(s.cue != NONE),
        "djs": [
            {
                "dice": [int(die) for die in dj.dice[: side.dice_owned]],
                "parallel": seconds_by_color(dj.parallel),
                "crate": ids(dj.crate)[::-1],
                "known": int(dj.known),
                "hand": ids(dj.hand),
                "shown": ids(dj.shown),
                "queue": ids(dj.queue),
                "bin": ids(dj.bin),
            }
            for dj, side in zip(s.djs, s.mix.sides, strict=True)
        ],
        "in_play": [_write_entry(entry, cards[entry.card]) for entry in s.in_play[: s.played]],
        "phase": PHASES[s.phase],
        "paid_with_dice": bool(s.paid_with_dice),
        "unsorted": int(s.unsorted),
        "swapping": None if s.swapping == NONE else cards[s.swapping].id,
        "cue_card": None if s.cue == NONE else cards[s.cue].id,
        "ending": None if s.ending == RUNNING else ENDINGS[s.ending - 1],
        "rewards": [int(reward) for reward in s.rewards],
        "random": f"{int(s.stream.word):016x}",  # text, since JavaScript would round a number this long
    }


def seconds_by_color(seconds: Sequence[int]) -> dict[str, int]:
    """Parallel seconds by name: always "any", and each color that has some."""
    tied = {name: int(seconds[color]) for color, name in enumerate(COLORS) if seconds[color]}
    return {"any": int(seconds[UNTIED]), **tied}


def _write_entry(entry: InPlay, card: Card) -> dict[str, Any]:
    fields: dict[str, Any] = {"card": card.id, "owner": int(entry.owner)}
    if card.is_song:
        fields["end"] = ENDS[entry.end]
    if entry.link:
        fields["link"] = LINKS[entry.link]
    if entry.clock:
        fields["clock"] = int(entry.clock)
    if entry.chosen:
        fields["color"] = names_in(entry.chosen)[0]
    return fields
