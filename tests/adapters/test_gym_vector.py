"""The vector form, held to what Gymnasium's own `SyncVectorEnv` does with single environments."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import spin_env
from spin_env.games import GAME_IDS
from tests.adapters.support import SHORT, Diarist, assert_same, pick
from tests.playing import first_legal

DUEL = GAME_IDS["duel"]


@pytest.mark.parametrize("game_id", GAME_IDS.values())
def test_the_vector_form_plays_the_single_forms_games_and_resets_on_the_next_step(game_id):
    single, vector, rng = (
        gymnasium.make(game_id),
        gymnasium.make_vec(game_id, num_envs=3),
        np.random.default_rng(0),
    )
    assert type(vector).__name__ == "SoloVectorEnv"
    assert np.array_equal(single.reset(seed=3)[0], vector.reset(seed=3)[0][0])
    done, endings = False, 0
    while endings < 2:
        actions = pick(vector.action_masks(), rng)
        observations, rewards, terminated, truncated, _ = vector.step(actions)
        seen, reward, done = (single.reset()[0], 0, False) if done else single.step(actions[0])[:3]
        assert np.array_equal(seen, observations[0]) and (reward, done) == (rewards[0], terminated[0])
        assert not truncated.any()
        endings += done


@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 5}])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_agrees_with_gymnasiums_own(mode, limit):
    ours = gymnasium.make_vec(DUEL, 3, autoreset_mode=mode, **SHORT, **limit)
    theirs = gymnasium.make_vec(DUEL, 3, "sync", {"autoreset_mode": mode}, **SHORT, **limit)
    assert ours.autoreset_mode == ours.metadata["autoreset_mode"] == mode
    assert_same(ours.reset(seed=[5, 9, 2]), theirs.reset(seed=[5, 9, 2]))
    rng, ends = np.random.default_rng(0), 0
    for _ in range(50):
        actions = pick(ours.action_masks(), rng)
        got, wanted = ours.step(actions), theirs.step(actions)
        masks = wanted[4].get("final_info", wanted[4])["action_mask"]
        masks[wanted[2]] = 1  # a mask of zeros would break a policy that is asked about an ended game
        if "final_info" in got[4]:
            for key in ("seat", "action_mask"):
                got[4]["final_info"][key][~got[4]["_final_info"]] = 0
        assert_same(got, wanted)
        ended = got[2] | got[3]
        ends += (got[3] if limit else got[2]).sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            with pytest.raises(spin_env.IllegalAction, match="call reset"):
                ours.step(actions)
            assert_same(*(env.reset(options={"reset_mask": ended})[0] for env in (ours, theirs)))
    assert ends >= 6


def test_a_reset_mask_restarts_and_reseeds_only_its_games():
    envs, rng = RecordEpisodeStatistics(gymnasium.make_vec(DUEL, 3)), np.random.default_rng(0)
    info = envs.reset(seed=0)[1]
    for _ in range(6):
        before, _, _, _, info = envs.step(pick(info["action_mask"], rng))
    twin = copy.deepcopy(envs.unwrapped)
    after = envs.reset(seed=7, options={"reset_mask": np.array([False, True, False])})[0]
    assert_same(after[[0, 2]], before[[0, 2]])
    assert_same(after[1], gymnasium.make_vec(DUEL, 3).reset(seed=7)[0][1])
    assert envs.episode_lengths.tolist() == [6, 0, 6]
    envs.reset()
    twin.reset()
    assert [a == b for a, b in zip(envs.unwrapped.call("position"), twin.call("position"), strict=True)] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(
    "bad",
    [
        {"options": {"reset_mask": np.array([1, 0])}},
        {"options": {"reset_mask": np.array([True])}},
        {"options": {"position": {"to_move": 7}}},
        {"options": "position"},
        {"seed": [1]},
        {"seed": [1, -1]},
        {"seed": 0.5},
    ],
)
def test_a_bad_reset_changes_nothing(bad):
    envs = gymnasium.make_vec(DUEL, 2)
    envs.reset(seed=0)
    twin = copy.deepcopy(envs)
    with pytest.raises(spin_env.SpinError):
        envs.reset(**{"seed": 4, **bad})
    assert envs.call("position") == twin.call("position")
    envs.reset()
    twin.reset()
    assert envs.call("position") == twin.call("position")


def test_a_position_goes_to_the_games_of_the_mask():
    envs = gymnasium.make_vec(DUEL, 3)
    envs.reset(seed=0)
    options = {"position": {"to_move": 1, "night_clock": 77}, "reset_mask": np.array([True, False, True])}
    assert envs.reset(options=options)[1]["seat"][[0, 2]].tolist() == [1, 1]
    assert [position["night_clock"] for position in envs.call("position")] == [77, 0, 77]
    assert envs.call("view")[2].history == ()


def test_call_get_attr_and_set_attr_reach_each_game():
    envs = gymnasium.make_vec(DUEL, 3, seat=1, render_mode="ansi")
    envs.set_attr("opponent", [first_legal, "heuristic", first_legal])
    assert envs.get_attr("opponent") == (first_legal, "heuristic", first_legal)
    envs.reset(seed=0)
    assert [len(position["djs"][0]["queue"]) > 0 for position in envs.call("position")] == [
        False,
        True,
        False,
    ]
    assert_same(envs.call("action_masks"), envs.action_masks())
    assert envs.render()[0] != envs.render()[1]
    envs.seat = 0
    assert envs.reset()[1]["seat"].tolist() == [0, 0, 0]
    with pytest.raises(spin_env.SpinError, match="expected 3 values"):
        envs.set_attr("seat", [0, 1])


@pytest.mark.parametrize(("name", "options", "steps"), [("duel", {"curfew": 6}, 40), ("til_dawn", {}, 150)])
def test_a_factory_makes_an_opponent_for_each_game_and_seat(name, options, steps):
    envs = gymnasium.make_vec(GAME_IDS[name], 2, opponent="py:tests.adapters.support:Diarist", **options)
    rng, games, Diarist.made = np.random.default_rng(0), 0, 0
    envs.reset(seed=0)
    for _ in range(steps):
        games += envs.step(pick(envs.action_masks(), rng))[2].sum()
    others = envs.get_attr("game")[0].seats - 1
    assert games >= 2 and games * others <= Diarist.made <= (games + 2) * others
