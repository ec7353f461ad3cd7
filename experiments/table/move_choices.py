"""The moves on offer: what to click for each, its cost, and what it would do or why it is unavailable."""

from collections.abc import Iterator

from spin_env.core.view import View
from spin_env.experiments.table.scene import Json
from spin_env.games.duel.cards.vocabulary import BANDS, COLORS
from spin_env.games.duel.display.board import Board, Booth, Played, board, forecast, price
from spin_env.games.duel.display.tell import tell_ending
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.actions import Action
from spin_env.games.duel.engine.state import CLOSING_TURNS, ENDS
from spin_env.games.duel.game import Duel

_LABELS = {
    verbs.TEMPO: "Set die {die} to {amount}",
    verbs.BORROW: "Borrow low dice first",
    verbs.DRAW: "Draw {amount}",
    verbs.SHUFFLE: "Shuffle and draw 1",
    verbs.SORT_TOP: "Sort the top and draw 1",
    verbs.DIG_SONG: "Dig for a song",
    verbs.SWAP: "Swap a queued song for one in hand",
    verbs.FLY: "Fly in the top card at the {end}",
    verbs.FADE: "Fade out the {end} song",
    verbs.DONE: "Done",
    verbs.COLOR: "Filter out {color}",
    verbs.PICK: "Pick {title}",
    verbs.ENQUEUE: "Queue {title}",
    verbs.DEQUEUE: "Take {title} back into hand",
    verbs.PLAY_SONG: "Play {title} at the {end}",
    verbs.PLAY_CARD: "Play {title}",
    verbs.ACTIVATE: "Activate {title}",
}
_QUIET_CHOICES = ("sort", "dig", "swap-out")  # they move no card into or out of play


def offers(game: Duel, view: View) -> list[Json]:
    """Made from a `View`, which has lost the true hidden cards: no forecast can depend on them."""
    state = view.views.states
    now = board(game, state, view.seat)
    listed = []
    for index, action in enumerate(game.actions):
        legal = bool(view.action_mask[index])
        subjects = _subjects(game, now, action) if now.phase == "main" else ["prompt"] * legal
        if not subjects:
            continue
        offer: Json = {
            "action": action.name,
            "label": label(game, index),
            "subjects": subjects,
            "card": game.cards[action.card].id if action.card >= 0 else None,
            "color": COLORS[action.target] if action.verb == verbs.COLOR else None,
            "seconds": price(game, state, index),
            "parallel": action.parallel,
            "why": None if legal else game.why_illegal(state, index),
        }
        if legal:
            ahead = forecast(game, state, index)
            blind = action.verb == verbs.FLY and not now.djs[view.seat].crate_top
            offer |= {"ends_turn": ahead.ends_turn, **_outlook(now, ahead.after, blind)}
        listed.append(offer)
    return listed


def label(game: Duel, index: int) -> str:
    action = game.actions[index]
    return _LABELS[action.verb].format(
        title=game.cards[action.card].title if action.card >= 0 else "",
        die=action.target + 1,
        amount=action.amount,
        end=ENDS[action.target % len(ENDS)],
        color=COLORS[action.target],
    )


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
            return [f"played:{p.order}" for p in _in_play(now) if p.card == card and p.owner == own.seat]
    return []


def _outlook(now: Board, after: Board, blind: bool) -> Json:
    """How the turn ends is told only if no `blind` card, and no choice to come, could change the mix."""
    changes = [*_mix_changes(now, after)]
    for booth, then in zip(now.djs, after.djs, strict=True):
        changes += _booth_changes(booth, then, "" if booth.seat == now.seat else "their ")
    alerts = ["The card is unknown, and so is what it does to the mix."] if blind else []
    if now.phase == "main" and after.phase != "main":
        alerts.append("A choice follows.")
    settled = not blind and (after.phase == "main" or (now.phase == "main" and after.phase in _QUIET_CHOICES))
    if settled:
        alerts += _alerts(now, after)
    return {
        "changes": changes,
        "alerts": alerts,
        "spoils": settled and after.culprit == now.seat,
        "mix": None if blind else {"bands": after.bands, "level": after.level},
    }


def _mix_changes(now: Board, after: Board) -> Iterator[str]:
    for name, count, then in zip(BANDS, now.bands, after.bands, strict=True):
        yield from _change(name, count, then)
    yield from _change("volume", now.volume, after.volume)
    for card in (*after.djs[0].bin[len(now.djs[0].bin) :], *after.djs[1].bin[len(now.djs[1].bin) :]):
        yield f"{card.title} to the bin"


def _booth_changes(now: Booth, after: Booth, whose: str) -> Iterator[str]:
    yield from _change(f"{whose}VP", now.vp, after.vp)
    yield from _change(f"{whose}coins", now.coins, after.coins)
    yield from _change(f"{whose}parallel a turn", sum(now.grants.values()), sum(after.grants.values()))
    yield from _change(f"{whose}dice", "+".join(map(str, now.dice)), "+".join(map(str, after.dice)))


def _change(name: str, old: object, new: object) -> list[str]:
    return [f"{name} {old} → {new}"] if old != new else []


def _alerts(now: Board, after: Board) -> Iterator[str]:
    if after.ending:
        yield tell_ending(after)
        return
    if after.culprit is not None:
        faults = " and ".join(name for name in ("distorted", "imbalanced") if getattr(after, name))
        culprit = "you are" if after.culprit == now.seat else "your opponent is"
        yield f"Leaves the mix {faults}: {culprit} the culprit."
    elif now.culprit is not None:
        yield "Mends the mix."
    if after.countdown > now.countdown:
        yield f"Countdown {after.countdown} of {CLOSING_TURNS}{', wobbling' if after.wobbling else ''}."
    elif after.countdown < now.countdown:
        yield "Breaks the countdown."


def _in_play(table: Board) -> list[Played]:
    return [*table.mixer, *(played for booth in table.djs for played in (*booth.playlist, *booth.effects))]
