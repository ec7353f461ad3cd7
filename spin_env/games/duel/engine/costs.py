"""What actions cost, what a DJ can afford, and how they pay."""

from spin_env.core.kernel import unsigned_kernel as kernel
from spin_env.games.duel.engine.actions import (
    ACTIVATE,
    BORROW,
    COLOR,
    DIG_SONG,
    DONE,
    DRAW,
    FADE,
    PICK,
    PLAY_CARD,
    PLAY_SONG,
    SHUFFLE,
    SORT_TOP,
    TEMPO,
)
from spin_env.games.duel.engine.mixer import colors_when_played
from spin_env.games.duel.engine.rulebook import CardRow, Move, Rules
from spin_env.games.duel.engine.state import COLOR_COUNT, DIE_FACES, DJ, NONE, UNTIED, State

HANDLING_COST = 2  # swap, enqueue, dequeue and fly
SHUFFLE_COST = 3
SEARCH_COST = 4  # sort and dig
LOW_DIE = 2


@kernel
def cost(s: State, rules: Rules, move: Move) -> int:
    """The seconds that an action takes, paid the way it names. For a card, 0 means that way is closed."""
    if move.verb == TEMPO:
        return 1
    if move.verb in (BORROW, PICK, COLOR, DONE):
        return 0
    if move.verb == DRAW:
        return move.amount + 1
    if move.verb == SHUFFLE:
        return SHUFFLE_COST
    if move.verb in (SORT_TOP, DIG_SONG):
        return SEARCH_COST
    if move.verb == FADE:
        return fade_cost(s, rules, move.target)
    if move.verb not in (PLAY_SONG, PLAY_CARD, ACTIVATE):
        return HANDLING_COST
    card = rules.cards[move.card]
    if move.verb == ACTIVATE:
        return card.ability_parallel + card.ability_dice
    if move.parallel:
        return card.parallel
    if move.verb == PLAY_SONG:
        return song_cost(s, rules, card, colors_when_played(s, rules, card))
    return card.dice


@kernel
def song_cost(s: State, rules: Rules, song: CardRow, colors: int) -> int:
    """A song's dice cost for the mover. Discounts add up, and leave at least 1."""
    if song.dice == 0:
        return 0
    discount = 0 if s.cue == NONE else rules.cards[s.cue].cue_discount
    if s.mix.sides[s.to_move].discounted:
        for index in range(s.played):
            card = rules.cards[s.in_play[index].card]
            applies = card.discount_colors == 0 or card.discount_colors & colors != 0
            if applies and s.in_play[index].owner == s.to_move:
                discount += card.discount
    return max(song.dice - discount, 1)


@kernel
def fade_cost(s: State, rules: Rules, end: int) -> int:
    index = s.mix.sides[s.to_move].ends[end]
    return 0 if index == NONE else 2 * rules.cards[s.in_play[index].card].dice


@kernel
def dice_total(dj: DJ) -> int:
    return dj.dice[0] + dj.dice[1] + dj.dice[2]


@kernel
def low_total(dj: DJ) -> int:
    """The seconds that the other DJ could borrow."""
    total = 0
    for die in range(3):
        if dj.dice[die] <= LOW_DIE:
            total += dj.dice[die]
    return total


@kernel
def parallel_for(dj: DJ, colors: int) -> int:
    """The parallel seconds that could pay for a song of these colors."""
    total = int(dj.parallel[UNTIED])
    for color in range(COLOR_COUNT):
        if colors >> color & 1:
            total += dj.parallel[color]
    return total


@kernel
def pay_parallel(dj: DJ, seconds: int, colors: int) -> None:
    """Seconds tied to the song's colors go first."""
    for color in range(COLOR_COUNT):
        if colors >> color & 1:
            spent = min(dj.parallel[color], seconds)
            dj.parallel[color] -= spent
            seconds -= spent
    dj.parallel[UNTIED] -= seconds


@kernel
def pay_dice(s: State, seconds: int) -> None:
    """Take the opponent's low dice as needed (first, after `borrow`), then drain the lowest own die first."""
    dj, lender = s.djs[s.to_move], s.djs[1 - s.to_move]
    cover = 0 if s.borrowing else dice_total(dj)
    if seconds > cover:
        for face in range(LOW_DIE, 0, -1):
            for die in range(3):
                if seconds > cover and lender.dice[die] == face:
                    seconds -= min(face, seconds)
                    lender.dice[die] = DIE_FACES
    faces = (dj.dice[0], dj.dice[1], dj.dice[2])
    for die in range(3):
        owed = seconds
        for other in range(3):  # those that are drained first: the lower, and on a tie the lower-numbered
            owed -= faces[other] * (3 * faces[other] + other < 3 * faces[die] + die)
        dj.dice[die] -= min(faces[die], max(owed, 0))
