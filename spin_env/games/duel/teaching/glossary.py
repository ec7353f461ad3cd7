"""Every term of the duel, with the numbers of the game in hand."""

from spin_env.games.duel.cards.vocabulary import BANDS, COLORS
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.state import (
    BAND_LIMIT,
    CLOSING_TURNS,
    DIE_FACES,
    FULL_VOLUME,
    QUEUE_LIMIT,
)
from spin_env.games.duel.game import Duel
from spin_env.games.duel.teaching.move_text import PURPOSES

_MOVES = {
    "Play": verbs.PLAY_SONG,
    "Set a die": verbs.TEMPO,
    "Borrow": verbs.BORROW,
    "Draw": verbs.DRAW,
    "Shuffle": verbs.SHUFFLE,
    "Sort": verbs.SORT_TOP,
    "Dig": verbs.DIG_SONG,
    "Swap": verbs.SWAP,
    "Fly": verbs.FLY,
    "Fade": verbs.FADE,
}
_ON_THE_PAGE = {
    "VP": "Click a score for its parts.",
    "Coins": "Marked ¢.",
    "Volume": "Marked vol.",
    "Grant": "Marked +.",
    "Cost": "A white square is the first, and a green pill the second.",
    "Playlist": "A cable shows one that attached to the opponent's end.",
    "Mixer zone": "A notch points to the owner.",
}


def glossary(game: Duel) -> dict[str, dict[str, str]]:
    """The `terms` with how the page shows them, and the moves as its buttons call them."""
    topics = {
        topic: {term: f"{text} {_ON_THE_PAGE.get(term, '')}".rstrip() for term, text in meanings.items()}
        for topic, meanings in terms(game).items()
    }
    topics["Cards"]["*"] = "Points that depend on the table. The card's text says how."
    topics["Moves"] = {
        **{term: PURPOSES[verb] for term, verb in _MOVES.items()},
        "Activate": "Uses the ability of one of your cards in play, at the price that its text gives.",
        "Filter out": "Some effects take a color of your choice away from songs, while they are in play.",
        "Concede": "Gives up the game.",
    }
    return topics


def terms(game: Duel) -> dict[str, dict[str, str]]:
    """By topic, each term and its meaning."""
    curfew, patience = game.options["curfew"], game.options["patience"]
    matching = "has the same colors as" if game.options["match"] == "identical" else "shares a color with"
    return {
        "Winning": {
            "The goal": (
                "Two DJs' cards feed one mixer. Be ahead when the night ends, and do not spoil the mix."
            ),
            "VP": "Victory points, scored by your cards for as long as they are in play.",
            "Coins": "They add to your VP if the night closes, and count for nothing at curfew.",
            "Countdown": (
                "It rises with each turn, of either DJ, that ends with every band heard, none above "
                f"{BAND_LIMIT}, and the volume at {FULL_VOLUME}. Any other turn, but for a wobble, sends "
                "it back to 0."
            ),
            "Wobble": (
                f"One turn at volume {FULL_VOLUME - 1} or {FULL_VOLUME + 1}, after one at {FULL_VOLUME}, "
                "keeps the countdown going, but the night cannot close on it."
            ),
            "Closing": f"At a countdown of {CLOSING_TURNS} the night closes. Most VP plus coins wins.",
            "Night clock": "All the seconds that both DJs have spent, from dice or parallel.",
            "Curfew": (
                f"From {curfew}s on the night clock, a die is rolled after each turn, and on a 1 the "
                f"lights come on. At {2 * curfew}s they always do. Then a culprit loses; with no culprit, "
                "most VP wins."
            ),
        },
        "The mix": {
            "Mixer": "It sums the bands and the volume of every card in play, whoever owns it: the spectrum.",
            "Bands": f"{', '.join(BANDS).capitalize()}. Each card adds 1 to each band that it names.",
            "SATB": "The smallest of the four band counts. At 1 or more, every band is heard.",
            "Volume": f"Aim for exactly {FULL_VOLUME}. A card can cap it there while it is in play.",
            "Distorted": (
                f"The volume is above {FULL_VOLUME}. Coins are 0, and each card loses 1 VP for each step "
                "above."
            ),
            "Imbalanced": f"A band is above {BAND_LIMIT}. All VP and coins are 0.",
            "Spoiled": "Distorted or imbalanced. A mix that is neither is clean.",
            "Culprit": (
                "The owner of the newest card that feeds a spoiled mix's fault. Fade a song to mend it."
            ),
            "Patience": (
                f"After {patience} spoiled turns in a row, of either DJ, the crowd leaves and the culprit "
                "loses."
                if patience
                else "In this game the crowd bears a spoiled mix until curfew."
            ),
        },
        "Time": {
            "Dice": (
                f"Each holds up to {DIE_FACES} seconds to pay with, the lowest die first. A move paid from "
                "dice ends your turn. If yours fall short, your opponent's low dice are borrowed."
            ),
            "Parallel": "Seconds that pay for a move without ending your turn. Any left at its end are lost.",
            "Grant": (
                "The parallel seconds that a card in play gives at the start of each of your "
                "turns. A grant with a color pays only for playing a song of that color."
            ),
            "Life": (
                "An effect with a life goes to the bin once that many seconds have been spent, by either DJ."
            ),
        },
        "Cards": {
            "Songs": "Synths and samples. They go from crate to hand, to queue, to playlist.",
            "Sample": "A beat. Most grant parallel seconds, and you start with some in your queue.",
            "Synth": "An instrument. Many score, or change colors.",
            "Effects": "Played from the hand. Each does what its text says while it is in play.",
            "Loop": "Played from the hand into the mixer zone. It adds a band, volume or a color.",
            "Cost": "Seconds from dice, or parallel seconds. Pay either one.",
            "Colors": (
                f"{', '.join(COLORS).capitalize()}. They decide where a song attaches, and cards can "
                "change them."
            ),
            "Attach": (
                f"A song can join an end of your playlist if it {matching} the song at that end of either "
                "playlist, or shares a color with a loop. Any song can start an empty playlist."
            ),
            "Barred": "An effect that is barred by a color cannot enter play while any card in play has it.",
            "Cue": "Some abilities leave a cue waiting, which changes the next song that you play that turn.",
        },
        "Places": {
            "Crate": "Your deck. Both DJs know the list that it started from, but not its order.",
            "Hand": "Only you see it, but for songs that came back from your queue.",
            "Queue": f"Up to {QUEUE_LIMIT} songs, face up and ready to play.",
            "Playlist": "Your songs in play, in a line.",
            "Head and tail": "The two ends of a playlist. Songs join and leave only there.",
            "Mixer zone": "Both DJs' loops, and the effects that reach the whole mix.",
            "Bin": "Cards that have left play, face up.",
        },
    }
