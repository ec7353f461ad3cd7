"""The duel's rules for a reader who sees no table: its terms, the moves by name, and the fine print."""

from spin_env.core.briefing import defined, sections
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.costs import HANDLING_COST, LOW_DIE, SEARCH_COST, SHUFFLE_COST
from spin_env.games.duel.engine.state import DIE_FACES, SETUP_PICKS
from spin_env.games.duel.game import Duel
from spin_env.games.duel.teaching.glossary import terms
from spin_env.games.duel.teaching.move_text import PURPOSES

_EITHER_WAY = f"{HANDLING_COST}s, dice or parallel"
_MOVES = {
    "tempo D V (1s, from die D)": f"Sets your die D to V. {PURPOSES[verbs.TEMPO]}",
    "draw N (N+1 s)": PURPOSES[verbs.DRAW],
    f"enqueue SONG ({_EITHER_WAY})": f"From hand to queue. {PURPOSES[verbs.ENQUEUE]}",
    f"dequeue SONG ({_EITHER_WAY})": "From queue to hand.",
    "play SONG head|tail (its cost)": PURPOSES[verbs.PLAY_SONG],
    "play CARD (its cost)": "Plays an effect or a loop from the hand.",
    f"fly head|tail ({_EITHER_WAY})": PURPOSES[verbs.FLY],
    "fade head|tail": PURPOSES[verbs.FADE],
    f"dig ({SEARCH_COST}s)": PURPOSES[verbs.DIG_SONG],
    f"sort ({SEARCH_COST}s)": PURPOSES[verbs.SORT_TOP],
    f"shuffle ({SHUFFLE_COST}s)": PURPOSES[verbs.SHUFFLE],
    f"swap ({HANDLING_COST}s)": PURPOSES[verbs.SWAP],
    "borrow (free)": PURPOSES[verbs.BORROW],
    "activate CARD": "Uses the ability of your card in play.",
    "pick CARD, color COLOR, done (free)": "Answer a choice that a move or a card asks for.",
}
_FINE_PRINT = (
    f"Low dice show {LOW_DIE} or less. A borrowed one goes back at {DIE_FACES}.",
    "Seconds pass, and lives run out, before a move takes effect.",
    "A song's colors are its printed ones, plus all gains, less all losses. A card's text applies only "
    "while it is in play. Two colorless songs match.",
    "Discounts add up, and leave a cost of at least 1s. Equal scores draw.",
    "The table gives a playlist from head to tail, songs with their present colors, and effects with the "
    "life that they have left. A bin's newest card is last.",
    "Of your crate it lists only the songs. The rest are effects and loops, told when they come into sight.",
)


def rules_text(game: Duel) -> str:
    opening = (
        f"A card game for two DJs, who pay for moves in seconds (s). Each has two dice at "
        f"{game.options['start_die']} and no hand, and first queues up to {SETUP_PICKS} samples from their "
        "crate, for free. Then player_0 begins. A turn is any number of moves paid with parallel seconds, "
        "then exactly one paid from dice. Dice never refill by themselves: use tempo."
    )
    paying = 'A move is paid from dice unless its name ends in "parallel". An ability has its own price.'
    return sections(
        {
            "The duel": [opening],
            **{topic: defined(meanings) for topic, meanings in terms(game).items()},
            "Moves": [paying, *defined(_MOVES)],
            "Fine print": _FINE_PRINT,
        }
    )
