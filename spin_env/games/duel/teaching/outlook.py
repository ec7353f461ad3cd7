"""What a legal move would change, as far as its mover can know."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from spin_env.core.records import Records, copy_states
from spin_env.games.duel.cards.vocabulary import BANDS, COLORS, Names
from spin_env.games.duel.display.board import Board, Booth, board, forecast
from spin_env.games.duel.display.tell import tell_ending
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.costs import dice_total, low_total, pay_dice
from spin_env.games.duel.engine.state import CLOSING_TURNS, DIE_FACES
from spin_env.games.duel.game import Duel
from spin_env.games.duel.teaching.flying import fly_outlook
from spin_env.games.duel.teaching.move_text import in_play

_QUIET_CHOICES = ("sort", "dig", "swap-out")  # they move no card into or out of play


@dataclass(frozen=True)
class Outlook:
    ends_turn: bool
    changes: list[str]
    alerts: list[str]
    spoils: bool  # whether it leaves the mover the culprit
    mix: dict[str, object] | None  # the bands and level afterwards, unless an unknown card decides them


def outlook(game: Duel, state: Records, now: Board, index: int, brief: bool = False) -> Outlook:
    """`now` is the mover's board. The turn's end is told only if nothing yet to come could change the mix.

    `brief` leaves out what follows plainly: the dice, seconds and cards left, and what an imbalance costs.
    """
    action, ahead = game.actions[index], forecast(game, state, index)
    after = ahead.after
    blind = action.verb == verbs.FLY and not now.djs[now.seat].crate_top
    changes = [*_mix_changes(now, after)]
    for booth, then in zip(now.djs, after.djs, strict=True):
        whose = "" if booth.seat == now.seat else "opponent's "
        if not (brief and after.imbalanced):
            changes += _booth_changes(booth, then, whose)
        if not brief:
            changes += _bookkeeping(booth, then, whose)
    recolored = [*_color_changes(now, after)]

    alerts = []
    if action.verb == verbs.FLY:
        alerts.append(fly_outlook(game, state, index))
    elif action.verb == verbs.BORROW:
        alerts.append(_borrowing(game, state, now))
    elif action.verb == verbs.COLOR and not recolored:
        alerts.append(f"No song in play or in a queue would lose {COLORS[action.target]} now.")
    lent = zip(now.djs[1 - now.seat].dice, after.djs[1 - now.seat].dice, strict=False)
    if any(old < new for old, new in lent):
        alerts.append(f"Borrows from the opponent, whose die goes back at {DIE_FACES}.")
    if now.phase == "main" and after.phase != "main":
        alerts.append("A choice follows.")
    settled = not blind and (after.phase == "main" or (now.phase == "main" and after.phase in _QUIET_CHOICES))
    if settled:
        alerts += _alerts(now, after)
    mix: dict[str, object] | None = None if blind else {"bands": after.bands, "level": after.level}
    return Outlook(ahead.ends_turn, changes + recolored, alerts, settled and after.culprit == now.seat, mix)


def _borrowing(game: Duel, state: Records, now: Board) -> str:
    """One payment, made both ways."""

    def dice_after(borrowing: bool) -> list[str]:
        paid = copy_states(state)
        paid[0].borrowing = borrowing
        pay_dice(paid[0], seconds)
        return [_dice(booth) for booth in board(game, paid, now.seat).djs]

    own, other = now.seat, 1 - now.seat
    seconds = low_total(state[0].djs[other])
    borrowed, unaided = dice_after(True), dice_after(False)
    if not dice_total(state[0].djs[own]):
        return "Your dice are empty, so the low dice would pay in any case."
    return (
        f"A move of {seconds}s would then leave your dice at {borrowed[own]} and the opponent's at "
        f"{borrowed[other]}, in place of {unaided[own]} and {unaided[other]}."
    )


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


def _bookkeeping(now: Booth, after: Booth, whose: str) -> Iterator[str]:
    yield from _change(f"{whose}dice", _dice(now), _dice(after))
    yield from _change(f"{whose}parallel left", sum(now.parallel.values()), sum(after.parallel.values()))
    yield from _change(f"{whose}hand", now.hand_size, after.hand_size)


def _color_changes(now: Board, after: Board) -> Iterator[str]:
    """Songs that change alike are named together."""
    old, new = dict(_song_colors(now)), dict(_song_colors(after))
    titles: dict[str, dict[str, None]] = {}
    for song in (song for song in old if song in new):
        for verb, has, lacks in (("gain", new[song], old[song]), ("lose", old[song], new[song])):
            if colors := [color for color in has if color not in lacks]:
                titles.setdefault(f"{verb} {' and '.join(colors)}", {})[song[1]] = None
    for change, songs in titles.items():
        yield f"{', '.join(songs)} {change if len(songs) > 1 else change.replace(' ', 's ', 1)}"


def _song_colors(table: Board) -> Iterable[tuple[tuple[int, str], Names]]:
    """By owner and title, which is all that a song's colors depend on."""
    yield from (((song.owner, song.card.title), song.colors) for song in in_play(table) if song.card.is_song)
    for booth in table.djs:
        for card, colors in zip(booth.queue, booth.queue_colors, strict=True):
            yield (booth.seat, card.title), colors


def _dice(booth: Booth) -> str:
    return "+".join(map(str, booth.dice))


def _change(name: str, old: object, new: object) -> list[str]:
    return [f"{name} {old} → {new}"] if old != new else []


def _alerts(now: Board, after: Board) -> Iterator[str]:
    if after.ending:
        yield tell_ending(after)
        return
    if after.culprit is not None:
        yield f"Leaves the mix {' and '.join(after.faults)}, with player_{after.culprit} as the culprit."
    elif now.culprit is not None:
        yield "Mends the mix."
    if after.countdown > now.countdown:
        yield f"Countdown {after.countdown} of {CLOSING_TURNS}{', wobbling' if after.wobbling else ''}."
    elif after.countdown < now.countdown:
        yield "Breaks the countdown."
