import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils import TerminateIllegalWrapper

import spin_env
from spin_env.adapters.illegal import ForfeitWarning
from spin_env.games import GAME_IDS
from tests.playing import random_action

pytestmark = pytest.mark.filterwarnings("ignore:.*(Observation|observation)")  # PettingZoo's advice on dicts


@pytest.mark.parametrize("name", GAME_IDS)
def test_pettingzoos_own_checks(name):
    api_test(spin_env.env(name), num_cycles=400)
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
    with pytest.warns(ForfeitWarning):
        env.step(0)
    assert (env.rewards, all(env.terminations.values())) == ({"player_0": -1, "player_1": 1}, True)
    assert "player_0 forfeits" in env.render()


def test_human_rendering_prints_each_step(capsys):
    env = spin_env.env(render_mode="human")
    env.reset(seed=0)
    env.step(env.action_index("pick clap"))
    assert "queue    Clap" in capsys.readouterr().out


def test_use_before_reset_is_explained():
    for use in (
        lambda env: env.step(0),
        lambda env: env.observe("player_0"),
        lambda env: env.last(),
        lambda env: env.agent_iter(),
    ):
        with pytest.raises(spin_env.SpinError, match="call reset"):
            use(spin_env.env())


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has a registry from 1.27 on")
@pytest.mark.parametrize("name", GAME_IDS)
def test_the_registry_makes_each_game(name):
    assert pettingzoo.make("aec", GAME_IDS[name], max_cycles=9).game.name == name


def test_max_cycles_truncates_and_every_seat_then_leaves():
    env, rng, seen = spin_env.env("til_dawn", max_cycles=4), np.random.default_rng(0), []
    env.reset(seed=0)
    for _ in env.agent_iter():
        seen.append(env.last()[2:4])
        env.step(None if seen[-1][1] else random_action(env, rng))
    assert seen == [(False, False)] * 12 + [(False, True)] * 3
    with pytest.raises(spin_env.SpinError, match="call reset"):
        env.last()


def test_last_reports_a_wrappers_truncation():
    env = TerminateIllegalWrapper(spin_env.env(), illegal_reward=-1)
    env.reset(seed=0)
    env.step(0)
    assert env.last()[1:4] == (-1, True, True)
    bare = spin_env.env()  # older wrappers keep their own copies, and never reach our `last`
    bare.reset(seed=0)
    bare.truncations = dict.fromkeys(bare.agents, True)
    assert bare.last()[1:4] == (0, False, True)


def test_a_view_has_the_history_since_the_deal_or_the_position():
    env = spin_env.env()
    env.reset(seed=0)
    moves = [(0, env.action_index("pick clap")), (0, env.action_index("done"))]
    for _, action in moves:
        env.step(action)
    assert env.view().history == tuple(moves)
    env.reset(options={"position": env.position()})
    assert env.view().history == ()
