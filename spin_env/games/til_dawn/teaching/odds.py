"""A card's chances, from what one seat knows of the deck."""

from spin_env.games.til_dawn.engine.cards import ALL_CARDS, STRENGTH, WEAKER, cards_in, only, size_of
from spin_env.games.til_dawn.engine.knowledge import deck_chances, unseen
from spin_env.games.til_dawn.engine.prelude import dj_strength
from spin_env.games.til_dawn.engine.state import State


def chance_to_win(s: State, seat: int, card: int) -> float:
    """That a mixer card which is no trump beats the inertia dealt to it."""
    hidden = unseen(s, seat)
    never_returned, returned_earlier = deck_chances(s, seat, hidden)
    in_deck = dict.fromkeys(cards_in(hidden), never_returned)
    in_deck |= dict.fromkeys(cards_in(hidden & int(s.returned_earlier)), returned_earlier)
    in_deck |= dict.fromkeys(cards_in(hidden & int(s.returned)), 1.0)
    weaker = (other for other in in_deck if STRENGTH[s.scene, other] < STRENGTH[s.scene, card])
    return sum(in_deck[other] for other in weaker) / sum(in_deck.values())


def chance_to_win_flip(s: State) -> float:
    """That the card which the DJ has flipped beats the World's outright."""
    others = ALL_CARDS & ~only(s.flip.dj_card)
    return size_of(WEAKER[s.scene, dj_strength(s.flip, s.scene)] & others) / size_of(others)
