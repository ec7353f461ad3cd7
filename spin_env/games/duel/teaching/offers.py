"""The moves on offer: what to click for each, its cost, and what it would do or why it is unavailable."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from spin_env.core.records import Records
from spin_env.core.view import View
from spin_env.games.duel.cards.vocabulary import COLORS
from spin_env.games.duel.display.board import Board, board, price
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.actions import Action
from spin_env.games.duel.game import Duel
from spin_env.games.duel.teaching.move_text import in_play, label, purpose
from spin_env.games.duel.teaching.outlook import outlook
from spin_env.games.duel.teaching.peril import warning

Offer = dict[str, Any]


def offers(game: Duel, view: View) -> list[Offer]:
    """Made from a `View`, which has lost the true hidden cards: no forecast can depend on them."""
    state = view.views.states
    now = board(game, state, view.seat)
    listed: list[Offer] = []
    for index, legal in enumerate(view.action_mask.tolist()):
        action = game.actions[index]
        subjects = _subjects(game, now, action) if now.phase == "main" else ["prompt"] * legal
        if subjects:
            offer = describe(game, state, now, index, legal) | {"subjects": subjects}
            listed += _swaps(now, offer) if legal and action.verb == verbs.SWAP else [offer]
    return listed


def describe(game: Duel, state: Records, now: Board, index: int, legal: bool = True) -> Offer:
    """One move, for the mover, whose board is `now`."""
    action = game.actions[index]
    return {
        "action": action.name,
        "picks": [],
        "label": label(game, now, action),
        "purpose": purpose(game, action),
        "card": game.cards[action.card].id if action.card >= 0 else None,
        "color": COLORS[action.target] if action.verb == verbs.COLOR else None,
        "seconds": price(game, state, index),
        "parallel": action.parallel,
        "why": None if legal else game.why_illegal(state, index),
        "warning": warning(game, state, index) if legal else "",
        **(dataclasses.asdict(outlook(game, state, now, index)) if legal else {}),
    }


def _swaps(now: Board, swap: Offer) -> Iterator[Offer]:
    """The song that was clicked is not asked for again: each offer brings the `picks` that it settles."""
    own = now.djs[now.seat]
    held = [song for song in dict.fromkeys(own.hand) if song.is_song]
    whole = swap | {"alerts": [alert for alert in swap["alerts"] if alert != "A choice follows."]}
    yield swap | {"subjects": []}  # for a hint
    for out in dict.fromkeys(own.queue):
        on_queued = {"subjects": [f"queue:{own.seat}:{out.id}"]}
        if len(held) > 1:
            yield (
                swap
                | on_queued
                | {"label": f"Swap {out.title} for a song in hand", "picks": [f"pick {out.id}"]}
            )
        for song in held:
            yield whole | {
                "subjects": [f"hand:{own.seat}:{song.id}", *on_queued["subjects"] * (len(held) == 1)],
                "label": f"Swap {out.title} for {song.title}",
                "picks": [f"pick {out.id}", f"pick {song.id}"],
            }


def _subjects(game: Duel, now: Board, action: Action) -> list[str]:
    """The things on the table that offer this action when clicked. The page uses the same keys."""
    own, other = now.djs[now.seat], now.djs[1 - now.seat]
    card = game.cards[action.card] if action.card >= 0 else None
    match action.verb:
        case verbs.TEMPO if action.target < len(own.dice):
            return [f"die:{own.seat}:{action.target}"]
        case verbs.BORROW:
            return [f"die:{other.seat}:{die}" for die in range(len(other.dice))]
        case verbs.DRAW | verbs.SHUFFLE | verbs.SORT_TOP | verbs.DIG_SONG | verbs.FLY:
            return [f"crate:{own.seat}"]
        case verbs.SWAP:
            queued = {f"queue:{own.seat}:{song.id}" for song in own.queue}
            return sorted(queued | {f"hand:{own.seat}:{song.id}" for song in own.hand if song.is_song})
        case verbs.FADE if own.playlist:
            return [f"played:{own.playlist[-action.target].order}"]
        case verbs.ENQUEUE | verbs.PLAY_CARD if card and card in own.hand:
            return [f"hand:{own.seat}:{card.id}"]
        case verbs.DEQUEUE | verbs.PLAY_SONG if card and card in own.queue:
            return [f"queue:{own.seat}:{card.id}"]
        case verbs.ACTIVATE:
            return [f"played:{p.order}" for p in in_play(now) if p.card == card and p.owner == own.seat]
    return []
