"""The observation. Whatever is given by seat or by suit starts with the observer's own, and goes left."""

import numpy as np

from spin_env.core.kernel import kernel
from spin_env.core.layout import Layout
from spin_env.core.records import Floats
from spin_env.games.til_dawn.engine.cards import NO_CARD, STRENGTH, SUIT, WILD
from spin_env.games.til_dawn.engine.event import beats, pending_lane
from spin_env.games.til_dawn.engine.knowledge import deck_chances, unseen
from spin_env.games.til_dawn.engine.prelude import dj_strength
from spin_env.games.til_dawn.engine.schedule import challenges_left, knows_theme
from spin_env.games.til_dawn.engine.state import (
    ANSWERING,
    BONUS,
    FAVORING,
    MEETING,
    NONE,
    PHASES,
    SAVING,
    SPINNING,
    THEMING,
    Rules,
    State,
)

CARD = 4  # numbers a card: its strength, and whether its suit is the observer's, the left's or the right's
LIMIT = 4.0  # of the unbounded numbers, in either direction
_CHALLENGES = 60  # in a night, counted as `challenges_left` does

LAYOUT = Layout()
_SEAT = LAYOUT.add("seat", 3)
_SCENE = LAYOUT.add("scene", 13)
_PHASE = LAYOUT.add("phase", len(PHASES))
_ROUND = LAYOUT.add("round", 5)
_TO_MOVE = LAYOUT.add("to_move", 3)
_DJ = LAYOUT.add("dj", 3)
_ORDER = LAYOUT.add("order", 3)
_HOPE = LAYOUT.add("hope", 3, high=LIMIT)
_LEFT = LAYOUT.add("challenges_left", 3)
_LEAD = LAYOUT.add("lead", 2, -LIMIT, LIMIT)
_SHORTFALL = LAYOUT.add("shortfall", 1, -LIMIT, LIMIT)
_PACE = LAYOUT.add("pace", 1, -LIMIT, LIMIT)
_CHIPS = LAYOUT.add("chips", 3, high=2)
_ODD_CHIP = LAYOUT.add("odd_chip", 3)
_WORLD_CHIPS = LAYOUT.add("world_chips", 1, high=2)
_THEME = LAYOUT.add("theme", 3)
_ACT = LAYOUT.add("act", 3)
_MATCHED = LAYOUT.add("act_matches", 2)
_BETS = LAYOUT.add("bets", 2)
_FLIPPED = LAYOUT.add("flipped", 2 * CARD)
_FLIP_STRENGTH = LAYOUT.add("flip_strength", 1, high=2)
_MEETING = LAYOUT.add("meeting", 6)
_SLOTS = LAYOUT.add("slots", 3 * 5 * CARD)
_LIBRARY = LAYOUT.add("library", 5 * CARD)
_LIBRARY_SIZES = LAYOUT.add("library_sizes", 3)
_POWERS = LAYOUT.add("powers", 4)
_INERTIA = LAYOUT.add("inertia", 3 * CARD)
_BEATS = LAYOUT.add("beats", 5)
_TRUMP = LAYOUT.add("trump", 3)
_AT_STAKE = LAYOUT.add("at_stake", 3)
_DECK = LAYOUT.add("deck", 52)

_FROM = np.array([[(other - seat) % 3 for other in range(3)] + [3] for seat in range(3)])  # [seat, suit]
_CARDS = np.zeros((13, 3, NO_CARD + 1, CARD), np.float32)  # [scene, seat, card]: a card's numbers
_CARDS[..., 0] = STRENGTH[:, None] / WILD
_CARDS[..., 1:] = _FROM[:, np.minimum(SUIT, 3), None] == np.arange(3)


@kernel
def observe(s: State, rules: Rules, seat: int, out: Floats) -> None:
    out[_SEAT + seat] = out[_SCENE + s.scene] = out[_PHASE + s.phase] = out[_ROUND + s.rounds] = 1
    out[_TO_MOVE + _FROM[seat, s.to_move]] = out[_DJ + _FROM[seat, s.order[s.turn]]] = 1
    for turn in range(3):
        if s.order[turn] != NONE:
            out[_ORDER + _FROM[seat, s.order[turn]]] = (3 - turn) / 3
    _standings(s, rules, seat, out)
    if s.phase >= SPINNING:
        _booths(s, seat, out)
        _deck(s, seat, out)
        if s.phase >= ANSWERING:
            _challenge(s, seat, out)
    elif s.phase >= MEETING:
        for turn in range(2):
            if s.meeting[turn] != NONE:
                out[_MEETING + 3 * turn + s.meeting[turn]] = 1
    elif s.phase > THEMING or s.rounds > 0:
        _flip(s, seat, out)


@kernel
def _limited(value: float) -> float:
    return min(LIMIT, max(-LIMIT, value))


@kernel
def _standings(s: State, rules: Rules, seat: int, out: Floats) -> None:
    # Hope is projected at the rate that would just raise the palace, so that early turns seem no lead.
    par = rules.threshold / _CHALLENGES
    own = total = 0.0
    for i in range(3):
        other = (seat + i) % 3
        left = challenges_left(s, other)
        projected = s.hope[other] + par * left
        total += projected
        if i == 0:
            own = projected
        else:
            out[_LEAD + i - 1] = _limited((own - projected) / 10)
        out[_HOPE + i] = _limited(s.hope[other] / 50)
        out[_LEFT + i] = left / 20
        out[_CHIPS + i] = s.chips[other] / 6
        out[_ODD_CHIP + i] = s.chips[other] & 1
    out[_SHORTFALL] = _limited((rules.threshold - s.hope[0] - s.hope[1] - s.hope[2]) / 100)
    out[_PACE] = _limited((total - rules.threshold) / 15)
    out[_WORLD_CHIPS] = s.world_chips / 6


@kernel
def _card(s: State, seat: int, card: int, out: Floats, at: int) -> None:
    numbers, place = _CARDS[s.scene, seat, card], out[at:]
    for i in range(CARD):
        place[i] = numbers[i]


@kernel
def _flip(s: State, seat: int, out: Floats) -> None:
    flip = s.flip
    known = flip.theme != NONE and knows_theme(s, seat)
    if known:
        out[_THEME + flip.theme] = 1
    if flip.act != NONE:
        out[_ACT + flip.act] = 1
        out[_MATCHED] = known and flip.act == flip.theme
        out[_MATCHED + 1] = flip.act == s.order[s.turn]
    out[_BETS] = flip.dj_bet / 3
    out[_BETS + 1] = flip.world_bet / 3
    _card(s, seat, flip.dj_card, out, _FLIPPED)
    _card(s, seat, flip.world_card, out, _FLIPPED + CARD)
    if s.phase == BONUS or s.phase == FAVORING:
        out[_FLIP_STRENGTH] = dj_strength(flip, s.scene) / WILD


@kernel
def _booths(s: State, seat: int, out: Floats) -> None:
    for dj in range(3):
        booth = s.booths[dj]
        for slot in range(5):
            _card(s, seat, booth.slots[slot], out, _SLOTS + (5 * _FROM[seat, dj] + slot) * CARD)
        out[_LIBRARY_SIZES + _FROM[seat, dj]] = booth.library_size / 5
    for i in range(s.booths[seat].library_size):
        _card(s, seat, s.booths[seat].library[i], out, _LIBRARY + i * CARD)
    blade, mirror, jewel = s.booths[0], s.booths[1], s.booths[2]
    out[_POWERS] = blade.just_cut
    out[_POWERS + 1] = mirror.switched[0]
    out[_POWERS + 2] = mirror.switched[1]
    out[_POWERS + 3] = jewel.redrawn


@kernel
def _challenge(s: State, seat: int, out: Floats) -> None:
    for lane in range(3):
        _card(s, seat, s.challenge.inertia[lane], out, _INERTIA + lane * CARD)
    for slot in range(5):  # a record is set against the inertia that a switch would bring it to
        out[_BEATS + slot] = beats(s, s.booths[s.order[s.turn]].slots[slot], min(2, max(0, slot - 1)))
    if s.challenge.trump != NONE:
        out[_TRUMP + int(s.challenge.trump)] = 1
    if s.phase == SAVING:
        out[_AT_STAKE + pending_lane(s.challenge)] = 1


@kernel
def _as_observed(cards: int, scene: int, seat: int) -> int:
    """A set of cards, its bits in the order of the `deck` part: by suit from the seat's, then strength."""
    wild, ordered = (int(scene) + 12) % 13, 0
    for suit in range(4):
        ranks = cards >> (13 * suit) & 0x1FFF
        below, above = ranks & ((1 << wild) - 1), ranks >> (wild + 1)
        ordered |= (below | above << wild | (ranks >> wild & 1) << 12) << (13 * _FROM[seat, suit])
    return ordered


@kernel
def _deck(s: State, seat: int, out: Floats) -> None:
    hidden = unseen(s, seat)
    never_returned, returned_earlier = deck_chances(s, seat, hidden)
    certain = _as_observed(hidden & s.returned, s.scene, seat)
    likely = _as_observed(hidden & s.returned_earlier, s.scene, seat)
    possible = _as_observed(hidden, s.scene, seat)
    chances = out[_DECK:]
    for i in range(NO_CARD):  # free of lookups, so that it vectorizes
        chance = never_returned if possible >> i & 1 else 0.0
        chance = returned_earlier if likely >> i & 1 else chance
        chances[i] = 1.0 if certain >> i & 1 else chance
