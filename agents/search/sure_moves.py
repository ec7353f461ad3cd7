"""The moves whose result is certain, found by an exact search of the rest of the turn.

A move is a **sure win** if, after it, the mover can always end the night as the winner within this turn,
whichever unseen cards turn up. A win that needs the curfew die is not sure.

A move is a **sure loss** if, whichever cards turn up and however the mover goes on, the turn ends with the
night lost, or with a sure win for the opponent that the curfew die cannot prevent. That win must need no card
of the opponent's hand but those that the mover knows of: the shown ones, or all once its crate is empty.

Only the duel has such turns. In Spin til Dawn no move is called sure.

A search stops after so many tries, and then says `UNSETTLED`. It never calls a move sure without proof.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spin_env.agents.tactics.duel import turn_search
from spin_env.agents.tactics.duel.turn_search import NO as NO
from spin_env.agents.tactics.duel.turn_search import UNSETTLED as UNSETTLED
from spin_env.agents.tactics.duel.turn_search import YES as YES
from spin_env.core.records import Floats, Ints
from spin_env.core.stack import check_count
from spin_env.core.view import Views
from spin_env.games.duel.game import Duel

WIN_TRIES = 4_000_000  # about a second
LOSS_TRIES = 400_000  # for one move. To prove a loss, every card of every fly must be tried
_LATER_SHARE = 10  # moves after the favourites get so many times fewer, since a lost position has many


class Choice(NamedTuple):
    """The moves to choose from in one game, the best first."""

    actions: list[int]
    outlook: Literal["win", "holds", "unsettled", "loss"]  # of each. "loss" is so for every legal move
    avoided: list[int]  # the sure losses that were liked better


def sure_wins(views: Views, tries: int = WIN_TRIES) -> NDArray[np.bool_]:
    """The moves that begin the quickest sure wins that are found, (games, actions)."""
    game, views = views.game, views.on_cpu()
    wins = np.zeros((len(views), game.action_count), np.int8)
    if isinstance(game, Duel):
        turn_search.find_wins(views.states, game.rules, turn_search.make_workspace(game), tries, wins)
    return wins > 0


def is_sure_win(views: Views, actions: Ints, tries: int = WIN_TRIES) -> Ints:
    """`YES`, `NO` or `UNSETTLED`, for one legal action in each game."""
    return _ask(turn_search.try_for_wins, views, actions, tries)


def is_sure_loss(views: Views, actions: Ints, tries: int = LOSS_TRIES) -> Ints:
    """`YES`, `NO` or `UNSETTLED`, for one legal action in each game."""
    return _ask(turn_search.try_for_losses, views, actions, tries)


def sound_choices(
    views: Views, likings: Floats, count: int = 1, win_tries: int = WIN_TRIES, loss_tries: int = LOSS_TRIES
) -> list[Choice]:
    """Up to `count` moves for each game, in the order of its `likings`, a finite number for each action.

    They are sure wins if there are any. Otherwise they are shown to be no sure loss, if any move is. Failing
    that they are unsettled ones, and only then sure losses.
    """
    wins = sure_wins(views, win_tries)
    open_to = np.where(wins.any(axis=1, keepdims=True), wins, views.masks > 0)
    orders = np.argsort(np.where(open_to, -likings, np.inf), axis=1, kind="stable")
    ranked = [order[:size].tolist() for order, size in zip(orders, open_to.sum(axis=1), strict=True)]
    by_answer: list[dict[int, list[int]]] = [{NO: [], UNSETTLED: [], YES: []} for _ in ranked]
    rows, place = np.flatnonzero(~wins.any(axis=1)).tolist(), 0
    while rows:
        actions = [ranked[row][place] for row in rows]
        tries = loss_tries // (1 if place < count else _LATER_SHARE)
        answers = is_sure_loss(views.select(np.array(rows)), np.array(actions), tries)
        for row, action, answer in zip(rows, actions, answers.tolist(), strict=True):
            by_answer[row][answer].append(action)
        place += 1
        rows = [row for row in rows if len(by_answer[row][NO]) < count and place < len(ranked[row])]

    choices = []
    for won, actions, found in zip(wins, ranked, by_answer, strict=True):
        if won.any():
            choices.append(Choice(actions[:count], "win", []))
        elif holding := found[NO] or found[UNSETTLED]:
            passed_over = actions[: actions.index(holding[0])]
            avoided = [action for action in passed_over if action in found[YES]]
            choices.append(Choice(holding[:count], "holds" if found[NO] else "unsettled", avoided))
        else:
            choices.append(Choice(actions[:count], "loss", []))
    return choices


def _ask(search: Callable[..., None], views: Views, actions: Ints, tries: int) -> Ints:
    game, views, actions = views.game, views.on_cpu(), np.asarray(actions, np.int64)
    check_count(actions, views.stack.rows)
    if not views.stack.is_legal(actions, views.stack.rows).all():  # kernels check nothing
        raise views.stack.first_illegal(actions, views.stack.rows)
    answers = np.full(len(views), NO, np.int64)
    if isinstance(game, Duel):
        search(views.states, game.rules, turn_search.make_workspace(game), tries, actions, answers)
    return answers
