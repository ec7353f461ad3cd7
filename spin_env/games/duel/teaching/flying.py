"""What a `fly` would turn up, and why a flown card does not stay. The rules are tried out, not restated."""

from collections import Counter

from spin_env.core.records import Records, copy_states
from spin_env.games.duel.engine.costs import dice_total
from spin_env.games.duel.engine.mixer import song_colors
from spin_env.games.duel.engine.rulebook import names_in, pile_cards
from spin_env.games.duel.engine.rules import pay, resolve
from spin_env.games.duel.engine.state import ENDS, NO_LINK, State
from spin_env.games.duel.game import Duel


def fly_outlook(game: Duel, state: Records, index: int) -> str:
    """For a legal `fly`: the top card's fate if the mover knows it, and otherwise the odds."""
    dj = state[0].djs[state[0].to_move]
    crate = pile_cards(dj.crate)
    if dj.known:
        cause = why_binned(game, state, index)
        fate = f"goes to the bin. {cause}" if cause else "enters play."
        return f"{game.cards[crate[-1]].title} is on top, and {fate}"
    paid, staying, spoiling = _paid(game, state, index), 0, 0
    for card, copies in Counter(crate).items():
        after = _flown(game, paid, index, card)
        staying += copies * (after is not None)
        mix = (paid[0] if after is None else after).mix  # a card that is binned mends nothing
        spoiling += copies * bool(mix.imbalanced or mix.distorted)
    odds = f"The top card is unknown: {staying} of the {len(crate)} in your crate would enter play."
    return f"{odds} With {spoiling} of the {len(crate)}, the mix would be spoiled." if spoiling else odds


def why_binned(game: Duel, state: Records, index: int) -> str:
    """For a legal `fly`: why the top card goes to the bin. Empty if it enters play."""
    paid = _paid(game, state, index)
    s: State = paid[0]
    number = pile_cards(s.djs[s.to_move].crate)[-1]
    if _flown(game, paid, index, number) is not None:
        return ""
    card, row, held = game.cards[number], game.rules[0].cards[number], dice_total(s.djs[s.to_move])
    if held < card.dice:
        return f"It needs {card.dice}s on the dice once the fly is paid for, and they hold {held}s."
    if card.is_song:
        colors = " and ".join(names_in(song_colors(s.mix.sides[s.to_move], row))) or "colorless"
        end = ENDS[game.actions[index].target]
        return f"It is {colors}, which matches neither playlist's {end}, nor a loop."
    return f"It is barred while a {' or '.join(names_in(row.excludes & s.mix.colors))} card is in play."


def _paid(game: Duel, state: Records, index: int) -> Records:
    paid = copy_states(state)
    pay(paid[0], game.rules[0], game.rules[0].moves[index])
    return paid


def _flown(game: Duel, paid: Records, index: int, card: int) -> State | None:
    """The state after flying in `card`, if it stays in play."""
    s: State = copy_states(paid)[0]
    crate, played = s.djs[s.to_move].crate, int(s.played)
    crate.cards[crate.count - 1] = card
    resolve(s, game.rules[0], game.rules[0].moves[index], NO_LINK)
    return s if s.played > played else None
