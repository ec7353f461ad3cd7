"""All that one seat may see: what text, telling and pictures are drawn from."""

from typing import NewType

from spin_env.core.records import Records, copy_states
from spin_env.games.til_dawn.engine.cards import NO_CARD, VIRTUES
from spin_env.games.til_dawn.engine.schedule import knows_theme
from spin_env.games.til_dawn.engine.state import State

Board = NewType("Board", State)
THEMES = (*VIRTUES, "secret")
SECRET = len(VIRTUES)


def board(state: Records, seat: int) -> Board:
    """A copy of the state with no deck, no chance, others' libraries blank, and an unknown theme `SECRET`."""
    s: State = copy_states(state)[0]
    s.deck = s.stream.word = 0
    for dj, booth in enumerate(s.booths):
        if dj != seat:
            booth.library = [NO_CARD] * len(booth.library)
    if not knows_theme(s, seat):
        s.flip.theme = SECRET
    return Board(s)
