"""A move and what came of it, told as part of the night's story."""

from spin_env.core.game import RUNNING
from spin_env.files.phrases import counted
from spin_env.games.til_dawn.display import story
from spin_env.games.til_dawn.display.board import SECRET, Board
from spin_env.games.til_dawn.display.moments import ends_stage
from spin_env.games.til_dawn.display.text import card_text, cards_text
from spin_env.games.til_dawn.engine import actions as at
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import NO_CARD, STRENGTH, VIRTUES
from spin_env.games.til_dawn.engine.event import CHIPS_PER_HOPE, pending_lane
from spin_env.games.til_dawn.engine.prelude import MEETING_CHIPS
from spin_env.games.til_dawn.engine.schedule import PAY


def tell(before: Board, action: int, after: Board, threshold: int, seat: int) -> str:
    """Each part, meeting and event is introduced by the move that leads into it, and the first by its own."""
    told = [_introduction(before)] if before.scene == before.phase == before.rounds == 0 else []
    if before.phase < the.SPINNING:
        told += _prelude_move(before, action, after) + _flip(before, after)
    else:
        told += [_event_move(before, action, after, seat), *_challenge(before, action, after)]
    if after.ending != RUNNING:
        told += [*_cashing(before), story.dawn(after, threshold)]
    elif ends_stage(before, after):
        told += [*_cashing(before), _introduction(after)]
    return " ".join(told)


def _introduction(s: Board) -> str:
    begins_scene = s.turn == 0 and s.phase != the.MEETING
    return f"{story.title(s)}. {story.opening(s)}" if begins_scene else story.opening(s)


def _prelude_move(s: Board, action: int, after: Board) -> list[str]:
    who, dj = the.DJ_NAMES[s.to_move], the.DJ_NAMES[s.order[s.turn]]
    if action < at.ACT:
        theme = "a virtue" if after.flip.theme == SECRET else VIRTUES[after.flip.theme]
        return [f"{who}, as the World, secretly picks {theme} as the theme."]
    if action < at.BET:
        return [f"{who} acts with {VIRTUES[action - at.ACT]}, and {story.deed(s, action - at.ACT)}."]
    if action < at.TAKE_TRUMP:
        return [
            f"{who if s.phase == the.BETTING else 'The World'} bets {counted(action - at.BET, 'chip', 'no')}."
        ]
    if action == at.AGAIN:
        return [f"The World is not satisfied. {story.turn_for_the_worse(s)}"]
    if action < at.DIVIDE:
        return [
            {
                at.TAKE_TRUMP: f"{who} makes the card a trump.",
                at.TAKE_CHIP: f"{who} takes one more chip.",
                at.FAVOR_DJ: f"{who}, as the Narrator, favors {dj}.",
                at.FAVOR_WORLD: f"{who}, as the Narrator, favors the World.",
                at.SATISFIED: "The World is satisfied.",
            }[action]
        ]
    shares = (action - at.DIVIDE, MEETING_CHIPS - action + at.DIVIDE)
    first, second = (
        f"{counted(shares[turn], 'chip', 'no')} to {the.DJ_NAMES[s.order[turn]]}" for turn in range(2)
    )
    lead = int(shares[1] > shares[0])
    saved_by = f"It is {the.DJ_NAMES[s.order[lead]]}'s {VIRTUES[s.meeting[lead]]} that saves the party."
    return [f"{who}, as the Narrator, gives {first} and {second}.", saved_by]


def _flip(s: Board, after: Board) -> list[str]:
    if not the.MATCHING <= s.phase <= the.FAVORING:
        return []
    flip, dj, told = after.flip, the.DJ_NAMES[s.order[s.turn]], []
    if s.phase == the.MATCHING:
        wild = ", so the card is wild" if flip.act == flip.theme else ""
        told.append(f"{dj} flips {card_text(s, flip.dj_card)}. The theme was {VIRTUES[flip.theme]}{wild}.")
    if flip.world_card == NO_CARD:
        return told
    if s.phase != the.FAVORING:
        told.append(f"The World flips {card_text(s, flip.world_card)}.")
    if after.phase == the.FAVORING:
        return [*told, "It is a tie."]
    winner, pot = dj if flip.dj_won else "The World", counted(flip.dj_bet + flip.world_bet, "chip", "no")
    return [*told, f"{winner} wins, and takes {pot}.", story.aftermath(s, flip.dj_won)]


def _event_move(s: Board, action: int, after: Board, seat: int) -> str:
    who, old, new = the.DJ_NAMES[s.to_move], s.booths[s.to_move], after.booths[s.to_move]

    def held(slot: int) -> str:
        return card_text(s, old.slots[slot])

    def into(slot: int) -> str:
        return f"slot {slot + 1}" + (f", in place of {held(slot)}" if old.slots[slot] != NO_CARD else "")

    if action < at.MOVE:
        slot = 4 * (action - at.SPIN)
        return f"{who} spins {card_text(s, new.slots[slot])} as a new record, and puts {held(slot)} away."
    if action < at.BUY:
        side, lane = divmod(action - at.MOVE, 3)
        record = f" {card_text(s, new.slots[4 * side])} is the new record." if old.library_size else ""
        return f"{who} moves the record {held(4 * side)} into {into(lane + 1)}.{record}"
    if action < at.READY:
        slot = action - at.BUY + 1
        return f"{who} pays a chip, and draws {card_text(s, new.slots[slot])} for {into(slot)}."
    if action == at.READY:
        return f"{who} is ready. The inertia is {cards_text(s, after.challenge.inertia)}."
    if action < at.CUT:
        return f"{who} makes {held(action - at.TRUMP + 1)} the trump."
    if action < at.SWITCH:
        return f"{who} cuts {counted(action - at.CUT + 1, 'card')} to the bottom of the library."
    if action < at.DONE:
        side = action - at.SWITCH
        return f"{who} switches the record {held(4 * side)} with {held(1 + 2 * side)} in the mixer."
    if action == at.REDRAW:
        size = old.library_size
        drawn = cards_text(s, new.library[:size]) if seat == s.to_move else counted(size, "new card")
        return f"{who} puts the library away ({cards_text(s, old.library[:size])}), and draws {drawn}."
    if s.phase == the.ANSWERING:
        return f"{who} is done switching."
    slot = pending_lane(s.challenge) + 1
    if action == at.SAVE:
        return f"{who} saves {held(slot)}, by switching it with the record {held(2 * slot - 2)}."
    return f"{who} lets {held(slot)} go."


def _challenge(s: Board, action: int, after: Board) -> list[str]:
    """The lanes that this move compared, and the sum of the challenge if it is over."""
    if action != at.READY and s.phase < the.ANSWERING:
        return []
    challenge, told = after.challenge, []
    for lane in range(pending_lane(s.challenge) if s.phase == the.SAVING else 0, pending_lane(challenge)):
        card, inertia = card_text(s, challenge.played[lane]), card_text(s, challenge.inertia[lane])
        outcome = challenge.outcomes[lane]
        if outcome == the.EMPTY:
            told.append(f"Slot {lane + 2} is empty.")
        elif outcome == the.KEPT:
            told.append(f"{card} {'trumps' if lane == challenge.trump else 'beats'} {inertia}.")
        elif outcome == the.SAVED:
            told.append(f"{card} escapes {inertia}, but earns nothing.")
        elif STRENGTH[s.scene, challenge.played[lane]] == STRENGTH[s.scene, challenge.inertia[lane]]:
            told.append(f"{card} only ties with {inertia}, and is lost.")
        else:
            told.append(f"{card} is lost to {inertia}.")
    if pending_lane(challenge) < 3:
        return told
    kept = sum(int(outcome == the.KEPT) for outcome in challenge.outcomes)
    return [
        *told,
        story.floor(s, kept),
        f"{the.DJ_NAMES[s.to_move]} earns {kept * PAY[s.scene] or 'no'} hope.",
    ]


def _cashing(s: Board) -> list[str]:
    """What the chips bring, as a scene ends."""
    return [
        f"{name} spends {chips - chips % CHIPS_PER_HOPE} chips for {chips // CHIPS_PER_HOPE} hope."
        for name, chips in zip(the.DJ_NAMES, s.chips, strict=True)
        if s.phase >= the.SPINNING and chips >= CHIPS_PER_HOPE
    ]
