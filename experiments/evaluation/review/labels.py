"""The words by which a review's decisions can be grouped."""

from typing import Any

from spin_env.core.game import Game
from spin_env.games.duel.engine.actions import PLAY_CARD, PLAY_SONG
from spin_env.games.duel.engine.state import SETUP
from spin_env.games.duel.game import Duel
from spin_env.games.til_dawn.engine.state import SPINNING

STAGES = ("setup", "building", "spoiled", "curfew", "countdown", "prelude", "event")  # as tables list them


def kind_of(game: Game, action: int) -> str:
    """The first word of a move's name, and for a duel's `play` the kind of card too, as in "play synth"."""
    if isinstance(game, Duel) and game.actions[action].verb in (PLAY_SONG, PLAY_CARD):
        return f"play {game.cards[game.actions[action].card].kind}"
    return game.action_names[action].split()[0]


def stage_of(game: Game, s: Any) -> str:
    """What the night is about in the state `s`."""
    if not isinstance(game, Duel):
        return "event" if s.phase >= SPINNING else "prelude"
    if s.phase == SETUP:
        return "setup"
    if s.countdown:
        return "countdown"
    if s.spoiled:
        return "spoiled"
    return "curfew" if s.night_clock >= game.rules[0].curfew else "building"
