"""A warning for a move that loses the game, or may. The rules are tried out, not restated."""

from collections import Counter

from spin_env.core.game import RUNNING
from spin_env.core.records import Records, copy_states
from spin_env.games.duel.engine import state as the
from spin_env.games.duel.engine.actions import FLY
from spin_env.games.duel.engine.night import verdict
from spin_env.games.duel.engine.preview import preview
from spin_env.games.duel.engine.rulebook import pile_cards
from spin_env.games.duel.game import Duel

_CHANGING_THE_MIX = (the.CHOOSE_COLOR, the.REPLAY, the.REMOVE_LOOP)
# The worst first.
_PERILS = _AT_ONCE, _BY_CHOICE, _BY_PATIENCE, _BY_DIE = (
    "at once",
    "unless the choice that follows saves it",
    "unless the opponent mends the mix",
    "if the curfew die shows 1",
)


def warning(game: Duel, state: Records, index: int) -> str:
    """For a legal move. Empty if the turn's end holds no danger for the mover."""
    dj = state[0].djs[state[0].to_move]
    if game.actions[index].verb != FLY or dj.known:
        peril = _peril(game, state, index)
        return f"Loses the game {peril}." if peril else ""
    crate, perils = pile_cards(dj.crate), Counter[str]()
    for card, copies in Counter(crate).items():
        perils[_peril(game, _with_on_top(state, card), index)] += copies
    ways = [f"with {perils[peril]} of the {len(crate)} cards, {peril}" for peril in _PERILS if perils[peril]]
    return f"{'May lose' if perils[''] else 'Loses'} the game: {'; '.join(ways)}." if ways else ""


def _peril(game: Duel, state: Records, index: int) -> str:
    rules, seat, after = game.rules[0], int(state[0].to_move), copy_states(state)
    preview(state[0], rules, index, after)
    s: the.State = after[0]
    if s.ending != RUNNING:
        if s.rewards[seat] >= 0:
            return ""
        return _BY_CHOICE if s.phase in _CHANGING_THE_MIX else _AT_ONCE
    if not s.paid_with_dice or verdict(s, rules, seat, the.CURFEW) >= 0:
        return ""
    if s.spoiled and s.spoiled + 1 == rules.patience:
        return _BY_PATIENCE
    return _BY_DIE if s.night_clock >= rules.curfew else ""


def _with_on_top(state: Records, card: int) -> Records:
    supposed = copy_states(state)
    dj = supposed[0].djs[supposed[0].to_move]
    dj.crate.cards[dj.crate.count - 1], dj.known = card, 1
    return supposed
