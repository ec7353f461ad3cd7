"""The table in text."""

import textwrap
from collections.abc import Iterable

from spin_env.core.game import RUNNING
from spin_env.games.til_dawn.display import story
from spin_env.games.til_dawn.display.board import THEMES, Board
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import (
    NO_CARD,
    RANKS,
    SCENE_NAMES,
    STRENGTH,
    SUIT,
    SUITS,
    VIRTUES,
    WILD,
    cards_in,
)
from spin_env.games.til_dawn.engine.event import pending_lane
from spin_env.games.til_dawn.engine.schedule import FLIPS, PAY, ROUNDS, left_of, right_of
from spin_env.games.til_dawn.engine.state import Booth, State

Row = tuple[str, list[str], str]  # a label, a cell for each slot, and a note

SUIT_SIGNS = "♠♦♥♣"
_WIDTH = 80
_CHOICES = (  # by phase
    "{who}, as the World, picks a secret theme",
    "{who} says how they act",
    "{who} bets",
    "{who}, as the World, answers the bet",
    "{who} takes a trump or a chip",
    "{who}, as the Narrator, settles the tie",
    "{who}, as the World, asks again or is satisfied",
    "{who} says how they act at the meeting",
    "{who}, as the Narrator, divides 3 chips: N to {first}, and the rest to {second}",
    "{who} spins a new record",
    "{who} prepares the mixer, until ready",
    "{who} may switch, until done",
    "{who} makes a mixer card the trump",
    "{who} may save slot {slot}",
)


def pending_choice(s: Board) -> str:
    first, second = (the.DJ_NAMES[seat] for seat in s.order[:2])
    slot = pending_lane(s.challenge) + 2
    return _CHOICES[s.phase].format(who=the.DJ_NAMES[s.to_move], first=first, second=second, slot=slot)


def status(s: Board, threshold: int) -> str:
    """Who is to do what, or how the game ended."""
    if s.ending == RUNNING:
        return f"{pending_choice(s)}."
    if s.ending == the.FORFEIT:
        return f"{the.DJ_NAMES[s.to_move]} forfeits."
    return story.dawn(s, threshold)


def progress(s: Board) -> str:
    if s.phase >= the.SPINNING:
        return f"round {min(s.rounds + 1, ROUNDS)} of {ROUNDS}, {PAY[s.scene]} hope for each card kept"
    if s.phase >= the.MEETING:
        return "the meeting"
    flips = s.rounds + (s.phase < the.CONTINUING)
    return f"{the.DJ_NAMES[s.order[s.turn]]}'s part, flip {flips} of up to {FLIPS}"


def roles(s: Board, seat: int, viewer: int) -> list[str]:
    """A seat's role in a prelude, and "you" for the viewer's own."""
    dj = int(s.order[s.turn])
    if s.phase >= the.MEETING:
        role = "DJ" if seat in s.order else "Narrator"
    else:
        role = {dj: "DJ", left_of(dj): "World", right_of(dj): "Narrator"}[seat]
    return [role] * int(s.phase < the.SPINNING) + ["you"] * int(seat == viewer)


def spent_powers(booth: Booth) -> list[str]:
    switches = [f"switch {1 + 4 * side}" for side in range(2) if booth.switched[side]]
    return switches + ["cut"] * int(booth.just_cut) + ["redraw"] * int(booth.redrawn)


def shows_flip(s: Board) -> bool:
    """Whether `s.flip` belongs to the part in progress."""
    return bool(
        s.phase < the.MEETING and s.flip.theme != the.NONE and (s.phase > the.THEMING or s.rounds > 0)
    )


def is_settled(s: Board) -> bool:
    """Whether a part is between flips."""
    return s.phase in (the.THEMING, the.CONTINUING)


def shows_challenge(s: Board) -> bool:
    """Whether `s.challenge` belongs to the event in progress."""
    begun = s.phase >= the.ANSWERING or (s.phase >= the.SPINNING and (s.rounds > 0 or s.turn > 0))
    return bool(begun and s.challenge.dj != the.NONE)


def card_text(s: State, card: int) -> str:
    """Such as `10♥`; with a star if it is of the scene's rank."""
    if card == NO_CARD:
        return "--"
    return RANKS[card % len(RANKS)] + SUIT_SIGNS[SUIT[card]] + "*" * int(STRENGTH[s.scene, card] == WILD)


def cards_text(s: State, cards: Iterable[int]) -> str:
    return " ".join(card_text(s, card) for card in cards)


def table_text(s: Board, threshold: int, seat: int, with_story: bool = True) -> str:
    lines = [f"{story.title(s)}: {progress(s)}. {SCENE_NAMES[s.scene]} is wild (*)."]
    lines += [*textwrap.wrap(story.opening(s) if with_story else "", _WIDTH), ""]
    for dj, name in enumerate(the.DJ_NAMES):
        notes = roles(s, dj, seat)
        virtue = f"{VIRTUES[dj]}, {SUITS[dj]}"
        row = f"{name:<6} player_{dj}  {virtue:<19}  hope {s.hope[dj]:>2}  chips {s.chips[dj]:>2}"
        lines.append(f"{row}  {', '.join(notes)}".rstrip())
    lines += [f"Hope so far: {sum(map(int, s.hope))}. The palace needs {threshold}.", ""]
    if s.phase >= the.SPINNING:
        lines += [_row(*row) for row in event_rows(s, seat)]
        lines += [*(line for note in event_notes(s) for line in textwrap.wrap(note, _WIDTH)), ""]
    else:
        lines += prelude_lines(s)
    return "\n".join([*lines, *textwrap.wrap(status(s, threshold), _WIDTH)])


def prelude_lines(s: Board) -> list[str]:
    if s.phase >= the.MEETING:
        acts = zip(s.order, s.meeting, strict=False)
        return [f"{the.DJ_NAMES[dj]} acts with {VIRTUES[act]}." for dj, act in acts if act != the.NONE]
    flip, lines = s.flip, [f"The World's chips: {s.world_chips}"]
    if not shows_flip(s):
        return lines
    settled = is_settled(s)
    world = [f"theme {THEMES[flip.theme]}"]
    dj = [f"acts with {VIRTUES[flip.act]}"] if flip.act != the.NONE else []
    if settled or s.phase >= the.MATCHING:
        dj.append(f"bets {flip.dj_bet}")
    if settled or s.phase >= the.BONUS:
        power = " (trump)" if flip.trumped else " (wild: the act matches)" if flip.act == flip.theme else ""
        dj.append(f"flips {card_text(s, flip.dj_card)}{power}")
        world.append(f"bets {flip.world_bet}")
    if flip.world_card != NO_CARD:
        world.append(f"flips {card_text(s, flip.world_card)}")
    if settled:
        (dj if flip.dj_won else world).append("wins")
    lines += ["The last flip:" if settled else "This flip:", f"  World   {', '.join(world)}"]
    return lines + [f"  {the.DJ_NAMES[s.order[s.turn]]:<7} {', '.join(dj)}"] * bool(dj)


def _row(label: str, cells: Iterable[str], note: str) -> str:
    return f"{label:<10}{''.join(f'{cell:<7}' for cell in cells)}{note}".rstrip()


def event_rows(s: Board, seat: int) -> list[Row]:
    rows = [("", ["record", "mixer", "mixer", "mixer", "record"], ""), ("slot", list("12345"), "library")]
    for dj in (dj for dj in s.order if dj != the.NONE):
        booth, size = s.booths[dj], s.booths[dj].library_size
        library = f"{cards_text(s, booth.library[:size])} (top first)" if dj == seat else f"{size} hidden"
        rows.append(
            (the.DJ_NAMES[dj], [card_text(s, card) for card in booth.slots], library if size else "empty")
        )
        if shows_challenge(s) and s.challenge.dj == dj:
            rows += _challenge(s)
    return rows


def event_notes(s: Board) -> list[str]:
    spent = ", ".join(
        power for dj in (the.MIRROR, the.BLADE, the.JEWEL) for power in spent_powers(s.booths[dj])
    )
    notes = {"Powers spent": spent, "Put away": cards_text(s, cards_in(s.put_away))}
    return [f"{label}: {listing}" for label, listing in notes.items() if listing]


def _challenge(s: Board) -> list[Row]:
    marks = [
        "trump" if lane == s.challenge.trump else "" if outcome == the.PENDING else the.OUTCOMES[outcome]
        for lane, outcome in enumerate(s.challenge.outcomes)
    ]
    label = "  inertia" if s.phase >= the.ANSWERING else "  last met"
    inertia = (label, ["", *(card_text(s, card) for card in s.challenge.inertia)], "")
    if not any(marks):
        return [inertia]
    # The outcome is that of the DJ's card, which may have left its slot since.
    slots = s.booths[s.challenge.dj].slots
    played = [
        slots[lane + 1] if outcome == the.PENDING else s.challenge.played[lane]
        for lane, outcome in enumerate(s.challenge.outcomes)
    ]
    return [inertia, ("  with", ["", *(card_text(s, card) for card in played)], ""), ("", ["", *marks], "")]
