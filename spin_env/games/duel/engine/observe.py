"""Writing what one seat may know as numbers."""

import numpy as np

from spin_env.core.game import RUNNING
from spin_env.core.kernel import fetch_ahead, scratch
from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.core.records import Floats
from spin_env.games.duel.engine import layout as at
from spin_env.games.duel.engine.costs import LOW_DIE, dice_total, low_total
from spin_env.games.duel.engine.mixer import culprit, grant_of
from spin_env.games.duel.engine.rulebook import Rules
from spin_env.games.duel.engine.scoring import score
from spin_env.games.duel.engine.state import (
    COLOR_COUNT,
    DIE_FACES,
    DJ,
    HEAD,
    MAX_IN_PLAY,
    NONE,
    SORT_DEPTH,
    UNTIED,
    Pile,
    State,
)

_STEPS = np.arange(MAX_IN_PLAY + 8)
# Weights by place, added up over a card's copies. Halving keeps each copy's place readable from the sum.
_BY_PLACE = (0.5**_STEPS).astype(np.float32)
_BY_AGE = (0.9**_STEPS).astype(np.float32)
_BY_CLOCK = (1 / (1 + _STEPS / 7.3)).astype(np.float32)
_COLOR_BITS = (np.arange(32)[:, None] >> np.arange(COLOR_COUNT) & 1).astype(np.float32)
_IN_CRATE = np.float32(0.25)  # most cards are in a crate, which would drown out the other zones at 1
_ONE = np.float32(1)
_BY_FACE = np.array(
    [(face * (1 / 6), face == 0, 0 < face <= LOW_DIE) for face in range(DIE_FACES + 1)], np.float32
)
_PRICES = (2, 3, 4, 6, 12)
_AFFORDS = (np.arange(_PRICES[-1] + 1)[:, None] >= _PRICES).astype(np.float32)
_STRIDE = 10  # it divides the length of a pile
_PARTS = 7


@kernel
def observe(s: State, rules: Rules, seat: int, out: Floats) -> None:
    """Write the seat's observation into a zeroed array."""
    _fetch_next(out, 0)
    _observe_turn(s, rules, seat, out)
    _fetch_next(out, 1)
    _observe_mix(s, rules, seat, out)
    _fetch_next(out, 2)
    _observe_scores(s, rules, seat, out)
    for whose in range(2):
        _fetch_next(out, 3 + whose)
        _observe_dj(s, seat ^ whose, whose, out)
        _observe_piles(s.djs[seat ^ whose], rules, whose, out)
    _fetch_next(out, 5)
    _observe_secrets(s, rules, seat, out)
    _fetch_next(out, 6)
    _observe_play(s, rules, seat, out)


@kernel
def _fetch_next(out: Floats, part: int) -> None:
    """The next game's observation lies after this one. Asked for in parts, it arrives while we work."""
    size = out.itemsize * len(out)
    share = (size // _PARTS | 63) + 1
    fetch_ahead(out, size + part * share, min(size + (part + 1) * share, 2 * size))


@kernel
def _squash(count: int, half: int) -> np.float32:
    """Any count on a scale from -1 to 1, where `half` gives a half."""
    return np.float32(count) / np.float32(abs(count) + half)


@kernel
def _write_colors(out: Floats, start: int, colors: int) -> None:
    for color in range(COLOR_COUNT):
        out[start + color] = _COLOR_BITS[colors][color]


@kernel
def _observe_turn(s: State, rules: Rules, seat: int, out: Floats) -> None:
    out[at.PHASE + int(s.phase)] = 1
    out[at.TURN] = s.to_move == seat
    out[at.TURN + 1] = seat == 0
    out[at.TURN + 2] = s.ending != RUNNING
    out[at.TURN + 3] = s.borrowing
    out[at.TURN + 4] = s.paid_with_dice
    out[at.TURN + 5] = s.unsorted * (1 / SORT_DEPTH)
    if s.cue != NONE:
        out[at.CUE] = 1
        out[at.CUE + 1] = _squash(rules.cards[s.cue].cue_discount, 3)
        _write_colors(out, at.CUE + 2, rules.cards[s.cue].cue_colors)
    if s.swapping != NONE:
        out[rules.swapping + rules.cards[s.swapping].song_rank] = 1
    for kind in range(UNTIED + 1):
        out[at.PARALLEL + kind] = _squash(s.djs[s.to_move].parallel[kind], 4)

    out[at.OPTIONS] = _squash(rules.curfew, 180)
    out[at.OPTIONS + 1] = _squash(rules.patience, 5)
    out[at.OPTIONS + 2] = rules.identical_match
    out[at.NIGHT] = min(s.night_clock / (2 * rules.curfew), 1.0)
    out[at.NIGHT + 1] = 1 - _squash(max(rules.curfew - s.night_clock, 0), 16)
    out[at.NIGHT + 2] = s.night_clock >= rules.curfew


@kernel
def _observe_mix(s: State, rules: Rules, seat: int, out: Floats) -> None:
    mix = s.mix
    for band in range(4):
        out[at.SPECTRUM + band] = _squash(mix.bands[band], 3)
        out[at.BANDS + band * at.BAND_STEPS + min(mix.bands[band], at.BAND_STEPS - 1)] = 1
    out[at.SPECTRUM + 4] = _squash(mix.volume, 10)
    out[at.VOLUME + min(mix.level, at.VOLUME_STEPS - 1)] = 1
    out[at.MIX] = mix.satb >= 1
    out[at.MIX + 1] = mix.imbalanced
    out[at.MIX + 2] = mix.distorted
    out[at.MIX + 3] = mix.capped
    _write_colors(out, at.MIX_COLORS, mix.loop_colors)
    _write_colors(out, at.MIX_COLORS + COLOR_COUNT, mix.colors)

    for turn in range(at.COUNTDOWN_STEPS):
        out[at.COUNTDOWN + turn] = s.countdown > turn
    out[at.COUNTDOWN + at.COUNTDOWN_STEPS] = s.wobbling
    out[at.SPOILED] = _squash(s.spoiled, 3)
    if s.spoiled > 0 and 0 < rules.patience - s.spoiled <= at.PATIENCE_STEPS:
        out[at.SPOILED + rules.patience - s.spoiled] = 1
    blamed = culprit(s, rules)
    if blamed != NONE:
        out[at.CULPRIT + (blamed ^ seat)] = 1


@kernel
def _observe_scores(s: State, rules: Rules, seat: int, out: Floats) -> None:
    vp, coins = score(s, rules, seat)
    their_vp, their_coins = score(s, rules, 1 - seat)
    out[at.SCORES], out[at.SCORES + 1] = _squash(vp, 4), _squash(coins, 4)
    out[at.SCORES + 2], out[at.SCORES + 3] = _squash(their_vp, 4), _squash(their_coins, 4)
    at_curfew, at_close = vp - their_vp, vp + coins - their_vp - their_coins
    out[at.LEAD], out[at.LEAD + 1] = _squash(at_curfew, 3), _squash(at_close, 3)
    out[at.LEAD + 2], out[at.LEAD + 3] = max(-1, min(1, at_curfew)), max(-1, min(1, at_close))


@kernel
def _observe_dj(s: State, seat: int, whose: int, out: Floats) -> None:
    """The public numbers of one DJ. `whose` is 0 for the observer and 1 for the opponent."""
    dj, side = s.djs[seat], s.mix.sides[seat]
    for die in range(side.dice_owned):
        for index in range(3):
            out[at.DICE + 9 * whose + 3 * die + index] = _BY_FACE[dj.dice[die]][index]
    seconds = min(dice_total(dj) + low_total(s.djs[1 - seat]), _PRICES[-1])
    for index in range(len(_PRICES)):
        out[at.AFFORDS + 5 * whose + index] = _AFFORDS[seconds][index]
    start = at.SIZES + 4 * whose
    out[start], out[start + 1] = _squash(dj.hand.count, 6), _squash(dj.crate.count, 20)
    out[start + 2], out[start + 3] = _squash(dj.queue.count, 2), _squash(side.songs, 3)
    if side.songs:
        for end in range(2):
            _write_colors(out, at.END_COLORS + 10 * whose + 5 * end, s.in_play[side.ends[end]].colors)
    if side.gains[0] | side.gains[1] | side.losses[0] | side.losses[1]:
        for kind in range(2):
            _write_colors(out, at.GAINS + 10 * whose + 5 * kind, side.gains[kind])
            _write_colors(out, at.LOSSES + 10 * whose + 5 * kind, side.losses[kind])


@kernel
def _tally(pile: Pile, out: Floats, start: int, weight: np.float32) -> None:
    """Add `weight` for each card. Whole strides are read, as the end of a loop is hard to predict."""
    read = 0
    while read < pile.count:
        for place in range(read, read + _STRIDE):
            out[start + pile.cards[place]] += weight
        read += _STRIDE
    out[start] -= weight * np.float32(read - pile.count)  # past its end, a pile reads as card 0


@kernel
def _observe_piles(dj: DJ, rules: Rules, whose: int, out: Floats) -> None:
    planes = rules.planes[whose]
    _tally(dj.crate, out, planes.crate, _IN_CRATE)
    _tally(dj.bin, out, planes.bin, _ONE)
    for place in range(dj.queue.count):
        out[planes.queue + rules.cards[dj.queue.cards[place]].song_rank] += _ONE
    for place in range(dj.shown.count):
        out[planes.shown + rules.cards[dj.shown.cards[place]].song_rank] += _ONE


@kernel
def _observe_secrets(s: State, rules: Rules, seat: int, out: Floats) -> None:
    own = s.djs[seat]
    _tally(own.hand, out, rules.planes[0].hand, _ONE)
    for depth in range(own.known):
        out[rules.crate_top + own.crate.cards[own.crate.count - 1 - depth]] += _BY_PLACE[depth]
    out[at.SIZES + 8] = _squash(own.known, 3)

    # Their crate and hidden hand together are public: the list they brought, less all that has been seen.
    other, unseen = s.djs[1 - seat], rules.planes[1].crate
    _tally(other.hand, out, unseen, _IN_CRATE)
    for place in range(other.shown.count):
        out[unseen + other.shown.cards[place]] -= _IN_CRATE


@kernel
def _observe_play(s: State, rules: Rules, seat: int, out: Floats) -> None:
    newer = scratch(4)  # for each DJ and end: how many newer songs went there
    newer[0] = newer[1] = newer[2] = newer[3] = 0
    for age in range(s.played):
        entry = s.in_play[s.played - 1 - age]
        card, whose = rules.cards[entry.card], entry.owner ^ seat
        planes = rules.planes[whose]
        out[planes.in_play + entry.card] += _ONE
        out[planes.recency + entry.card] += _BY_AGE[age]
        out[at.GRANTS + 6 * whose + card.grant_color] += np.float32(grant_of(s, card, entry.owner))
        if card.is_song:
            last, further = s.mix.sides[entry.owner].songs - 1, newer[2 * whose + entry.end]
            newer[2 * whose + entry.end] += 1
            place = further if entry.end == HEAD else last - further
            out[planes.from_head + card.song_rank] += _BY_PLACE[place]
            out[planes.from_tail + card.song_rank] += _BY_PLACE[last - place]
        if entry.clock:
            out[planes.expiry + card.life_rank] += _BY_CLOCK[entry.clock]
        if entry.chosen:
            for color in range(COLOR_COUNT):
                out[at.CHOSEN + 5 * whose + color] += _COLOR_BITS[entry.chosen][color] * _BY_AGE[age]
    for index in range(at.GRANTS, at.GRANTS + 12):
        out[index] /= out[index] + np.float32(4)
