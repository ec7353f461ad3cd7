import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import spin_env
from spin_env.games import GAME_IDS
from tests.playing import random_action

pytestmark = pytest.mark.filterwarnings("ignore:.*(Observation|observation)")  # PettingZoo's advice on dicts


@pytest.mark.parametrize("name", GAME_IDS)
def test_pettingzoos_own_checks(name):
    api_test(pettingzoo.make("aec", GAME_IDS[name]), num_cycles=400)
    seed_test(lambda: spin_env.env(name))
    render_test(lambda **settings: spin_env.env(name, **settings))


@pytest.mark.parametrize(("name", "options"), [("duel", {}), ("til_dawn", {"reward": "hope"})])
def test_last_gives_each_seat_all_of_its_rewards(name, options):
    env, rng, paid_any = spin_env.env(name, **options), np.random.default_rng(0), False
    for seed in range(6):
        env.reset(seed=seed)
        received, paid = dict.fromkeys(env.agents, 0.0), dict.fromkeys(env.agents, 0.0)
        for agent in env.agent_iter():
            _, reward, terminated, truncated, _ = env.last()
            received[agent] += reward
            assert truncated is False
            env.step(None if terminated else random_action(env, rng))
            for other, amount in () if terminated else env.rewards.items():
                paid[other] += amount
        assert received == pytest.approx(paid)
        paid_any |= any(paid.values())
    assert paid_any


def test_only_the_mover_has_a_mask_and_arrays_are_fresh():
    env = spin_env.env()
    env.reset(seed=0)
    first = env.observe("player_0")
    assert first["action_mask"].any() and not env.observe("player_1")["action_mask"].any()
    for key, array in env.observe("player_0").items():
        assert not np.shares_memory(array, first[key])


def test_forfeit():
    env = spin_env.env(illegal="forfeit", render_mode="ansi")
    env.reset(seed=0)
    env.step(0)
    assert (env.rewards, all(env.terminations.values())) == ({"player_0": -1, "player_1": 1}, True)
    assert "player_0 forfeits" in env.render()


def test_human_rendering_prints_each_step(capsys):
    env = spin_env.env(render_mode="human")
    env.reset(seed=0)
    env.step(env.action_index("pick clap"))
    assert "queue    Clap" in capsys.readouterr().out


def test_use_before_reset_is_explained():
    for use in (lambda env: env.step(0), lambda env: env.observe("player_0"), lambda env: env.last()):
        with pytest.raises(spin_env.SpinError, match="call reset"):
            use(spin_env.env())
