"""What holds in every state of a real game. Play keeps it true, and the kernels rely on it."""

from spin_env.core.errors import need
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.booth import can_switch
from spin_env.games.til_dawn.engine.cards import NO_CARD, SCENE_NAMES, STRENGTH, SUIT
from spin_env.games.til_dawn.engine.event import beats, holds_suit, pending_lane
from spin_env.games.til_dawn.engine.knowledge import ruled_out
from spin_env.games.til_dawn.engine.prelude import PART_CHIPS, dj_strength
from spin_env.games.til_dawn.engine.schedule import DJ_COUNT, FLIPS, KING, PAY, ROUNDS
from spin_env.games.til_dawn.engine.state import State


def cards_in_play(s: State) -> list[int]:
    """The cards of an event that are in a slot, in a library or dealt as inertia."""
    cards = [card for booth in s.booths for card in (*booth.slots, *booth.library)]
    cards += [*s.challenge.inertia] if s.phase >= the.ANSWERING else []
    return [int(card) for card in cards if card != NO_CARD]


def check(s: State) -> None:
    """Raise a `SpinError` that names the first thing that could not be."""
    _check_progress(s)
    _check_chips(s)
    _check_flip(s)
    _check_booths(s)
    _check_challenge(s)


def _check_progress(s: State) -> None:
    phase, is_event = f"phase {the.PHASES[s.phase]!r}", PAY[s.scene] > 0
    fits = is_event == (s.phase >= the.SPINNING) and (
        s.phase not in (the.MEETING, the.DIVIDING) or DJ_COUNT[s.scene] == 2
    )
    need(fits, f"scene {SCENE_NAMES[s.scene]} has no {phase}")
    if s.ending in (the.PALACE, the.DARK_MESSAGE):
        at_dawn = s.scene == KING and s.rounds == ROUNDS and s.turn == 0 and s.phase < the.ANSWERING
        need(at_dawn, f"dawn comes only after the {ROUNDS} rounds of scene K")
    else:
        least, most = (
            int(s.phase == the.CONTINUING),
            ROUNDS - 1 if is_event else (FLIPS - 1) * (s.phase < the.MEETING),
        )
        need(least <= s.rounds <= most, f"in {phase}, rounds must be from {least} to {most}")
    need(s.phase != the.DIVIDING or s.turn == 1, f"in {phase}, dj must be the second DJ, who acted last")
    acts = 2 if s.phase == the.DIVIDING else s.turn if s.phase == the.MEETING else 0
    need(sum(act != the.NONE for act in s.meeting) == acts, f"here meeting must list {acts} acts")


def _check_chips(s: State) -> None:
    in_part = s.phase < the.MEETING
    for seat, name in enumerate(the.DJ_NAMES):
        has_played = seat in (s.order[: s.turn + 1] if in_part else s.order)
        most = has_played * (12 if s.phase >= the.SPINNING else 2 * PART_CHIPS + FLIPS)
        need(s.chips[seat] <= most, f"{name} can hold at most {most} chips here")
    if in_part:
        staked = s.flip.dj_bet + s.flip.world_bet if the.THEMING < s.phase < the.CONTINUING else 0
        most = 2 * PART_CHIPS + s.rounds + (s.phase == the.FAVORING)
        total = s.chips[s.order[s.turn]] + s.world_chips + staked
        need(total <= most, f"the DJ, the World and their bets have {total} chips, but only {most} exist yet")
    else:
        need(s.world_chips == 0, "the World has chips only during a DJ's part")


def _check_flip(s: State) -> None:
    flip, dj = s.flip, s.order[s.turn]
    # Each field, whether it is set, and the first phase that has it.
    needed = (
        ("theme", flip.theme != the.NONE, the.THEMING + 1),
        ("act", flip.act != the.NONE, the.BETTING),
        ("dj_card", flip.dj_card != NO_CARD, the.BONUS),
        ("world_card", flip.world_card != NO_CARD, the.FAVORING),
    )
    optional = (
        ("dj_bet", flip.dj_bet > 0, the.MATCHING),
        ("world_bet", flip.world_bet > 0, the.BONUS),
        ("trumped", flip.trumped, the.CONTINUING),
        ("dj_won", flip.dj_won, the.CONTINUING),
    )
    last = (
        the.THEMING if flip.theme == the.NONE else the.CONTINUING
    )  # between flips, there is none or a complete one
    reached = s.phase if the.THEMING < s.phase <= the.CONTINUING else last
    for name, is_set, first in needed:
        need(is_set or reached < first, f"flip.{name} is missing")
    for name, is_set, first in needed + optional:
        need(not is_set or reached >= first, f"flip.{name} cannot be set yet")
    need(flip.dj_card == NO_CARD or flip.dj_card != flip.world_card, "both sides flipped the same card")
    if s.phase == the.BONUS:
        need(flip.act == dj == SUIT[flip.dj_card], "phase 'bonus' needs the DJ's own virtue and suit")
    if s.phase == the.FAVORING:
        need(dj_strength(flip, s.scene) == STRENGTH[s.scene, flip.world_card], "phase 'favor' needs a tie")


def _check_booths(s: State) -> None:
    spent = int(s.put_away).bit_count()
    for seat, (name, booth) in enumerate(zip(the.DJ_NAMES, s.booths, strict=True)):
        records = sum(booth.slots[slot] != NO_CARD for slot in (0, 4))
        spent += records + int(booth.library_size)
        powers = {the.BLADE: booth.just_cut, the.MIRROR: any(booth.switched), the.JEWEL: booth.redrawn}
        need(not any(powers[dj] for dj in powers if dj != seat), f"{name} has used another DJ's power")
        if s.phase < the.SPINNING or seat not in s.order:
            idle = not powers[seat] and all(card == NO_CARD for card in (*booth.slots, *booth.library))
            need(idle, f"{name} has no cards or powers in scene {SCENE_NAMES[s.scene]}")
            continue
        need(records > 0, f"{name} needs a record, in slot 1 or 5")
        need(records == 2 or booth.library_size == 0, f"{name} has a library, so needs both records")
        barred = int(ruled_out(s, seat))
        held = (barred >> int(card) & 1 for card in booth.library)
        need(not any(held), f"{name}'s library holds a card that was returned to the deck")
    # This keeps the deck from running out.
    most = (
        (2 + the.LIBRARY) * DJ_COUNT[s.scene] + the.LIBRARY * s.booths[the.JEWEL].redrawn
        if s.phase >= the.SPINNING
        else 0
    )
    need(spent <= most, f"records, libraries and put_away have {spent} cards, but {most} were drawn for them")
    need(s.phase >= the.SPINNING or not s.returned, "cards are returned only in an event")
    need(
        s.booths[the.JEWEL].redrawn or not s.returned_earlier, "returned_earlier needs Jewel to have redrawn"
    )
    has_library = s.booths[s.order[s.turn]].library_size > 0
    need(s.phase != the.SPINNING or has_library, "phase 'spin' needs a library")


def _check_challenge(s: State) -> None:
    challenge, dj, lane = s.challenge, s.order[s.turn], pending_lane(s.challenge)
    booth, phase = s.booths[dj], f"phase {the.PHASES[s.phase]!r}"
    if s.phase < the.ANSWERING:
        need(challenge.dj == the.NONE or lane == 3, f"in {phase}, a challenge must have all 3 slots compared")
        return
    need(challenge.dj == dj, f"{phase} needs a challenge for {the.DJ_NAMES[dj]}")
    if s.phase != the.SAVING:
        need(lane == 0 and challenge.trump == the.NONE, f"in {phase}, nothing is trumped or compared yet")
    if s.phase == the.ANSWERING:
        need(dj == the.MIRROR and (can_switch(booth, 0) or can_switch(booth, 1)), f"{phase} needs a switch")
    elif s.phase == the.TRUMPING:
        need(holds_suit(booth, dj), f"{phase} needs a card of the DJ's suit in the mixer")
    else:
        savable = (
            dj == the.MIRROR and lane in (0, 2) and can_switch(booth, lane // 2) and challenge.trump != lane
        )
        losing = savable and not beats(s, booth.slots[lane + 1], lane)
        need(losing, f"{phase} needs Mirror about to lose slot 2 or 4, with that switch unused")
