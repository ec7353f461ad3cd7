"""Moves in words. Only `Board`s are read, so nothing is told that the viewer could not see."""

from collections import Counter
from collections.abc import Iterable

from spin_env.files.phrases import counted
from spin_env.games.duel.cards.vocabulary import COLORS, Card
from spin_env.games.duel.display.board import Board
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.actions import Action
from spin_env.games.duel.engine.state import CLOSING_TURNS, ENDS


def tell_move(before: Board, action: Action, card: Card | None, flown: Card | None, after: Board) -> str:
    """`card` is the one that the action names, and `flown` the one that a `fly` revealed."""
    mover = before.to_move
    seconds = after.night_clock - before.night_clock
    paid = f" ({seconds}s {'parallel' if action.parallel else 'from dice'})" if seconds else ""
    sentences = [f"player_{mover} {_deed(before, action, card, flown, after)}{paid}."]
    lent = zip(before.djs[1 - mover].dice, after.djs[1 - mover].dice, strict=False)
    if any(then < now for then, now in lent):
        sentences.append(f"Borrowed dice go back to player_{1 - mover} at 6.")
    draws = (
        action.verb in (verbs.DRAW, verbs.SHUFFLE, verbs.SORT_TOP, verbs.ACTIVATE) or before.phase == "sort"
    )
    if draws and mover == before.seat:
        drawn = Counter(after.djs[mover].hand) - Counter(before.djs[mover].hand)
        if drawn:
            sentences.append(f"Drawn: {_titles(drawn.elements())}.")
    timed = [played for booth in before.djs for played in booth.effects] + list(before.mixer)
    expired = [played.card for played in timed if 0 < played.clock <= seconds]
    if expired:
        sentences.append(f"Time runs out for {_titles(expired)}.")
    return " ".join([*sentences, *_aftermath(before, after)])


def tell_ending(board: Board) -> str:
    winner = board.rewards.index(max(board.rewards))
    if board.ending == "forfeit":
        return f"player_{1 - winner} forfeits, and player_{winner} wins."
    how = "The night closes" if board.ending == "closed" else "The lights come on"
    if board.ending == "curfew" and board.culprit is not None:
        return f"{how} with the mix spoiled: player_{board.culprit} is the culprit, and player_{winner} wins."
    scores = f"{board.final_scores[winner]} to {board.final_scores[1 - winner]}"
    return f"{how}: player_{winner} wins, {scores}." if any(board.rewards) else f"{how}: a draw, {scores}."


def _deed(before: Board, action: Action, card: Card | None, flown: Card | None, after: Board) -> str:
    title, booth = card.title if card else "", before.djs[before.to_move]
    match action.verb:
        case verbs.TEMPO:
            return f"sets die {action.target + 1} to {action.amount}"
        case verbs.DRAW:
            return f"draws {counted(action.amount, 'card')}"
        case verbs.FLY if flown is not None:
            if _flown_card_stayed(before, after):
                return f"flies in {flown.title}" + (f" at the {ENDS[action.target]}" if flown.is_song else "")
            return f"tries to fly in {flown.title}, which goes to the bin"
        case verbs.FADE:
            return f"fades out {booth.playlist[-action.target].card.title}"
        case verbs.COLOR:
            return f"filters out {COLORS[action.target]}"
        case verbs.PLAY_SONG:
            link = after.djs[before.to_move].playlist[-action.target].link
            through = {"opponent": ", off the opponent's end", "loop": ", through a color loop"}.get(link, "")
            return f"plays {title} at the {ENDS[action.target]}{through}"
        case verbs.PICK:
            return _pick(before, title)
    return {
        verbs.BORROW: "will borrow low dice first",
        verbs.SHUFFLE: "shuffles the crate and draws a card",
        verbs.SORT_TOP: "sorts the top of the crate, to draw one",
        verbs.DIG_SONG: "digs through the crate",
        verbs.SWAP: "starts a swap",
        verbs.DONE: "is ready",
        verbs.ENQUEUE: f"queues {title}",
        verbs.DEQUEUE: f"takes {title} back into the hand",
        verbs.PLAY_CARD: f"plays {title}",
        verbs.ACTIVATE: f"activates {title}",
    }[action.verb]


def _flown_card_stayed(before: Board, after: Board) -> bool:
    """If so, the bin has grown by the expired cards alone."""
    mover, seconds = before.to_move, after.night_clock - before.night_clock
    own = [*before.djs[mover].effects, *(played for played in before.mixer if played.owner == mover)]
    expired = sum(0 < played.clock <= seconds for played in own)
    return len(after.djs[mover].bin) == len(before.djs[mover].bin) + expired


def _pick(before: Board, title: str) -> str:
    sees = before.seat == before.to_move
    if before.picks_to_draw:
        return f"chooses to draw {title if sees else 'a card'}"
    return {
        "setup": f"queues {title}",
        "sort": f"puts {title if sees else 'a card'} next in the crate",
        "dig": f"digs out {title if sees else 'a song'}",
        "swap-out": f"takes {title} out of the queue",
        "swap-in": f"queues {title} in its place",
        "replay": f"brings back {title}",
        "remove-loop": f"removes {title}",
    }[before.phase]


def _aftermath(before: Board, after: Board) -> list[str]:
    if after.ending:
        return [tell_ending(after)]
    sentences = []
    if after.culprit != before.culprit:
        fault = "imbalanced" if after.imbalanced else "distorted"
        blame = f"The mix is {fault}, and player_{after.culprit} is the culprit."
        sentences.append("The mix is clean again." if after.culprit is None else blame)
    if after.countdown > before.countdown:
        wobble = ", but it wobbles" if after.wobbling else ""
        sentences.append(f"The countdown is at {after.countdown} of {CLOSING_TURNS}{wobble}.")
    elif after.countdown < before.countdown:
        sentences.append("The countdown is broken.")
    if before.night_clock < after.curfew <= after.night_clock:
        sentences.append("It is past curfew: the lights may come on after any turn.")
    return sentences


def _titles(cards: Iterable[Card]) -> str:
    return ", ".join(card.title for card in cards)
