"""Why an action is illegal. This only explains: `legal` decides."""

from spin_env.core.records import Records
from spin_env.games.duel.cards.vocabulary import Card
from spin_env.games.duel.display.board import PROMPTS, CardSet, price
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.actions import Action
from spin_env.games.duel.engine.costs import dice_total, low_total, parallel_for
from spin_env.games.duel.engine.legal import has_needed_songs, has_target
from spin_env.games.duel.engine.mixer import attachment, colors_when_played, is_barred
from spin_env.games.duel.engine.piles import holds_song
from spin_env.games.duel.engine.rulebook import Rules, names_in, pile_cards
from spin_env.games.duel.engine.state import CHOOSE_COLOR, ENDS, MAIN, NO_LINK, PHASES, QUEUE_LIMIT, State

_PENDING = "a choice is pending"
_NO_TARGET = {
    "draw": "the crate holds too few cards",
    "cue": "a cue is already waiting",
    "replay": "the bin holds no effect that could enter play",
    "remove-loop": "no loop is in play",
}


def why_illegal(game: CardSet, state: Records, index: int, action: Action) -> str:
    s: State = state[0]
    if s.phase != MAIN:
        wrong_card = action.verb == verbs.PICK and s.phase != CHOOSE_COLOR
        start = f"{game.cards[action.card].title} is not among the choices" if wrong_card else _PENDING
        return f"{start}: {PROMPTS[PHASES[s.phase]]}"
    if action.verb in (verbs.PICK, verbs.COLOR, verbs.DONE):
        return "no choice is pending"
    if action.card >= 0:
        obstacle = _card_obstacle(s, game.rules[0], action, game.cards[action.card])
    else:
        obstacle = _obstacle(s, game.rules[0], action)
    return obstacle or _shortfall(s, game.rules[0], action, price(game, state, index))


def _obstacle(s: State, rules: Rules, action: Action) -> str | None:
    dj = s.djs[s.to_move]
    match action.verb:
        case verbs.TEMPO:
            return "you have no third die"
        case verbs.BORROW if s.borrowing:
            return "you are already borrowing this turn"
        case verbs.BORROW if not low_total(s.djs[1 - s.to_move]):
            return "the opponent has no die at 1 or 2"
        case verbs.BORROW:
            return "your dice and the low dice hold under 2 seconds"
        case verbs.DRAW | verbs.SHUFFLE | verbs.SORT_TOP | verbs.FLY if not dj.crate.count:
            return "the crate is empty"
        case verbs.DRAW if dj.crate.count < action.amount:
            return f"the crate holds only {dj.crate.count}"
        case verbs.DIG_SONG if not holds_song(dj.crate, rules):
            return "the crate holds no song"
        case verbs.SWAP if not (dj.queue.count and holds_song(dj.hand, rules)):
            return "it needs a song in the queue and one in hand"
        case verbs.FADE if not s.mix.sides[s.to_move].songs:
            return "your playlist has no songs"
    return None


def _card_obstacle(s: State, rules: Rules, action: Action, card: Card) -> str | None:
    dj, row = s.djs[s.to_move], rules.cards[action.card]
    in_play = (entry.card for entry in s.in_play[: s.played] if entry.owner == s.to_move)
    match action.verb:
        case verbs.ENQUEUE | verbs.PLAY_CARD if action.card not in pile_cards(dj.hand):
            return f"{card.title} is not in your hand"
        case verbs.DEQUEUE | verbs.PLAY_SONG if action.card not in pile_cards(dj.queue):
            return f"{card.title} is not in your queue"
        case verbs.ENQUEUE if dj.queue.count >= QUEUE_LIMIT:
            return f"the queue already holds {QUEUE_LIMIT} songs"
        case verbs.PLAY_CARD if is_barred(s, row):
            colors = " or ".join(names_in(row.excludes & s.mix.colors))
            return f"{card.title} is barred while a {colors} card is in play"
        case verbs.PLAY_SONG:
            now = int(colors_when_played(s, rules, row))
            if attachment(s, rules, now, action.target) == NO_LINK:
                colors = "/".join(names_in(now)) or "no color"
                return f"{card.title} ({colors}) matches neither playlist's {ENDS[action.target]}, nor a loop"
        case verbs.ACTIVATE if action.card not in in_play:
            return f"you have no {card.title} in play"
        case verbs.ACTIVATE if not has_needed_songs(s, rules, row):
            return f"it needs a {' and a '.join(card.ability_needs)} song in your playlist"
        case verbs.ACTIVATE if not has_target(s, rules, row):
            return _NO_TARGET[card.ability]
    return None


def _shortfall(s: State, rules: Rules, action: Action, seconds: int) -> str:
    dj, way = s.djs[s.to_move], "parallel seconds" if action.parallel else "dice seconds"
    if seconds == 0:
        return f"that card cannot be paid for with {way}"
    if not action.parallel:
        held = dice_total(dj) + low_total(s.djs[1 - s.to_move])
    elif action.verb == verbs.PLAY_SONG:
        held = parallel_for(dj, int(colors_when_played(s, rules, rules.cards[action.card])))
    else:
        held = parallel_for(dj, 0)
    return f"it costs {seconds} {way}, and you can pay {held}"
