import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import spin_env
from spin_env.adapters.illegal import ForfeitWarning
from spin_env.games import GAME_IDS
from tests.adapters.support import pick
from tests.playing import first_legal

DUEL = GAME_IDS["duel"]


@pytest.mark.parametrize("game_id", GAME_IDS.values())
@pytest.mark.filterwarnings("ignore:a game was lost")  # the checkers ignore masks
def test_both_checkers_pass(game_id):
    check_env(gymnasium.make(game_id).unwrapped)
    sb3_check_env(gymnasium.make(game_id))


def test_the_learner_gets_its_losses_in_either_seat_also_on_the_opponents_move():
    env, rng, seen = gymnasium.make(DUEL), np.random.default_rng(0), set()
    for seed in range(40):
        seat, done = env.reset(seed=seed)[1]["seat"], False
        while not done:
            assert env.position()["to_move"] == seat
            _, reward, done, _, _ = env.step(pick(env.action_masks(), rng))
        assert reward == env.position()["rewards"][seat]
        seen.add((seat, reward, env.position()["to_move"] == seat))
    assert {(0, -1, False), (1, -1, False)} <= seen


def test_an_illegal_action_forfeits_unless_told_to_raise():
    env = gymnasium.make(DUEL)
    env.reset(seed=0)
    with pytest.warns(ForfeitWarning, match="mask") as warned:
        for _ in range(3):
            assert env.step(0)[1:3] == (-1, True)
            env.reset()
    assert len(warned) == 1
    env = gymnasium.make(DUEL, illegal="raise", seat=1)
    assert env.reset(seed=0)[1]["seat"] == 1
    with pytest.raises(spin_env.IllegalAction, match=r"not legal.*MaskableEvalCallback"):
        env.step(0)


def test_a_position_seats_the_learner_at_the_move():
    env = gymnasium.make(DUEL)
    assert env.reset(options={"position": {"to_move": 1, "night_clock": 7}})[1]["seat"] == 1
    assert env.position()["night_clock"] == 7


def test_an_opponent_may_be_a_function_but_must_play_legally():
    env = gymnasium.make(DUEL, seat=1, opponent=lambda view: view.action_index("done"))
    env.reset(seed=0)
    assert env.position()["djs"][0]["queue"] == []
    with pytest.raises(spin_env.SpinError, match="the opponent played an illegal action"):
        gymnasium.make(DUEL, seat=1, opponent=lambda view: 0).reset()


def test_after_the_opponent_fails_the_learner_cannot_take_its_seat():
    env = gymnasium.make(DUEL, seat=0, opponent=lambda view: 0)
    env.reset(seed=0)
    for _ in range(2):
        with pytest.raises(spin_env.SpinError, match="reset"):
            env.step(env.action_index("done"))
    with pytest.raises(spin_env.SpinError, match="reset"):
        env.view()


def test_a_seed_reaches_a_users_opponent_and_the_environment_pickles():
    def queue(env, seed):
        env.reset(seed=seed)
        return env.position()["djs"][0]["queue"]

    env = gymnasium.make(DUEL, seat=1, opponent="py:tests.playing:random_player")
    assert queue(env, 0) == queue(env, 0) == queue(pickle.loads(pickle.dumps(env)), 0) != queue(env, 1)
    assert queue(pickle.loads(pickle.dumps(gymnasium.make(DUEL, seat=1, opponent=first_legal))), 0) == []


def test_a_game_that_ends_before_the_learner_moves_is_paid_by_the_first_step():
    env, rng = gymnasium.make(DUEL, seat=0, illegal="raise"), np.random.default_rng(0)
    env.reset(seed=0)
    while not (last := env.step(pick(env.action_masks(), rng)))[2]:
        pass
    assert last[1] == -1
    assert env.reset(options={"position": env.position()})[1]["action_mask"].all()
    assert env.step(0)[1:3] == (-1, True)
    with pytest.raises(spin_env.IllegalAction, match="over"):
        env.step(0)


def test_settings_change_through_wrappers_and_bad_ones_change_nothing():
    env = gymnasium.make(DUEL, max_episode_steps=50)
    env.set_wrapper_attr("opponent", first_legal)
    env.set_wrapper_attr("seat", 1)
    for name, value in (("opponent", "nobody"), ("seat", 2), ("illegal", "ignore")):
        with pytest.raises(spin_env.SpinError):
            env.set_wrapper_attr(name, value)
    assert [env.get_wrapper_attr(name) for name in ("opponent", "seat", "illegal")] == [
        first_legal,
        1,
        "forfeit",
    ]
    env.reset(seed=0)
    assert env.unwrapped.view().history == ((0, env.unwrapped.action_index("done")),)


def test_environments_share_no_metadata():
    gymnasium.make(DUEL).metadata["render_fps"] = 60
    assert gymnasium.make(DUEL).metadata["render_fps"] == 2
