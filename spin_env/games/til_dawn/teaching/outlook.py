"""What a legal move would do, as far as its mover can know."""

from dataclasses import dataclass, field

from spin_env.files.phrases import counted
from spin_env.games.til_dawn.display.text import SUIT_SIGNS, card_text, cards_text
from spin_env.games.til_dawn.engine import actions as at
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import NO_CARD, STRENGTH, SUIT, VIRTUES
from spin_env.games.til_dawn.engine.event import CHIPS_PER_HOPE, beats, holds_suit, pending_lane
from spin_env.games.til_dawn.engine.schedule import FLIPS, PAY, ROUNDS
from spin_env.games.til_dawn.engine.state import State
from spin_env.games.til_dawn.teaching.odds import chance_to_win, chance_to_win_flip


@dataclass
class Outlook:
    changes: list[str] = field(default_factory=list)  # a few words each
    alerts: list[str] = field(default_factory=list)  # sentences


def outlook(s: State, action: int, after: State) -> Outlook:
    """`s` has its hidden cards redrawn, and `after` follows from it. What chance put there is never read."""
    if s.phase < the.SPINNING:
        return _in_prelude(s, action, after)
    if s.phase >= the.ANSWERING:
        return _against_inertia(s, after)
    if action == at.READY:
        return _ready(s)
    if at.BUY <= action < at.READY:
        return _buying(s, action - at.BUY + 1)
    if action == at.REDRAW:
        booth = s.booths[s.to_move]
        return Outlook([f"puts {cards_text(s, booth.library[: booth.library_size])} away"])
    return _arranging(s, action, after)


def _in_prelude(s: State, action: int, after: State) -> Outlook:
    seat, flip = int(s.order[s.turn]), s.flip
    dj, chips, pot = the.DJ_NAMES[seat], int(s.chips[seat]), int(flip.dj_bet + flip.world_bet)
    if s.phase == the.THEMING:
        return Outlook([f"{dj}'s own virtue"] if action - at.THEME == seat else [])
    if s.phase == the.ACTING and action - at.ACT == seat:
        return Outlook(["your own virtue", f"flip a {SUIT_SIGNS[seat]} to earn a trump or a chip"])
    if s.phase == the.BETTING:
        bet = action - at.BET
        matched = min(max(bet, 1), int(s.world_chips))
        return Outlook([f"win: {counted(chips + matched, 'chip')} or more", f"lose: {chips - bet} left"])
    if s.phase == the.MATCHING:
        wild = [f"{dj} met your theme, {VIRTUES[flip.theme]}, so their card will be wild."]
        won = chips + flip.dj_bet + action - at.BET
        changes = [f"{dj} wins: {counted(won, 'chip')}", f"{dj} loses: {chips} left"]
        return Outlook(changes, wild * int(flip.act == flip.theme))
    if action == at.TAKE_TRUMP:
        return Outlook(["wins the flip", _change("chips", chips, chips + pot)])
    if action == at.TAKE_CHIP:
        odds = f"{card_text(s, flip.dj_card)} wins {chance_to_win_flip(s):.0%} of flips, for {pot} more"
        return Outlook([_change("chips", chips, chips + 1), odds])
    if s.phase == the.FAVORING:
        return Outlook([f"{dj if action == at.FAVOR_DJ else 'the World'} takes {counted(pot, 'chip')}"])
    if action == at.AGAIN:
        return Outlook([f"flip {s.rounds + 1} of up to {FLIPS}"])
    if action == at.SATISFIED:
        return Outlook(["ends the part", f"{dj} keeps {counted(chips, 'chip', 'no')}"])
    if s.phase == the.DIVIDING:
        djs = [int(dj) for dj in s.order[:2] if after.chips[dj] != s.chips[dj]]
        return Outlook([_change(f"{the.DJ_NAMES[dj]}'s chips", s.chips[dj], after.chips[dj]) for dj in djs])
    return Outlook()


def _ready(s: State) -> Outlook:
    dj, booth = int(s.to_move), s.booths[s.to_move]
    slots = [
        f"slot {slot + 1} is empty" if card == NO_CARD else f"{card_text(s, card)} {_odds(s, card)}"
        for slot, card in enumerate(booth.slots[1:4], 1)
    ]
    trump = f"One {SUIT_SIGNS[dj]} in the mixer will be a trump, and is sure to win."
    return Outlook(slots, [trump] * holds_suit(booth, dj))


def _buying(s: State, slot: int) -> Outlook:
    chips, old = int(s.chips[s.to_move]), s.booths[s.to_move].slots[slot]
    gone = "fills it" if old == NO_CARD else f"drops {card_text(s, old)}"
    last_round = s.rounds == ROUNDS - 1
    costs_hope = last_round and chips % CHIPS_PER_HOPE == 0
    return Outlook([gone, _change("chips", chips, chips - 1), *["1 hope less from chips"] * int(costs_hope)])


def _arranging(s: State, action: int, after: State) -> Outlook:
    """A spin, a move, a cut or a switch, none of which draws a card."""
    dj = int(s.to_move)
    old, new = s.booths[dj], after.booths[dj]
    changes = []
    for slot in range(1, 4):
        was, now = old.slots[slot], new.slots[slot]
        if was != now:
            changes.append(f"wins {_odds(s, was)} → {_odds(after, now)}")
            if SUIT[now] == dj and not holds_suit(old, dj):
                changes.append("gains a trump")
    if holds_suit(old, dj) and not holds_suit(new, dj):
        changes.append("loses the trump")
    if at.MOVE <= action < at.BUY:
        record = new.slots[4 * ((action - at.MOVE) // 3)]
        changes.append("no record follows" if record == NO_CARD else f"new record {card_text(s, record)}")
    elif action < at.SWITCH:
        changes.append(
            f"{card_text(s, new.library[0])} is next" if new.library_size else "empties the library"
        )
    return Outlook(changes)


def _against_inertia(s: State, after: State) -> Outlook:
    """Each slot that is still to be compared. Those that wait on a further choice are told as they stand."""
    dj, challenge = int(s.to_move), after.challenge
    changes = []
    for lane in range(pending_lane(s.challenge), 3):
        outcome = challenge.outcomes[lane]
        card = after.booths[dj].slots[lane + 1] if outcome == the.PENDING else challenge.played[lane]
        own, inertia = card_text(s, card), card_text(s, challenge.inertia[lane])
        if card == NO_CARD:
            continue
        if outcome == the.SAVED:
            changes.append(f"{own} becomes a record")
        elif lane == challenge.trump:
            changes.append(f"{own} trumps {inertia}")
        elif STRENGTH[s.scene, card] == STRENGTH[s.scene, challenge.inertia[lane]]:
            changes.append(f"{own} only ties {inertia}")
        else:
            changes.append(f"{own} {'beats' if beats(s, card, lane) else 'falls to'} {inertia}")
    if pending_lane(challenge) < 3:
        follows = {the.TRUMPING: "You then choose a trump.", the.SAVING: "You may then save a card."}
        return Outlook(changes, [follows[after.phase]] if after.phase in follows else [])
    kept = sum(int(outcome == the.KEPT) for outcome in challenge.outcomes)
    return Outlook([*changes, f"{kept * PAY[s.scene]} hope in all"])


def _odds(s: State, card: int) -> str:
    """Of a mixer card. The only one of its DJ's suit is bound to be the trump."""
    dj = int(s.to_move)
    suited = [other for other in s.booths[dj].slots[1:4] if SUIT[other] == dj]
    return f"{1 if suited == [card] else chance_to_win(s, dj, card):.0%}"


def _change(name: str, old: int, new: int) -> str:
    return f"{name} {old} → {new}"
