"""Why an action is refused."""

from spin_env.games.til_dawn.display.board import Board
from spin_env.games.til_dawn.display.text import pending_choice
from spin_env.games.til_dawn.engine import actions as at
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import NO_CARD, SUITS
from spin_env.games.til_dawn.engine.prelude import bet_range

_POWERS = {"cut": the.BLADE, "switch": the.MIRROR, "save": the.MIRROR, "redraw": the.JEWEL}


def why_illegal(s: Board, action: int) -> str:
    word = at.ACTION_NAMES[action].split()[0]
    if word in _POWERS and _POWERS[word] != s.to_move:
        return f"only {the.DJ_NAMES[_POWERS[word]]} may {word}"
    if at.BET <= action < at.TAKE_TRUMP and s.phase in (the.BETTING, the.MATCHING):
        return _bet(s, action - at.BET)
    return _in_challenge(s, action) or f"now {pending_choice(s)}"


def _bet(s: Board, chips: int) -> str:
    least, most = bet_range(s)
    bettor = the.DJ_NAMES[s.to_move] if s.phase == the.BETTING else "the World"
    if chips > most:
        return f"{bettor} holds only {most}" if most else f"{bettor} has no chips, and must bet 0"
    if s.phase == the.MATCHING and s.flip.dj_bet > 0:
        return f"the World must match the DJ's bet as far as its chips allow: at least {least}"
    return "a player who has chips bets at least 1"


def _in_challenge(s: Board, action: int) -> str | None:
    """The reason for an action that suits the phase."""
    booth = s.booths[s.to_move]
    early = s.phase in (the.SPINNING, the.PREPARING)
    if at.SPIN <= action < at.MOVE and s.phase == the.PREPARING:
        return "a challenge brings only one new record" if booth.library_size else "the library is empty"
    if at.MOVE <= action < at.BUY and s.phase == the.PREPARING:
        slot = 4 * ((action - at.MOVE) // 3)
        return f"slot {slot + 1} is empty" if booth.slots[slot] == NO_CARD else "the last record must stay"
    if at.BUY <= action < at.READY and s.phase == the.PREPARING:
        return "a card costs a chip, and none is left"
    if at.TRUMP <= action < at.CUT and s.phase == the.TRUMPING:
        return f"slot {action - at.TRUMP + 2} holds no card of {SUITS[s.to_move]}"
    if at.CUT <= action < at.SWITCH and early:
        if booth.just_cut:
            return "Blade may not cut twice in a row"
        return f"a cut moves fewer cards than the library holds, which is {booth.library_size}"
    if at.SWITCH <= action < at.DONE and (early or s.phase == the.ANSWERING):
        if booth.switched[action - at.SWITCH]:
            return "that side has already been switched in this challenge"
        return f"slots {('1 and 2', '4 and 5')[action - at.SWITCH]} must both be filled"
    if action == at.SAVE:
        return "no card in slot 2 or 4 is about to be lost"
    if action == at.REDRAW and early:
        return "Jewel has already redrawn in this event" if booth.redrawn else "the library is empty"
    return None
