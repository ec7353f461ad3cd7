"""What each move is called, what it is for, and what each follow-up choice asks."""

from typing import NamedTuple

from spin_env.files.phrases import counted
from spin_env.games.duel.cards.vocabulary import COLORS
from spin_env.games.duel.display.board import Board, Played
from spin_env.games.duel.display.card_text import rules_text
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.actions import Action
from spin_env.games.duel.engine.costs import LOW_DIE
from spin_env.games.duel.engine.state import DIE_FACES, ENDS, QUEUE_LIMIT, SETUP_PICKS, SORT_DEPTH
from spin_env.games.duel.game import Duel

_LABELS = {
    verbs.TEMPO: "Set die {die} to {amount}",
    verbs.BORROW: "Borrow low dice first",
    verbs.DRAW: "Draw {amount}",
    verbs.SHUFFLE: "Shuffle and draw 1",
    verbs.SORT_TOP: "Sort the top and draw 1",
    verbs.DIG_SONG: "Dig for a song",
    verbs.SWAP: "Swap a queued song for one in hand",
    verbs.FLY: "Fly in the top card at the {end}",
    verbs.FADE: "Fade out the {end} song",
    verbs.DONE: "Done",
    verbs.COLOR: "Filter out {color}",
    verbs.ENQUEUE: "Queue {title}",
    verbs.DEQUEUE: "Take {title} back into hand",
    verbs.PLAY_SONG: "Play {title} at the {end}",
    verbs.PLAY_CARD: "Play {title}",
    verbs.ACTIVATE: "Activate {title}",
}
_PICKS = {
    "setup": "Queue {title}",
    "sort": "Put {title} next",
    "dig": "Take {title}",
    "swap-out": "Swap out {title}",
    "swap-in": "Swap in {title}",
    "replay": "Bring back {title}",
    "remove-loop": "Remove {title}",
}
PURPOSES = {
    verbs.TEMPO: "Winds the die up, for seconds to spend on later turns. It works even on an empty die.",
    verbs.BORROW: (
        f"This turn, your opponent's low dice (at {LOW_DIE} or less) pay before your own. "
        f"Each one that you use goes back to them at {DIE_FACES}."
    ),
    verbs.DRAW: "Takes cards from the top of your crate into your hand.",
    verbs.SHUFFLE: "Puts your crate in a new, unknown order, and draws its top card.",
    verbs.SORT_TOP: (
        f"Shows you the top {SORT_DEPTH} cards of your crate. You draw one, and choose the order of the "
        "rest, so you know what you will draw or fly next."
    ),
    verbs.DIG_SONG: "Takes any song that you choose from your crate into your hand, unseen by your opponent.",
    verbs.SWAP: "A song in your queue and a song in your hand trade places.",
    verbs.FLY: (
        "Turns up the top card of your crate, and plays it without paying its cost. It goes to the bin "
        "instead if it does not fit, or if your dice, once the fly is paid for, hold less than its dice cost."
    ),
    verbs.FADE: (
        "Sends the song at an end of your playlist to the bin, which takes its bands and volume out of "
        "the mix. It costs twice the song's dice cost."
    ),
    verbs.ENQUEUE: f"A song is played from the queue, which holds {QUEUE_LIMIT} and is seen by both DJs.",
    verbs.DEQUEUE: "Makes room in your queue.",
    verbs.PLAY_SONG: "Adds the song to one end of your playlist, and its bands and volume to the mix.",
}


class Prompt(NamedTuple):
    question: str
    note: str


def label(game: Duel, now: Board, action: Action) -> str:
    wording = _LABELS.get(action.verb) or ("Draw {title}" if now.picks_to_draw else _PICKS[now.phase])
    return wording.format(
        title=game.cards[action.card].title if action.card >= 0 else "",
        die=action.target + 1,
        amount=action.amount,
        end=ENDS[action.target % len(ENDS)],
        color=COLORS[action.target],
    )


def purpose(game: Duel, action: Action) -> str:
    """What a move of this kind does. Empty for a follow-up choice, whose `prompt` says it."""
    if action.verb == verbs.ACTIVATE:
        return rules_text(game.cards[action.card])
    if action.verb != verbs.PLAY_CARD:
        return PURPOSES.get(action.verb, "")
    card = game.cards[action.card]
    place = "into the mixer zone" if card.kind == "loop" or card.zone == "mixer" else "beside your playlist"
    stay = f"until {counted(card.life, 'more second')} have been spent" if card.life else "with no time limit"
    attaching = " Either DJ's songs of its color can then attach anywhere." * (
        card.kind == "loop" and bool(card.colors)
    )
    return f"Puts the {card.kind} {place}, {stay}.{attaching}"


def prompt(now: Board) -> Prompt | None:
    """The choice that the mover must make before anything else, if there is one. All are free."""
    booth = now.djs[now.to_move]
    match now.phase:
        case "setup":
            return Prompt(
                f"Queue sample {len(booth.queue) + 1} of up to {SETUP_PICKS}",
                "Choosing is free. You pay when you play it, and most then grant parallel seconds.",
            )
        case "sort" if now.picks_to_draw:
            return Prompt("Choose the card to draw", "Then you put the others in order, for free.")
        case "sort":
            placed = min(booth.crate_size, SORT_DEPTH) - now.unsorted - 1
            place = f"go under {booth.crate_top[placed].title}" if placed else "stay on top of your crate"
            return Prompt(f"Choose the card to {place}", "The last card goes under the others by itself.")
        case "dig":
            return Prompt("Choose a song to take into your hand", "The dig is paid for, so any song is free.")
        case "swap-out":
            return Prompt("Choose the queued song to take back", "The swap is paid for already.")
        case "swap-in" if now.swapping:
            question = f"Choose the song to queue in place of {now.swapping.title}"
            return Prompt(question, "The swap is paid for already.")
        case "color":
            newest = in_play(now)[-1].card
            return Prompt(f"Choose the color that {newest.title} filters out", rules_text(newest))
        case "replay":
            return Prompt("Choose an effect to bring back", "It leaves your bin and enters play, for free.")
        case "remove-loop":
            return Prompt("Choose a loop to remove", "It goes to its owner's bin, for free.")
    return None


def in_play(table: Board) -> list[Played]:
    """Oldest first."""
    beside = (played for booth in table.djs for played in (*booth.playlist, *booth.effects))
    return sorted([*table.mixer, *beside], key=lambda played: played.order)
