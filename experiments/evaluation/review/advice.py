"""A hint: an adviser's favourite moves, put right by the exact search, and the judge's chance to win."""

from dataclasses import dataclass

import numpy as np

from spin_env.agents.agent import Agent
from spin_env.agents.search.sure_moves import Choice, sound_choices
from spin_env.core.records import Floats
from spin_env.core.view import View
from spin_env.experiments.evaluation.review.judge import Judge, chances_of

MOST_MOVES = 4
DEALS = 48
_LEAST_DOUBT = 0.01  # only what is proved is called 0% or 100%
_WORDS = {
    "win": (
        "You have a sure win",
        "It comes in this turn, whatever the unseen cards are. Ask again after each move.",
    ),
    "loss": ("No move holds", "Whatever cards turn up, you lose at once or leave your opponent a sure win."),
    "overruled": ("Play one of these", "The adviser's own choice is a sure loss."),
}


@dataclass(frozen=True)
class Advice:
    actions: list[int]  # the best first
    weights: list[float] | None  # the adviser's own for each; None where the search has taken over
    chance: float
    chance_of: str  # what it is the chance to do
    heading: str  # these two say what the search found, if anything
    remark: str


def likings(adviser: Agent, view: View) -> Floats:
    """An adviser's weights without its temperature, which would hide all but its favourite."""
    weights: Floats = adviser.predict(view.views, adviser.seed, temperature=1).probabilities[0]
    return weights


def advise(view: View, weights: Floats) -> Advice:
    """`weights` are an adviser's for each action. Nothing is read but the view, so no hidden card is."""
    judge = Judge(view.views.game)
    choice = advised_moves(judge, view, weights)
    if choice.outlook in ("win", "loss"):
        chance = float(choice.outlook == "win")
    else:
        first = np.array(choice.actions[:1]) if choice.avoided else None
        expected = judge.outcomes(view.views.states, view.views.seats, range(DEALS), first)[0].mean(axis=0)
        chance = float(np.clip(chances_of(expected)[view.seat], _LEAST_DOUBT, 1 - _LEAST_DOUBT))
    overruled = int(weights.argmax()) in choice.avoided
    heading, remark = _WORDS.get("overruled" if overruled else choice.outlook, ("", ""))
    if not heading and not weights[choice.actions].all():  # its choice could not be shown to hold
        heading = _WORDS["overruled"][0]
    shown = None if heading else weights[choice.actions].tolist()
    chance_of = "win" if judge.game.seats == 2 else "headline"
    return Advice(choice.actions, shown, chance, chance_of, heading, remark)


def advised_moves(judge: Judge, view: View, weights: Floats) -> Choice:
    """The sound moves by their weights. Where the adviser has none to offer, the judge's liking decides."""
    ranks = np.lexsort((judge.likings(view.views)[0], weights)).argsort().astype(np.float32)
    count = int(np.clip(np.count_nonzero(weights), 1, MOST_MOVES))
    choice = sound_choices(view.views, ranks[None], count)[0]
    its_own = [action for action in choice.actions if weights[action] > 0]
    return choice._replace(actions=its_own or choice.actions)
