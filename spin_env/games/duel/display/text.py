"""The table as text."""

from collections.abc import Iterable

from spin_env.games.duel.cards.vocabulary import BANDS, Card
from spin_env.games.duel.display.board import PROMPTS, Board, Booth, Played
from spin_env.games.duel.display.tell import tell_ending
from spin_env.games.duel.engine.state import BAND_LIMIT, CLOSING_TURNS, FULL_VOLUME


def table_text(board: Board, brief: bool = False) -> str:
    """`brief` gives the cards in a hand by their titles alone."""
    bands = "  ".join(f"{name} {count}/{BAND_LIMIT}" for name, count in zip(BANDS, board.bands, strict=True))
    capped = f" (counts as {board.level})" if board.level != board.volume else ""
    countdown = f"countdown {board.countdown}/{CLOSING_TURNS}{', wobbling' if board.wobbling else ''}"
    lines = [
        f"night clock {board.night_clock} (curfew from {board.curfew})  {countdown}",
        f"mixer  {bands}  volume {board.volume}/{FULL_VOLUME}{capped}",
    ]
    if board.culprit is not None:
        turns = f"{board.spoiled} of {board.patience}" if board.patience else board.spoiled
        lines.append(
            f"  {' and '.join(board.faults)}: the culprit is player_{board.culprit}; spoiled turns {turns}"
        )
    lines += _zone("zone", (f"{_played(played)} of player_{played.owner}" for played in board.mixer))
    for booth in board.djs:
        lines += _booth_lines(booth, booth.seat == board.seat, brief)
    task, *notes = prompt(board)
    lines.append(tell_ending(board) if board.ending else task + "".join(f" ({note})" for note in notes))
    return "\n".join(lines)


def _booth_lines(booth: Booth, own: bool, brief: bool) -> list[str]:
    dice = " ".join(f"[{die}]" for die in booth.dice)
    seconds = seconds_text(booth.parallel)
    hidden = booth.hand_size - len(booth.hand)
    hand = [card.title if brief else _card(card, card.colors) for card in booth.hand]
    queue = zip(booth.queue, booth.queue_colors, strict=True)
    return [
        f"player_{booth.seat}{' (you)' if own else ''}  dice {dice}  parallel {seconds}  "
        f"VP {booth.vp}  coins {booth.coins}  crate {booth.crate_size}",
        *_zone("playlist", map(_played, booth.playlist), " > "),
        *_zone("effects", map(_played, booth.effects)),
        *_zone("queue", (_card(card, colors) for card, colors in queue)),
        *_zone("hand", [*hand, *[f"{hidden} hidden"] * (hidden > 0)]),
        *_zone("on top", (card.title for card in booth.crate_top)),
        *_zone("bin", (card.title for card in booth.bin)),
    ]


def seconds_text(seconds: dict[str, int]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in seconds.items() if count) or "0"


def _zone(name: str, items: Iterable[str], separator: str = ", ") -> list[str]:
    text = separator.join(items)
    return [f"  {name:<9}{text}"] if text else []


def _card(card: Card, colors: Iterable[str], *notes: str) -> str:
    facts = ["+".join(card.bands), f"vol {card.volume}" if card.volume else "", "/".join(colors), *notes]
    details = " ".join(fact for fact in facts if fact)
    return f"{card.title} ({details})" if details else card.title


def _played(played: Played) -> str:
    chosen = f"filters {played.chosen}" if played.chosen else ""
    return _card(played.card, played.colors, chosen, f"{played.clock}s" if played.clock else "")


def prompt(board: Board) -> list[str]:
    """Who is to do what, and then what bears on it."""
    notes = ["borrowing"] * board.borrowing + ["a cue is waiting"] * bool(board.cue)
    swap = [f"for {board.swapping.title}"] if board.swapping else []
    return [f"player_{board.to_move} to {PROMPTS[board.phase]}", *notes, *swap]
