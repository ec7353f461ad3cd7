"""A plain search of the duel's turn, to check the fast one. It shares only the engine's `legal` and `step`.

It skips no move but the later picks of a sort or a dig, and knows a position only by all of its bytes.
`python -m tests.agents.search.slow_search` checks the champion's hints in 1,000 games.
"""

from collections import Counter

import numpy as np

from spin_env import agents
from spin_env.core.kernel import kernel
from spin_env.core.records import as_bytes
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation.review.advice import advised_moves, likings
from spin_env.experiments.evaluation.review.judge import Judge
from spin_env.games import make_game
from spin_env.games.duel.engine import actions as verbs
from spin_env.games.duel.engine.rulebook import DRAW_ABILITY, fill_pile, pile_cards
from spin_env.games.duel.engine.state import CURFEW, DIG, SETUP, SORT
from spin_env.games.duel.kernels import legal, step

DEPTH = 24
STEPS, CUT, SALT, HELD = range(4)  # the counters; HELD + seat is how many of its crate are really in hand
GAMES = {  # the champion hoards cards, which makes its games the dearest to search
    ("champion", "heuristic"): 50,
    ("heuristic", "rookie"): 150,
    ("resident", "greedy"): 400,
    ("rookie", "random"): 400,
}


@kernel
def may_end(s, rules, turns):
    near_curfew = s.night_clock + 100 * turns >= 2 * rules.curfew
    return s.countdown + turns >= 3 or 0 < rules.patience <= s.spoiled + turns or near_curfew


@kernel
def ended_by_die(s, rules):
    return s.ending == CURFEW and s.night_clock < 2 * rules.curfew and not 0 < rules.patience <= s.spoiled


@kernel
def turns_up_a_card(rules, move):
    return move.verb == verbs.FLY or (
        move.verb == verbs.ACTIVATE and rules.cards[move.card].ability == DRAW_ABILITY
    )


@kernel
def luck_count(s, rules, action):
    dj = s.djs[s.to_move]
    return dj.crate.count + 0 if turns_up_a_card(rules, rules.moves[action]) and dj.known == 0 else 1


@kernel
def take(line, rules, at, action, luck, word):
    """Turn up the card that lies `luck` places below the top, and roll any die by `word`."""
    line[at + 1] = line[at]
    then = line[at + 1]
    crate = then.djs[then.to_move].crate
    if luck:
        top = crate.count - 1
        crate.cards[top], crate.cards[top - luck] = crate.cards[top - luck], crate.cards[top]
    then.stream.word = word
    step(then, rules, action)
    then.stream.word = 0


@kernel
def options(s, rules, out):
    count = legal(s, rules, out)
    return 1 if s.phase == SORT or s.phase == DIG else count


@kernel
def digest(words, salt):
    total = np.uint64(salt)
    for word in words:
        total = (total ^ word) * np.uint64(0x9E3779B97F4A7C15)
        total ^= total >> np.uint64(29)
    return total


@kernel
def wins(line, words, moves, failed, counters, rules, at, action, depth):
    s, then, move = line[at], line[at + 1], rules.moves[action]
    needs = move.amount if move.verb == verbs.DRAW else 0
    if turns_up_a_card(rules, move) or move.verb in (verbs.SHUFFLE, verbs.SORT_TOP, verbs.DIG_SONG):
        needs = 1
    if needs > s.djs[s.to_move].crate.count - counters[HELD + s.to_move]:
        return False
    for luck in range(luck_count(s, rules, action)):
        counters[STEPS] -= 1
        if counters[STEPS] < 0:
            return False
        take(line, rules, at, action, luck, 0)
        if then.ending:
            if then.rewards[s.to_move] <= 0 or ended_by_die(then, rules):
                return False
            continue
        if then.to_move != s.to_move:
            return False
        if depth == 1:
            counters[CUT] += 1
            return False
        key = digest(words[at + 1], counters[SALT] * 100 + depth)
        slot, won = key % np.uint64(len(failed)), False
        if failed[slot] == key:
            return False
        for index in range(options(then, rules, moves[at + 1])):
            follow = np.int64(moves[at + 1, index])
            won = won or wins(line, words, moves, failed, counters, rules, at + 1, follow, depth - 1)
        if not won:
            failed[slot] = key
            return False
    return True


@kernel
def any_win(line, words, moves, failed, counters, rules, at):
    if may_end(line[at], rules, 1):
        count = options(line[at], rules, moves[at])
        for depth in (1, 2, 3, 4, DEPTH):
            for index in range(count):
                if wins(line, words, moves, failed, counters, rules, at, np.int64(moves[at, index]), depth):
                    return True
    return False


@kernel
def holds(line, words, moves, failed, counters, rules, at, action, depth):
    s, then = line[at], line[at + 1]
    for luck in range(luck_count(s, rules, action)):
        counters[STEPS] -= 1
        if counters[STEPS] < 0:
            return False
        take(line, rules, at, action, luck, 0)
        if then.ending == 0 and then.to_move == s.to_move:
            if depth == 1:
                counters[CUT] += 1
                return False
            for index in range(options(then, rules, moves[at + 1])):
                follow = np.int64(moves[at + 1, index])
                if holds(line, words, moves, failed, counters, rules, at + 1, follow, depth - 1):
                    return True
            continue
        replied = False
        for word in range(60 if then.night_clock >= rules.curfew else 1):  # both ways of the curfew die
            take(line, rules, at, action, luck, word)
            if then.ending and then.rewards[s.to_move] >= 0:
                return True
            if then.ending == 0 and not replied:
                replied, cuts = True, counters[CUT]
                if not any_win(line, words, moves, failed, counters, rules, at + 1):
                    return True
                counters[CUT] = cuts
    return False


@kernel
def ask(line, words, moves, failed, counters, rulebook, question, action, depth):
    if question == 0:
        return any_win(line, words, moves, failed, counters, rulebook[0], 0)
    if question == 1:
        return wins(line, words, moves, failed, counters, rulebook[0], 0, action, depth)
    return holds(line, words, moves, failed, counters, rulebook[0], 0, action, depth)


class SlowSearch:
    """For cards that draw one at a time. Each answer is True, False, or None if `steps` were too few."""

    def __init__(self, game, steps=200_000):
        self.game, self.steps = game, steps
        self.line = np.zeros(2 * DEPTH + 2, game.state_dtype)
        self.words = as_bytes(self.line)[:, : game.state_dtype.itemsize // 8 * 8].view(np.uint64)
        self.moves = np.zeros((len(self.line), game.action_count + 1), np.int16)
        self.failed, self.counters = np.zeros(2**18, np.uint64), np.zeros(5, np.int64)

    def has_win(self, view):
        return self._ask(view, 0, 0, [DEPTH])

    def wins(self, view, action):
        return self._ask(view, 1, action, [1, 2, 3, 4, DEPTH])

    def holds(self, view, action):
        return view.views.states[0].phase == SETUP or self._ask(view, 2, action, [1, 2, 3, 4, DEPTH])

    def _ask(self, view, question, action, depths):
        self.line[0] = view.views.states[0]
        other = self.line[0].djs[1 - view.seat]
        hidden = (
            Counter(pile_cards(other.hand)) - Counter(pile_cards(other.shown))
            if other.crate.count
            else Counter()
        )
        fill_pile(other.crate, [*hidden.elements(), *pile_cards(other.crate)])
        fill_pile(other.hand, sorted((Counter(pile_cards(other.hand)) - hidden).elements()))
        self.counters[[STEPS, HELD + view.seat, HELD + 1 - view.seat]] = self.steps, 0, hidden.total()
        self.counters[SALT] += 1
        for depth in depths:
            self.counters[CUT] = 0
            kept = self.line, self.words, self.moves, self.failed, self.counters
            found = ask(*kept, self.game.rules, question, action, depth)
            if self.counters[STEPS] < 0:
                return None
            if found or (question == 2 and not self.counters[CUT]):
                return found
        return False


def endgames(game, pairing, seeds):
    """Each view of those games in which the night could end within two turns."""
    players, stack = [agents.load(name, game) for name in pairing], Stack.deal(game, seeds)
    while len(going := np.flatnonzero(stack.running)):
        views = Views.of(stack, going)
        yield from (views[row] for row, s in enumerate(views.states) if may_end(s, game.rules[0], 2))
        choices = [player.act_batch(views) for player in players]
        stack.step(np.where(views.seats == going % 2, *choices), going)


def check_hint(slow, view, choice):
    """What the slow search makes of a hint's moves, in a few words. A fault begins with WRONG."""
    if choice.outlook == "win":
        answers = {slow.wins(view, action) for action in choice.actions}
        return "WRONG: no sure win" if False in answers else "win unchecked" if None in answers else "win"
    has_win = slow.has_win(view)
    if has_win:
        return "WRONG: missed a sure win"
    answers = {slow.holds(view, action) for action in choice.actions}
    if answers == {True}:
        verdict = "WRONG: not lost" if choice.outlook == "loss" else "holds"
    elif False in answers and choice.outlook == "holds":
        verdict = "WRONG: advised a sure loss"
    elif any(slow.holds(view, action) for action in np.flatnonzero(view.action_mask).tolist()):
        wrong = False in answers or choice.outlook == "loss"
        verdict = "WRONG: advised an avoidable loss" if wrong else "unchecked"
    else:
        verdict = "no move is known to hold"
    return verdict + (", a long win not ruled out" if has_win is None else "")


def check_hints(game, pairing, seeds, steps=200_000):
    slow, adviser, verdicts = SlowSearch(game, steps), agents.load("champion", game), Counter()
    judge = Judge(game)
    for view in endgames(game, pairing, seeds):
        weights = likings(adviser, view)
        choice = advised_moves(judge, view, weights)
        verdicts[check_hint(slow, view, choice)] += 1
        verdicts["(the champion's own choice was a sure loss)"] += int(weights.argmax()) in choice.avoided
    return verdicts


if __name__ == "__main__":
    total = Counter()
    for number, (pairing, games) in enumerate(GAMES.items()):
        seeds = [number * 10**6 + seed for seed in range(games)]
        for first in range(0, games, 25):
            total += check_hints(make_game("duel"), pairing, seeds[first : first + 25], steps=60_000)
        print(f"after {pairing}: {dict(total)}", flush=True)
