"""The cards and chips of a part, a meeting or an event, as the page's JSON."""

from spin_env.games.til_dawn.display import text
from spin_env.games.til_dawn.display.board import SECRET, Board
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import NO_CARD, RANKS, STRENGTH, SUIT, WILD, cards_in
from spin_env.games.til_dawn.engine.schedule import FLIPS, PAY, ROUNDS, left_of, right_of
from spin_env.games.til_dawn.teaching.ending import explain_flip
from spin_env.games.til_dawn.teaching.move_text import virtue_text
from spin_env.table.server.pages import Json


def stage(s: Board, seat: int, challenged: bool) -> Json:
    """`challenged` is whether the last move ended a challenge."""
    if s.phase >= the.SPINNING:
        return _event(s, seat, challenged)
    return _meeting(s) if s.phase >= the.MEETING else _part(s)


def _card(s: Board, card: int, **marks: object) -> Json | None:
    if card == NO_CARD:
        return None
    wild = bool(STRENGTH[s.scene, card] == WILD)
    return {"rank": RANKS[card % len(RANKS)], "suit": text.SUIT_SIGNS[SUIT[card]], "wild": wild, **marks}


def _virtue(virtue: int) -> str | None:
    return None if virtue == the.NONE else "secret" if virtue == SECRET else virtue_text(virtue)


def _part(s: Board) -> Json:
    flip, seat = s.flip, int(s.order[s.turn])
    dj: Json = {"seat": seat, "chips": int(s.chips[seat])}
    world: Json = {"seat": left_of(seat), "chips": int(s.world_chips)}
    shown = text.shows_flip(s)
    settled = shown and text.is_settled(s)
    if shown:
        dj["virtue"], world["virtue"] = _virtue(flip.act), _virtue(flip.theme)
    if settled or s.phase >= the.MATCHING:
        dj["bet"] = int(flip.dj_bet)
    if settled or s.phase >= the.BONUS:
        met = {"wild": True} if flip.act == flip.theme else {}
        dj["card"] = _card(s, flip.dj_card, trump=bool(flip.trumped), **met)
        world |= {"bet": int(flip.world_bet), "card": _card(s, flip.world_card)}
    if settled:
        dj["won"], world["won"] = bool(flip.dj_won), not flip.dj_won
    return {
        "kind": "part",
        "dj": dj,
        "world": world,
        "narrator": right_of(seat),
        "rounds": [int(s.rounds), FLIPS],
        "verdict": explain_flip(s) if shown else "",
    }


def _meeting(s: Board) -> Json:
    djs = [int(seat) for seat in s.order[:2]]
    return {
        "kind": "meeting",
        "djs": [{"seat": seat, "virtue": _virtue(act)} for seat, act in zip(djs, s.meeting, strict=True)],
        "narrator": next(seat for seat in range(len(the.DJ_NAMES)) if seat not in djs),
    }


def _event(s: Board, seat: int, challenged: bool) -> Json:
    # A challenge stays on the table until its DJ moves again, or the next is dealt.
    current = challenged or s.phase >= the.ANSWERING or s.challenge.dj != s.to_move
    faced = s.challenge.dj if current and text.shows_challenge(s) else the.NONE
    return {
        "kind": "event",
        "booths": [_booth(s, int(dj), dj == seat, dj == faced) for dj in s.order if dj != the.NONE],
        "rounds": [int(s.rounds), ROUNDS],
        "put_away": [_card(s, card) for card in cards_in(int(s.put_away))],
    }


def _booth(s: Board, dj: int, own: bool, faced: bool) -> Json:
    booth, challenge = s.booths[dj], s.challenge
    cards = [int(card) for card in booth.slots]
    slots = [_card(s, card) for card in cards]
    for lane in range(3 if faced else 0):
        outcome, played = challenge.outcomes[lane], int(challenge.played[lane])
        trump = bool(lane == challenge.trump)
        if outcome == the.PENDING:
            slots[lane + 1] = _card(s, cards[lane + 1], trump=trump)
        elif outcome != the.EMPTY:  # a saved card has become a record, and a lost one is drawn where it lay
            slot = cards.index(played) if played in cards else lane + 1
            hope = int(PAY[s.scene]) * int(outcome == the.KEPT)
            slots[slot] = _card(s, played, trump=trump, outcome=the.OUTCOMES[outcome], hope=hope)
    return {
        "seat": dj,
        "slots": slots,
        "inertia": [_card(s, card) for card in challenge.inertia] if faced else None,
        "library": [_card(s, card) if own else None for card in booth.library[: booth.library_size]],
        "spent": text.spent_powers(booth),
    }
