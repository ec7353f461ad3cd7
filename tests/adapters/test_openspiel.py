import copy
import inspect
import json
import pickle
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts, outcome_sampling_mccfr

import spin_env
import spin_env.openspiel

SHORT_DUEL = "spin_duel(curfew=12)"


def dealt(game, seed=0):
    state = game.new_initial_state()
    for byte in seed.to_bytes(4, "big"):
        state.apply_action(byte)
    return state


def played(state, *names):
    state = state.clone()
    for name in names:
        state.apply_action(state.string_to_action(name))
    return state


def walk(state, seed):
    rng = np.random.default_rng(seed)
    while not state.is_terminal():
        yield state
        state.apply_action(rng.choice(state.legal_actions()))


@pytest.mark.parametrize(
    ("name", "games"),
    [
        (SHORT_DUEL, 2),
        pytest.param("spin_til_dawn(reward=hope)", 1, marks=pytest.mark.slow),
        pytest.param("spin_duel", 3, marks=pytest.mark.slow),
        pytest.param("spin_duel(crates=random,second_crate=printed)", 2, marks=pytest.mark.slow),
        ("spin_til_dawn", 1),
    ],
)
def test_openspiels_own_checks(name, games):
    pyspiel.random_sim_test(pyspiel.load_game(name), num_sims=games, serialize=True, verbose=False)


@pytest.mark.parametrize("name", ["duel", "til_dawn"])
def test_the_parameters_are_the_games_options(name):
    game, ours = pyspiel.load_game(f"spin_{name}"), spin_env.env(name).game
    assert game.game.options == ours.options
    assert set(inspect.signature(type(ours)).parameters) <= set(game.get_parameters())


def test_each_seat_can_have_its_own_crate_and_bad_input_is_named():
    game = pyspiel.load_game("spin_duel", {"crates": "printed", "second_crate": "random"})
    assert game.game.options["crates"] == ["printed", "random"]
    for use, words in (
        (lambda: pyspiel.load_game("spin_duel(curfew=0)"), "curfew"),
        (lambda: dealt(game).apply_action(0), "not legal"),
        (lambda: game.new_initial_state().apply_action(256), "chance outcome"),
        (lambda: dealt(game).resample_from_infostate(2, lambda: 0.5), "player must be"),
        (lambda: game.new_initial_state().view(), "not dealt"),
        (lambda: game.state_from_view(dealt(pyspiel.load_game("spin_duel")).view()), "same options"),
    ):
        with pytest.raises(spin_env.SpinError, match=words):
            use()


@pytest.mark.parametrize(("name", "options"), [("duel", {}), ("til_dawn", {"reward": "hope"})])
def test_the_chance_nodes_spell_the_seed_of_the_same_game_in_pettingzoo(name, options):
    env, seed = spin_env.env(name, **options), 0x01020304
    env.reset(seed=seed)
    state, paid = dealt(pyspiel.load_game(f"spin_{name}", options), seed), 0
    rng = np.random.default_rng(0)
    while not state.is_terminal():
        assert f"player_{state.current_player()}" == env.agent_selection
        assert state.legal_actions_mask() == env.last()[0]["action_mask"].tolist()
        for seat, agent in enumerate(env.agents):
            assert state.observation_tensor(seat) == env.observe(agent)["observation"].tolist()
        action = rng.choice(state.legal_actions())
        state.apply_action(action)
        env.step(action)
        paid += np.array(list(env.rewards.values()))
    assert state.returns() == paid.tolist() and paid.any()
    assert json.loads(str(state)) == env.position()


def knowledge(state, seat):
    return (
        state.information_state_string(seat),
        state.information_state_tensor(seat),
        state.observation_string(seat),
        state.observation_tensor(seat),
        state.legal_actions(seat),
    )


def test_a_secret_move_is_in_no_other_seats_information_state():
    game = pyspiel.load_game("spin_til_dawn")
    one, other = played(dealt(game, 1), "theme valor"), played(dealt(game, 1), "theme wisdom")
    assert [knowledge(one, seat) == knowledge(other, seat) for seat in range(3)] == [True, False, True]
    assert "1: ?" in one.information_state_string(0) and "1: theme valor" in one.information_state_string(1)


def test_an_information_state_recalls_what_the_observation_has_lost():
    start = dealt(pyspiel.load_game("spin_duel"))
    picks = [start.action_to_string(action) for action in start.legal_actions()[1:3]]
    one, other = played(start, *picks), played(start, *picks[::-1])
    assert one.observation_tensor(1) == other.observation_tensor(1)
    assert one.information_state_tensor(1) != other.information_state_tensor(1)
    drawn = [played(dealt(start.get_game(), seed), "done", "done", "draw 3") for seed in (1, 2)]
    assert drawn[0].information_state_string(0) != drawn[1].information_state_string(0)
    assert drawn[0].information_state_string(1) == drawn[1].information_state_string(1)


@pytest.mark.parametrize("name", ["spin_duel(curfew=40)", "spin_til_dawn(reward=hope)"])
def test_resampling_keeps_what_a_seat_knows_and_redraws_the_rest(name):
    game = pyspiel.load_game(name)
    for move, state in enumerate(walk(dealt(game, 3), 0)):
        for seat in range(game.num_players()) if move % 17 == 0 else ():
            twin = state.resample_from_infostate(seat, lambda: 0.25)
            assert knowledge(twin, seat) == knowledge(state, seat) and twin.returns() == state.returns()
            assert str(twin) != str(state) and twin.history() == []
            again = state.resample_from_infostate(seat, lambda: 0.5).resample_from_infostate(
                seat, lambda: 0.25
            )
            assert str(again) == str(twin)  # so nothing of the true state is left in it
            assert all(
                knowledge(again, other) == knowledge(twin, other) for other in range(game.num_players())
            )


def test_a_state_pickles_and_a_view_goes_there_and_back():
    game = pyspiel.load_game("spin_duel")
    state = played(dealt(game), "done", "done", "draw 3", "draw 2")
    assert knowledge(pickle.loads(pickle.dumps(state)), 0) == knowledge(state, 0)
    twin = game.state_from_view(state.view())
    assert knowledge(twin, 0)[1:] == knowledge(state, 0)[1:] and str(twin) != str(state)


def test_a_search_finishes_and_leaves_the_state_alone():
    game, rng = pyspiel.load_game(SHORT_DUEL), np.random.RandomState(0)
    state = played(dealt(game), "done", "done")
    before = str(state)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(random_state=rng), 1.0, 60, random_state=rng)
    policy = dict(bot.get_policy(state))
    assert sorted(policy) == state.legal_actions() and sum(policy.values()) == pytest.approx(1)
    assert str(state) == before


def test_mccfr_and_the_rl_environment_run():
    game = pyspiel.load_game("spin_duel(curfew=3)")
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    for _ in range(5):
        solver.iteration()
    assert sum(solver.average_policy().action_probabilities(dealt(game)).values()) == pytest.approx(1)
    env = rl_environment.Environment(game)
    step = env.reset()
    while not step.last():
        assert len(step.observations["info_state"][0]) == game.information_state_tensor_size()
        step = env.step([step.observations["legal_actions"][step.current_player()][-1]])
    assert sum(step.rewards) == 0


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("clone", [pickled, copy.copy, copy.deepcopy])
@pytest.mark.parametrize("name", [SHORT_DUEL, "spin_til_dawn(reward=hope)"])
def test_a_copy_of_a_game_or_an_observer_works_like_its_original(name, clone):
    game = pyspiel.load_game(name)
    twin, state = clone(game), dealt(game, 3)
    assert str(twin) == str(game) and str(dealt(twin, 3)) == str(state)
    observer = clone(game.make_py_observer(pyspiel.IIGObservationType(perfect_recall=True)))
    observer.set_from(state, 0)
    assert observer.tensor.any() and observer.tensor.tolist() == state.information_state_tensor(0)


def test_a_pickled_game_keeps_its_crate_when_the_file_changes(tmp_path):
    crate = tmp_path / "mine.txt"
    crate.write_text("9 Clap")
    game = pyspiel.load_game("spin_duel", {"crates": str(crate)})
    saved = pickle.dumps(game)
    crate.write_text("9 DigiTom")
    assert str(dealt(pickle.loads(saved))) == str(dealt(game))


def test_a_saved_state_and_solver_go_on_in_a_new_process():
    game = pyspiel.load_game(SHORT_DUEL)
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    solver.iteration()
    code = (
        "import pickle, sys; state, solver = pickle.load(sys.stdin.buffer); solver.iteration(); print(state)"
    )
    saved = pickle.dumps((dealt(game), solver))
    done = subprocess.run([sys.executable, "-c", code], input=saved, capture_output=True)
    assert done.stdout.decode().strip() == str(dealt(game)), done.stderr
