"""Spin til Dawn in words, for language models. The story is left out, since no rule reads it."""

from spin_env.core.briefing import defined, latest_moves, sections
from spin_env.core.game import RUNNING
from spin_env.core.view import View
from spin_env.files.phrases import listed
from spin_env.games.til_dawn.display.board import board
from spin_env.games.til_dawn.display.text import table_text
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import SCENE_NAMES
from spin_env.games.til_dawn.engine.schedule import KING, LINEUP
from spin_env.games.til_dawn.game import TilDawn
from spin_env.games.til_dawn.teaching.glossary import glossary
from spin_env.games.til_dawn.teaching.move_text import PURPOSES, prompt, virtue_text
from spin_env.games.til_dawn.teaching.offers import Offer, offers

_ONLY_AT_THE_TABLE = ("Par", "Concede", "Spent", "Dark Message")
_ONLY_FOR_THE_PALACE = ("The goal", "Palace", "Headline")
_PREPARING = {  # the words that follow each move's first
    "spin": "R",
    "move": "R M",
    "buy": "M",
    "cut": "N",
    "switch": "R",
    "redraw": "",
}
_CHALLENGE = (
    "R is a record's slot and M a mixer slot. In order:",
    "1. spin, unless your library is empty.",
    "2. Any number of move and buy, then ready. A power may be used before any move of steps 1 and 2.",
    "3. The inertia is dealt. Mirror may still switch, until done.",
    "4. If your mixer holds your suit, trump M makes one such card a trump for this challenge.",
    "5. Slots 2, 3 and 4 are compared. About to lose slot 2 or 4 with that switch unused, Mirror may save "
    "the card by switching, which earns nothing, or let it go with done.",
)


def rules_text(game: TilDawn) -> str:
    topics = glossary(game)
    del topics["The spirits"], topics["Moves in an event"]  # told below, by the names of the moves
    left_out: tuple[str, ...] = _ONLY_AT_THE_TABLE
    djs = listed([f"{name} ({virtue_text(seat)})" for seat, name in enumerate(the.DJ_NAMES)])
    opening = [f"A card game for three DJs, seated in this order: {djs}."]
    if game.options["reward"] == "hope":
        left_out += _ONLY_FOR_THE_PALACE
        opening.append("In this game your reward is the hope that you earn, whether the palace rises or not.")
    kept = {
        topic: {term: meaning for term, meaning in terms.items() if term not in left_out}
        for topic, terms in topics.items()
    }
    kept["The night"]["Schedule"] = "; ".join(map(_bill, range(1, KING, 2))) + "."
    moves = {f"{word} {rest}".strip(): PURPOSES[word] for word, rest in _PREPARING.items()}
    return sections(
        {
            "Spin til Dawn": opening,
            **{topic: defined(terms) for topic, terms in kept.items()},
            "A challenge": [*_CHALLENGE, *defined(moves)],
        }
    )


def _bill(event: int) -> str:
    djs = listed([the.DJ_NAMES[seat] for seat in LINEUP[event] if seat != the.NONE])
    return f"prelude {SCENE_NAMES[event - 1]} and event {SCENE_NAMES[event]}: {djs}"


def view_text(game: TilDawn, view: View) -> str:
    now = board(view.views.states, view.seat)
    table = table_text(now, game.threshold, view.seat, with_story=False)
    parts = {
        f"The table (you are {the.DJ_NAMES[view.seat]})": table.splitlines(),
        "Latest moves": latest_moves(view, the.DJ_NAMES),
    }
    if now.ending == RUNNING:
        parts["Legal moves"] = [*prompt(now), *map(_move, offers(view))]
    return sections(parts)


def _move(offer: Offer) -> str:
    changes = f" ({'; '.join(offer['changes'])})" if offer["changes"] else ""
    return " ".join([f"- {offer['action']}: {offer['label']}{changes}.", *offer["alerts"]])
