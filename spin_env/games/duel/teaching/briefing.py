"""The duel in words, for language models: what one seat knows, and what each of its moves would do."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import starmap

import numpy as np

from spin_env.core.briefing import latest_moves, sections
from spin_env.core.records import Records
from spin_env.core.view import View
from spin_env.games.duel.cards.vocabulary import Card
from spin_env.games.duel.display import card_text
from spin_env.games.duel.display.board import Board, board, price
from spin_env.games.duel.display.text import seconds_text, table_text
from spin_env.games.duel.engine.actions import PLAY_SONG
from spin_env.games.duel.engine.rulebook import pile_cards
from spin_env.games.duel.game import Duel
from spin_env.games.duel.teaching.move_text import in_play, prompt
from spin_env.games.duel.teaching.outlook import Outlook, outlook
from spin_env.games.duel.teaching.peril import warning
from spin_env.games.duel.teaching.rulesheet import rules_text
from spin_env.games.duel.teaching.score_parts import toll

__all__ = ["rules_text", "view_text"]

Priced = dict[int, list[str]]  # the names of moves, by their seconds


def view_text(game: Duel, view: View) -> str:
    state = view.views.states
    now = board(game, state, view.seat)
    in_sight = dict.fromkeys(_in_sight(now))
    legal = np.flatnonzero(view.action_mask).tolist()
    return sections(
        {
            f"The table (you are player_{view.seat})": [table_text(now, brief=True), toll(now), _grants(now)],
            "Cards in sight, as printed": map(_card, in_sight),
            "Songs in your crate, in no order": _crate(game, state, view.seat, in_sight),
            "Latest moves": latest_moves(view, ("player_0", "player_1")),
            "Queued songs that you cannot play now": _stuck(game, state, now, legal),
            **_moves(game, state, now, legal),
        }
    )


def _grants(now: Board) -> str:
    if now.ending:
        return ""
    each = (f"player_{booth.seat} {seconds_text(booth.grants)}" for booth in now.djs)
    return f"Parallel seconds next turn: {'; '.join(each)}"


def _in_sight(now: Board) -> Iterator[Card]:
    """A card in a bin is left out, unless its owner has a card that could bring it back."""
    played = in_play(now)
    for booth in (now.djs[now.seat], now.djs[1 - now.seat]):
        cards = [*(one.card for one in played if one.owner == booth.seat), *booth.queue, *booth.hand]
        yield from (*cards, *booth.crate_top)
        is_choosing = now.phase == "replay" and booth.seat == now.to_move
        if is_choosing or any(card.ability == "replay" for card in cards):
            yield from (card for card in booth.bin if card.kind == "effect")


def _card(card: Card) -> str:
    return f"{card.title}: {card_text.stats_text(card)}. {card_text.rules_text(card)}".rstrip()


def _crate(game: Duel, state: Records, seat: int, in_sight: Collection[Card]) -> Iterator[str]:
    """The songs that `dig` could fetch. They are sorted, so that their order tells nothing."""
    numbers = sorted(pile_cards(state[0].djs[seat].crate))
    for card, copies in Counter(game.cards[number] for number in numbers).items():
        if card.is_song:
            line = f"{card.title}: as above." if card in in_sight else _card(card)
            yield f"{copies} x {line}" if copies > 1 else line


def _stuck(game: Duel, state: Records, now: Board, legal: list[int]) -> Iterator[str]:
    if now.phase != "main" or not legal:
        return
    for song in dict.fromkeys(now.djs[now.seat].queue):
        plays = [
            index
            for index, action in enumerate(game.actions)
            if action.verb == PLAY_SONG and game.cards[action.card] == song
        ]
        if set(plays).isdisjoint(legal):
            reasons = dict.fromkeys(game.why_illegal(state, index) for index in plays)
            yield f"{song.title}: {'; '.join(reasons)}."


def _moves(game: Duel, state: Records, now: Board, legal: list[int]) -> dict[str, Iterable[str]]:
    """Moves that do the same to the mix and the scores share a line."""
    outlooks = {action: outlook(game, state, now, action, brief=True) for action in legal}
    effects = {
        game.action_names[action]: _effects(ahead, warning(game, state, action))
        for action, ahead in outlooks.items()
    }
    choice = prompt(now)
    alike: dict[str, dict[str, Priced]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for action, ahead in outlooks.items():
        name = game.action_names[action]
        if choice:
            heading = f"Legal moves. {choice.question}. {choice.note}"
        else:
            heading = f"Legal moves that {'end' if ahead.ends_turn else 'do not end'} your turn"
        is_repeat = effects[name] and effects[name] == effects.get(f"{name} parallel")
        told = "The same effects as with parallel seconds." if is_repeat else effects[name]
        alike[heading][told][price(game, state, action)].append(name)
    return {heading: starmap(_line, alike[heading].items()) for heading in sorted(alike)}


def _effects(ahead: Outlook, peril: str) -> str:
    changes = [f"{'; '.join(ahead.changes)}."] if ahead.changes else []
    return " ".join([*changes, *ahead.alerts, peril]).rstrip()


def _line(effects: str, moves: Priced) -> str:
    groups = []
    for seconds, names in sorted(moves.items()):
        cost = f" ({seconds}s{' each' if len(names) > 1 else ''})" if seconds else ""
        groups.append(", ".join(names) + cost)
    return f"- {'; '.join(groups)}" + (f": {effects}" if effects else "")
