"""What holds after every move of seeded random games, under bounds checks."""

import numpy as np
import pytest

from spin_env import Batch
from spin_env.core.stack import Stack
from spin_env.games import make_game
from spin_env.games.duel.cards.vocabulary import built_in_cards


def holdings(states):
    """How many of each card each DJ owns, wherever it is: (games, 2, cards)."""
    counts = np.zeros((len(states), 2, len(built_in_cards())), int)
    for zone in ("crate", "hand", "queue", "bin"):
        pile = states["djs"][zone]
        game, seat, place = np.nonzero(np.arange(60) < pile["count"][..., None])
        np.add.at(counts, (game, seat, pile["cards"][game, seat, place]), 1)
    game, place = np.nonzero(np.arange(120) < states["played"][:, None])
    np.add.at(
        counts, (game, states["in_play"]["owner"][game, place], states["in_play"]["card"][game, place]), 1
    )
    return counts


def play_out(games, **options):
    game, rng = make_game(**options), np.random.default_rng(1)
    stack = Stack.deal(game, list(range(games)))
    dealt, states = holdings(stack.states), stack.states
    for _ in range(5000):
        rows = np.flatnonzero(stack.running)
        if not len(rows):
            return
        counts = stack.legal[rows, -1]
        assert counts.min() > 0 and (stack.masks().sum(axis=1)[rows] == counts).all()
        # Every other game prefers the actions listed last, which play cards, and so fills the table.
        draws = rng.random(len(rows)) ** np.where(rows % 2, 0.15, 1)
        stack.step(stack.legal[rows, (draws * counts).astype(int)].astype(np.int64), rows)

        djs, seen = states["djs"], stack.observe(stack.to_move)
        assert (holdings(states) == dealt).all()
        assert djs["dice"].min() >= 0 and djs["dice"].max() <= 6 and djs["parallel"].min() >= 0
        assert djs["queue"]["count"].max() <= 4 and (djs["known"] <= djs["crate"]["count"]).all()
        assert (states["rewards"].sum(axis=1) == 0).all() and not states["rewards"][stack.running].any()
        assert (game.observation_low <= seen).all() and (seen <= game.observation_high).all()
    pytest.fail("a game did not end")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"crates": "printed"},
        {"crates": ("random", "printed"), "match": "identical", "start_die": 0},
        {"crates": "random", "patience": 0, "curfew": 400},
        {"crates": {"clap": 1}, "curfew": 1},
    ],
    ids=str,
)
def test_random_games(options):
    play_out(64, **options)


@pytest.mark.parametrize("card", [card.id for card in built_in_cards()])
def test_sixty_copies_of_one_card(card):
    play_out(4, crates={card: 60}, patience=0)


def test_all_120_cards_can_be_in_play():
    game = make_game(crates={"cyan-loop": 60}, curfew=1000)
    stack = Stack.deal(game, [0])
    wishes = [game.action_index(name) for name in ("done", "play cyan-loop", "draw 5", "tempo 1 6")]
    while stack.states["played"][0] < 120:
        stack.step(np.array([next(action for action in wishes if action in stack.legal_actions(0))]))
    assert stack.observe(stack.to_move).max() == 60


def test_the_standard_games_observations_are_of_unit_scale():
    batch = Batch(size=64, seed=0)
    for _ in range(200):
        assert np.abs(batch.observe()[0]).max() <= 2
        batch.step(batch.random_actions())
