"""What came of a part, a meeting or an event, and why the night ended as it did."""

from collections.abc import Sequence

from spin_env.files.phrases import counted, listed
from spin_env.games.til_dawn.display.board import Board
from spin_env.games.til_dawn.display.story import headliners
from spin_env.games.til_dawn.display.text import card_text
from spin_env.games.til_dawn.engine import state as the
from spin_env.games.til_dawn.engine.cards import NO_CARD, STRENGTH, WILD
from spin_env.games.til_dawn.engine.prelude import dj_strength
from spin_env.games.til_dawn.engine.schedule import FLIPS, right_of
from spin_env.games.til_dawn.teaching.ledger import Earning


def explain_flip(s: Board) -> str:
    """Why the flip on the table went as it did, once both cards are up."""
    flip, seat = s.flip, int(s.order[s.turn])
    if flip.world_card == NO_CARD:
        return ""
    dj, own, other = the.DJ_NAMES[seat], card_text(s, flip.dj_card), card_text(s, flip.world_card)
    strength, against = dj_strength(flip, s.scene), STRENGTH[s.scene, flip.world_card]
    if flip.trumped:
        own = f"{own}, a trump,"
    elif flip.act == flip.theme:
        own = f"{own}, wild because the act met the theme,"
    if against == WILD:
        other = f"the wild {other}"
    if s.phase == the.FAVORING:
        return f"{own} ties with {other}. The Narrator decides."
    pot = counted(flip.dj_bet + flip.world_bet, "chip", "no")
    taking = f"{dj if flip.dj_won else 'The World'} takes {pot}."
    if strength == against:
        return f"{own} ties with {other}, and {the.DJ_NAMES[right_of(seat)]} has decided. {taking}"
    return f"{own} {'beats' if flip.dj_won else 'loses to'} {other}. {taking}"


def recap(s: Board, earnings: Sequence[Earning]) -> tuple[str, list[str]]:
    """A heading and its lines, for a table `as_left`."""
    if s.phase >= the.SPINNING:
        return "The event is over", [_earned(one) for one in earnings if one.scene == s.scene]
    if s.phase >= the.MEETING:
        return "The meeting is over", [_carried(s, dj) for dj in s.order if dj != the.NONE]
    dj = s.order[s.turn]
    why = f"A part has at most {FLIPS} flips." if s.rounds == FLIPS else "The World is satisfied."
    return f"{the.DJ_NAMES[dj]}'s part is over", [f"{why} Its own chips are discarded.", _carried(s, dj)]


def explain_ending(s: Board, threshold: int, earnings: Sequence[Earning]) -> list[str]:
    """For a night that has reached dawn."""
    total, outcomes = sum(map(int, s.hope)), [outcome for one in earnings for outcome in one.outcomes]
    won, empty = outcomes.count(the.KEPT), outcomes.count(the.EMPTY)
    chips = sum(one.from_chips for one in earnings)
    sources = (
        f"Cards that beat the inertia earned {total - chips}, counting double in the king's event, and "
        f"leftover chips earned {chips}. Of the night's {len(outcomes)} mixer slots, {won} won, "
        f"{len(outcomes) - won - empty} did not, and {empty} stood empty."
    )
    if s.ending != the.PALACE:
        return [
            f"Together the DJs earned {total} hope, {threshold - total} short of the {threshold} that the "
            "palace needed. It does not rise, so all three lose, whoever earned the most.",
            sources,
        ]
    ranked = sorted(map(int, s.hope), reverse=True)
    best = [the.DJ_NAMES[seat] for seat in headliners(s)]
    if len(best) == 1:
        headline = f"{best[0]} earned the most, {ranked[0]} to the next DJ's {ranked[1]}, and so headlines."
    else:
        headline = f"{listed(best)} tie for the most, with {ranked[0]} each, and so share the headline."
    risen = f"Together the DJs earned {total} hope. The palace needed {threshold}, so it rises."
    return [f"{risen} {headline}", sources]


def _earned(one: Earning) -> str:
    cards = f"{one.from_cards} from {counted(one.outcomes.count(the.KEPT), 'card')} that beat the inertia"
    return f"{the.DJ_NAMES[one.seat]} earned {one.hope} hope: {cards}, and {one.from_chips} from chips."


def _carried(s: Board, dj: int) -> str:
    use = ", to buy cards or to turn into hope" if s.chips[dj] else ""
    return f"{the.DJ_NAMES[dj]} has {counted(s.chips[dj], 'chip', 'no')} for the event{use}."
