"""What holds throughout seeded random games."""

import numpy as np

from spin_env.core.stack import Stack
from spin_env.games.til_dawn.engine.cards import NO_CARD, cards_in
from spin_env.games.til_dawn.engine.state import ANSWERING, NONE, PHASES, SPINNING
from spin_env.games.til_dawn.game import TilDawn
from tests.games.til_dawn.scenes import GAME, random_games, some_states


def play_out(game, count, check=lambda states: None):
    """Random games side by side, and the rewards that each seat was paid."""
    chooser, stack = np.random.default_rng(0), Stack.deal(game, np.arange(count))
    paid = np.zeros((count, 3))
    for _ in range(1000):
        rows = np.flatnonzero(stack.running)
        if not len(rows):
            return stack, paid
        counts = stack.legal[rows, -1]
        assert counts.min() > 0
        stack.step(stack.legal[rows, chooser.integers(counts)].astype(np.int64), rows)
        paid[rows] += stack.states["rewards"][rows]
        check(stack.states)
    raise AssertionError("a game did not end")


def test_cards_are_conserved_a_dj_has_a_record_and_every_game_ends():
    def check(states):
        slots, count = states["booths"]["slots"], len(states)
        inertia = np.where(states["phase"][:, None] >= ANSWERING, states["challenge"]["inertia"], NO_CARD)
        held = np.hstack([slots.reshape(count, -1), states["booths"]["library"].reshape(count, -1), inertia])
        held_bits = np.where(held == NO_CARD, 0, 1 << held.astype(np.int64))
        zones = np.column_stack([held_bits, states["deck"], states["put_away"]])
        assert (np.bitwise_or.reduce(zones, axis=1) == 2**52 - 1).all()
        assert (np.bitwise_count(zones).sum(axis=1) == 52).all()
        assert (np.bitwise_count(states["deck"]) >= 14).all()
        playing = (states["order"][:, :, None] == np.arange(3)).any(axis=1) & (states["phase"] >= SPINNING)[
            :, None
        ]
        assert ((slots[:, :, [0, 4]] != NO_CARD).any(axis=2) == playing).all()
        assert (states["chips"] >= 0).all() and (states["world_chips"] >= 0).all()

    stack, paid = play_out(GAME, 500, check)
    assert (stack.states["scene"] == 12).all()
    assert (paid == -1).all()  # nothing before dawn, and random DJs never raise the palace


def test_the_hope_reward_sums_to_hope_and_changes_no_game():
    (plain, _), (hoping, paid) = play_out(GAME, 50), play_out(TilDawn(reward="hope"), 50)
    assert (paid == hoping.states["hope"]).all() and paid.min() > 0
    assert (plain.states["hope"] == hoping.states["hope"]).all()


def test_random_games_reach_every_phase_and_take_every_action():
    assert {int(before["phase"][0]) for before, _, _ in random_games()} == set(range(len(PHASES)))
    assert {action for _, action, _ in random_games()} == set(range(GAME.action_count))


def test_hope_never_falls_and_the_world_is_never_the_dj():
    for before, _, after in random_games():
        assert (after["hope"] >= before["hope"]).all()
        s = after[0]
        assert s.order[s.turn] != NONE and not set(cards_in(s.put_away)) & set(cards_in(s.deck))
        assert PHASES[s.phase] not in ("theme", "match", "again", "favor") or s.to_move != s.order[s.turn]


def test_observations_stay_within_their_bounds():
    states = np.concatenate(some_states(1))
    for game in (GAME, TilDawn(threshold=0), TilDawn(threshold=300)):
        for seat in range(3):
            seen = Stack(game, states).observe(np.full(len(states), seat))
            assert (seen >= game.observation_low).all() and (seen <= game.observation_high).all()


def test_every_illegal_action_is_explained():
    for state in some_states(29):
        stack = Stack(GAME, state)
        for action in set(range(GAME.action_count)) - set(stack.legal_actions(0)):
            assert len(stack.refusal(0, action).partition("is not legal: ")[2]) > 10
