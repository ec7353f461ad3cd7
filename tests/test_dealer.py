"""Invented sets in every form of the environment."""

import gc
import json
import pickle
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import spin_env
from spin_env import Batch, SpinError, agents
from spin_env.games.duel.cards.invented import TEST_SEEDS, VALIDATION_SEEDS, is_for_training, training_seed
from spin_env.games.duel.game import Duel
from tests.adapters.support import assert_same, pick

DUEL = "spin/duel-v0"
SHORT = {"curfew": 2}  # games of about ten moves


def batch_games(seed, size=4, steps=60, **settings):
    batch = Batch("duel", size, seed, **SHORT, **settings)
    for _ in range(steps):
        yield [batch.stack.game_at(row) for row in range(size)]
        batch.step(batch.random_actions())


def aec_games(seed, **settings):
    env = spin_env.env(**settings)
    for game in range(12):
        env.reset(seed=None if game else seed)
        yield [env.game]


def gym_games(seed, **settings):
    env = gymnasium.make(DUEL, **settings)
    for game in range(12):
        env.reset(seed=None if game else seed)
        yield [env.unwrapped.game]


def vector_games(seed, **settings):
    envs, rng = gymnasium.make_vec(DUEL, 4, **SHORT, **settings), np.random.default_rng(0)
    envs.reset(seed=seed)
    for _ in range(30):
        yield envs.get_attr("game")
        envs.step(pick(envs.action_masks(), rng))


def sb3_games(seed, **settings):
    venv, rng = spin_env.sb3.vec_env("duel", 4, seed=seed, **SHORT, **settings), np.random.default_rng(0)
    venv.reset()
    for _ in range(30):
        yield venv.get_attr("game")
        venv.step(pick(venv.action_masks(), rng))


FORMS = [batch_games, aec_games, gym_games, vector_games, sb3_games]


def seeds_in(moments):
    return [[game.invented for game in games] for games in moments]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_deals_training_sets_that_a_seed_fixes(form):
    moments = list(form(5, invented=True))
    dealt = {game.invented: game.cards for games in moments for game in games}
    assert len(dealt) >= 12 and all(map(is_for_training, dealt))
    assert all(cards == spin_env.invent(seed).cards for seed, cards in dealt.items())
    assert seeds_in(form(5, invented=True)) == seeds_in(moments)
    assert not dealt.keys() & set(next(iter(seeds_in(form(6, invented=True)))))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("limit", "numbers"), [(2, (0, 1)), (range(7, 9), (7, 8))])
def test_training_can_be_limited_to_the_same_few_sets_whatever_the_seed(form, limit, numbers):
    for seed in (0, 1):
        dealt = set().union(*seeds_in(form(seed, invented=True, training_sets=limit)))
        assert dealt == set(map(training_seed, numbers))


@pytest.mark.parametrize("seed", [TEST_SEEDS[0], TEST_SEEDS[-1], VALIDATION_SEEDS[0], 5 + 4 * 2**32])
def test_no_position_or_limit_lets_in_a_set_that_is_kept_back(seed):
    position = Batch(size=1, seed=0, invented=True).position(0) | {"invented": seed}
    venv = spin_env.sb3.vec_env("duel", 1, invented=True)
    venv.set_options({"position": position})
    envs = [spin_env.env(invented=True), gymnasium.make(DUEL, invented=True)]
    resets = [venv.reset, lambda: Batch(size=1, invented=True).reset(positions=[position])]
    for env in (*envs, gymnasium.make_vec(DUEL, 2, invented=True)):
        resets.append(lambda env=env: env.reset(options={"position": position}))
    for reset in resets:
        with pytest.raises(SpinError, match="kept for testing or validation"):
            reset()
    with pytest.raises(SpinError, match="training_sets must hold numbers from 0"):
        spin_env.env(invented=True, training_sets=range(seed - 10_000, seed - 9_999))


def test_one_seed_gives_the_same_sets_and_deals_in_every_form():
    env, batch = spin_env.env(invented=True, **SHORT), Batch("duel", 3, 9, invented=True, **SHORT)
    gym = gymnasium.make(DUEL, invented=True, seat=0, **SHORT).unwrapped
    for game in range(4):
        for single in (env, gym):
            single.reset(seed=None if game else 9)
            assert single.position() == batch.position(0)
        while not batch.step(batch.random_actions()).done[0]:
            pass


def test_shared_sets_are_renewed_and_no_game_changes_its_cards():
    batch, deals = Batch("duel", 16, 0, invented=2, **SHORT), Counter()
    before = [batch.stack.game_at(row).invented for row in range(16)]
    assert len(set(before)) == 2
    for _ in range(300):
        done = batch.step(batch.random_actions()).done
        now = [batch.stack.game_at(row).invented for row in range(16)]
        assert [seed for seed, over in zip(now, done, strict=True) if not over] == list(
            np.array(before)[~done]
        )
        assert len(set(now)) <= 4
        deals.update(np.array(now)[done].tolist())
        before = now
    assert len(deals) > 10 and 32 <= max(deals.values()) < 40  # four games for each of a set's eight rows


def test_old_sets_are_let_go():
    def duels():
        gc.collect()
        return sum(type(each) is Duel for each in gc.get_objects())

    batch = Batch("duel", 8, 0, invented=True, training_sets=1, curfew=1)
    before, ended = duels(), 0
    while ended < 300:
        ended += batch.step(batch.random_actions()).done.sum()
    assert duels() == before and len(batch.stack.rules) <= 16


def test_each_game_plays_as_a_single_game_of_its_set_does():
    batch = Batch("duel", 4, 2, invented=True, curfew=12)
    singles = [None] * 4
    for _ in range(90):
        observations, masks, _ = batch.observe()
        actions = batch.random_actions()
        for row in range(4):
            if singles[row] is None:
                position = batch.position(row)
                singles[row] = spin_env.env(cards=spin_env.invent(position["invented"]), curfew=12)
                singles[row].reset(options={"position": position})
            assert_same(singles[row].last()[0], {"observation": observations[row], "action_mask": masks[row]})
            singles[row].step(actions[row])
        result = batch.step(actions)
        for row in np.flatnonzero(result.done):
            assert [info["score"] for info in singles[row].infos.values()] == result.scores[row].tolist()
            singles[row] = None


def test_a_vector_environments_games_are_shown_and_scored_by_their_own_cards():
    envs, rng = gymnasium.make_vec(DUEL, 3, invented=True, render_mode="ansi"), np.random.default_rng(0)
    envs.reset(seed=0)
    for _ in range(25):
        envs.step(pick(envs.action_masks(), rng))
    shown = zip(envs.call("position"), envs.render(), envs.call("scores"), envs.call("picture"), strict=True)
    for position, text, scores, picture in shown:
        alone = gymnasium.make(
            DUEL, cards=spin_env.invent(position["invented"]), render_mode="ansi"
        ).unwrapped
        alone.reset(options={"position": position})
        assert_same([alone.render(), alone.scores(), alone.picture()], [text, scores, picture])


def test_a_position_brings_its_set_along():
    source = Batch("duel", 3, 1, invented=True)
    positions = [json.loads(json.dumps(source.position(row))) for row in range(3)]
    batch, env, envs = (
        Batch("duel", 3, 2, invented=1),
        spin_env.env(invented=True),
        gymnasium.make_vec(DUEL, 2, invented=1),
    )
    batch.reset(positions=positions)
    assert_same(batch.views().cards.as_dict(), source.views().cards.as_dict())
    for single in (env, envs):
        single.reset(options={"position": positions[2]})
    assert env.position() == positions[2] == envs.call("position")[1]
    assert source.views()[1].resample(0)["invented"] == positions[1]["invented"]
    with pytest.raises(SpinError, match=r"for other cards; give cards=spin_env.invent\(\d+\)"):
        spin_env.env().reset(options={"position": positions[0]})
    with pytest.raises(SpinError, match="names no invented set"):
        env.reset(options={"position": Batch(size=1).position(0)})
    assert env.position() == positions[2]


def test_the_stored_position_with_a_set_opens_whole():
    stored = json.loads((Path(__file__).parent / "samples" / "position-duel-v2.json").read_text())
    env = spin_env.env(invented=True)
    env.reset(options={"position": stored})
    assert env.position() == stored and stored["version"] == 2


def test_a_pickled_batch_goes_on_with_the_same_sets():
    batch = Batch("duel", 4, 0, invented=2, **SHORT)
    twin = pickle.loads(pickle.dumps(batch))
    for _ in range(100):
        for each in (batch, twin):
            each.step(each.random_actions())
    assert [twin.position(row) for row in range(4)] == [batch.position(row) for row in range(4)]


def test_both_djs_get_one_of_the_sets_crates_unless_others_are_asked_for():
    names = set()
    for (game,) in aec_games(0, invented=True, patience=2):
        own, other = game.options["crates"]
        names |= {
            name for name, crate in spin_env.invent(game.invented).crates.items() if crate == own == other
        }
        assert game.options["patience"] == 2
    assert len(names) > 3
    (game,) = next(aec_games(0, invented=True, crates=["cyan", {"Clap": 2}]))
    assert game.options["crates"] == [spin_env.invent(game.invented).crates["cyan"], {"clap": 2}]
    made = Batch(Duel("random"), 1, invented=True).stack.game_at(0)
    assert made.options["crates"] == ["random", "random"]


@pytest.mark.parametrize("spec", ["random", "heuristic", "ismcts:sims=4", "allrounder", "allrounder:sims=4"])
def test_an_agent_answers_each_game_as_it_would_alone(spec):
    batch, agent, seeds = Batch("duel", 8, 4, invented=4), agents.load(spec), np.arange(8)
    for _ in range(5):
        for _ in range(9):
            batch.step(batch.random_actions())
        alone = []
        for row in range(8):
            position = batch.position(row)
            single = Batch(size=1, cards=spin_env.invent(position["invented"]))
            single.reset(positions=[position])
            alone += agent.act_batch(single.views(), row).tolist()
        assert agent.act_batch(batch.views(), seeds).tolist() == alone


def test_a_users_policy_gets_all_the_sets_in_one_call_and_a_function_each_games_own():
    counts, seen = [], []

    def first_legal(views):
        counts.append(len(views.cards.set_rules))
        return views.masks.argmax(axis=1)

    def last_legal(view):
        seen.append(view.cards.rules)
        return np.flatnonzero(view.action_mask)[-1]

    for opponent in (agents.batched(first_legal), last_legal):
        envs = gymnasium.make_vec(DUEL, 3, invented=True, inputs="cards", opponent=opponent, seat=1)
        rules = envs.reset(seed=0)[0]["rules"]
    assert counts[0] == 3 and np.array_equal(seen[:3], rules)


@pytest.mark.filterwarnings("ignore:a game was lost", "ignore:.*[Oo]bservation")  # advice on dicts and tables
@pytest.mark.parametrize("settings", [{"inputs": "cards"}, {"inputs": "cards-v0", "invented": True}])
def test_each_librarys_checker_passes(settings):
    api_test(spin_env.env(**settings), num_cycles=150)
    seed_test(lambda: spin_env.env(**settings), num_cycles=30)
    check_env(gymnasium.make(DUEL, **settings).unwrapped)
    sb3_check_env(gymnasium.make(DUEL, **settings))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_environment_behaves_as_single_ones_do(mode):
    settings, rng = {"invented": True, "inputs": "cards", **SHORT}, np.random.default_rng(0)
    ours = gymnasium.make_vec(DUEL, 3, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(DUEL, 3, "sync", {"autoreset_mode": mode}, **settings)
    assert_same(ours.reset(seed=[1, 2, 3])[0], theirs.reset(seed=[1, 2, 3])[0])
    ended = 0
    for _ in range(25):
        actions = pick(ours.action_masks(), rng)
        (*step, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        assert_same([step, info.get("final_obs")], [expected, their_info.get("final_obs")])
        assert step[0] in ours.observation_space
        ended += step[2].sum()
    assert ended > 3


def test_maskable_ppo_learns_from_cards_against_itself():
    venv = spin_env.sb3.vec_env("duel", 4, seed=0, invented=2, inputs="cards", **SHORT)
    model = MaskablePPO("MultiInputPolicy", venv, n_steps=16, n_epochs=1, policy_kwargs={"net_arch": [4]})
    venv.set_attr("opponent", model)
    assert len(model.learn(64).ep_info_buffer) > 3


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (
            lambda: spin_env.env(invented=16),
            "to limit training to 16 sets, give invented=True, training_sets=16",
        ),
        (lambda: Batch(size=5000, invented=True), "at most 4096 sets"),
        (lambda: Batch(invented=0.5), "invented, unless True, must be a whole number"),
        (lambda: Batch(training_sets=4), "give invented=True as well"),
        (lambda: Batch(invented=2, training_sets=0), "training_sets, unless it is a range, must be"),
        (lambda: Batch(invented=2, training_sets=range(0)), "at least one"),
        (lambda: Batch(invented=2, cards=spin_env.invent(0)), "leave out cards"),
        (lambda: Batch(invented=2, crates="cyna"), "did you mean 'cyan'"),
        (lambda: Batch("til_dawn", invented=2), "only the duel has invented cards"),
        (lambda: Batch(size=2, invented=2).mix_deals([(Duel(), 1)]), "chooses its own variants"),
        (lambda: spin_env.env(inputs="card"), "did you mean 'cards'"),
        (lambda: spin_env.env(inputs="cards-v1"), "did you mean 'cards-v0'"),
        (lambda: gymnasium.make_vec(DUEL, 2).set_attr("invented", True), "is fixed when"),
    ],
)
def test_bad_settings_are_refused(make, complaint):
    with pytest.raises(SpinError, match=complaint):
        make()
