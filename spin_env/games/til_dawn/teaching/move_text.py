"""A move's name in words, what its kind is for, and the question that it answers."""

from spin_env.files.phrases import counted
from spin_env.games.til_dawn.display.board import Board
from spin_env.games.til_dawn.display.text import SUIT_SIGNS, card_text
from spin_env.games.til_dawn.engine import actions as at
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import VIRTUES
from spin_env.games.til_dawn.engine.event import pending_lane
from spin_env.games.til_dawn.engine.prelude import MEETING_CHIPS

PURPOSES = {  # by an action's first word, where the question does not say it all
    "spin": "Puts a record away, and the library's top card takes its place.",
    "move": "Sacrifices a record to the mixer. The library's top card, if any, becomes that record.",
    "buy": "Pays 1 chip for the deck's top card, unseen, in a mixer slot.",
    "cut": "Blade's power: sends the library's top cards to its bottom. Never twice in a row.",
    "switch": "Mirror's power: exchanges a record and the mixer card beside it, once a side in a challenge.",
    "redraw": "Jewel's power: puts the library away and draws as many new cards, once in an event.",
}

_QUESTIONS = {
    the.THEMING: (
        "You are the World. What does the trouble call for?",
        "Your theme is secret. If {dj} acts with the same virtue, their card is wild.",
    ),
    the.ACTING: (
        "How do you act?",
        "The World has picked a secret theme. Meet it, and your card is wild.",
    ),
    the.BETTING: (
        "How much do you bet?",
        "The World must match you if it can. The higher card takes both bets.",
    ),
    the.MATCHING: (
        "You are the World. Answer the bet",
        "These chips are not your own: {dj} can win them, and the rest are discarded.",
    ),
    the.BONUS: ("Your own virtue, and your own suit", "Take a sure win, or one more chip."),
    the.FAVORING: (
        "You are the Narrator. Settle the tie",
        "Chips help {dj} to earn hope, for the palace and against you.",
    ),
    the.CONTINUING: (
        "You are the World. Is the trouble over?",
        "Each flip lets {dj} win chips, or lose them.",
    ),
    the.MEETING: ("How do you act at the meeting?", "This is for the story, and binds nobody."),
    the.DIVIDING: (
        f"You are the Narrator. Divide {MEETING_CHIPS} chips",
        "The story follows whoever gets more. Chips help a DJ to earn hope.",
    ),
    the.SPINNING: ("Spin a new record", ""),
    the.PREPARING: ("Prepare the mixer", "Each percentage is a card's chance to beat its inertia."),
    the.ANSWERING: ("The inertia is dealt. Switch a card in?", ""),
    the.TRUMPING: ("Choose your trump", "One card of your suit wins its slot, whatever it faces."),
    the.SAVING: ("A card is about to be lost", "Saving it earns no hope, but leaves the slot filled."),
}


def prompt(s: Board) -> tuple[str, str]:
    """What the mover is asked, and a note on it."""
    question, note = _QUESTIONS[s.phase]
    return question, note.format(dj=the.DJ_NAMES[s.order[s.turn]])


def purpose(action: int) -> str:
    return PURPOSES.get(at.ACTION_NAMES[action].split()[0], "")


def label(s: Board, action: int) -> str:
    return _in_prelude(s, action) if s.phase < the.SPINNING else _in_event(s, action)


def virtue_text(virtue: int) -> str:
    return f"{VIRTUES[virtue]} {SUIT_SIGNS[virtue]}"


def _in_prelude(s: Board, action: int) -> str:
    if action < at.ACT:
        return f"Call for {virtue_text(action - at.THEME)}"
    if action < at.BET:
        return f"Act with {virtue_text(action - at.ACT)}"
    if action < at.TAKE_TRUMP:
        return f"Bet {counted(action - at.BET, 'chip', 'no')}"
    if action >= at.DIVIDE:
        first, second = (the.DJ_NAMES[seat] for seat in s.order[:2])
        return f"Give {action - at.DIVIDE} to {first}, and {MEETING_CHIPS - action + at.DIVIDE} to {second}"
    return {
        at.TAKE_TRUMP: f"Make {card_text(s, s.flip.dj_card)} a trump",
        at.TAKE_CHIP: "Take one more chip",
        at.FAVOR_DJ: f"Favor {the.DJ_NAMES[s.order[s.turn]]}",
        at.FAVOR_WORLD: "Favor the World",
        at.AGAIN: "Ask for another flip",
        at.SATISFIED: "Be satisfied",
    }[action]


def _in_event(s: Board, action: int) -> str:
    booth = s.booths[s.to_move]
    held = [card_text(s, card) for card in booth.slots]
    if action < at.MOVE:
        return f"Spin {card_text(s, booth.library[0])} in place of {held[4 * (action - at.SPIN)]}"
    if action < at.BUY:
        side, lane = divmod(action - at.MOVE, 3)
        return f"Move {held[4 * side]} to slot {lane + 2}"
    if action < at.READY:
        return f"Buy for slot {action - at.BUY + 2}"
    if action == at.READY:
        return "Ready: face the inertia"
    if action < at.CUT:
        return f"Make {held[action - at.TRUMP + 1]} the trump"
    if action < at.SWITCH:
        return f"Cut {counted(action - at.CUT + 1, 'card')}"
    if action < at.DONE:
        side = action - at.SWITCH
        return f"Switch {held[4 * side]} in for {held[1 + 2 * side]}"
    if action == at.REDRAW:
        return "Draw a new library"
    if s.phase == the.ANSWERING:
        return "Leave the mixer as it is"
    lane = pending_lane(s.challenge)
    if action == at.SAVE:
        return f"Save {held[lane + 1]}, by switching {held[2 * lane]} in"
    return f"Let {held[lane + 1]} go"
