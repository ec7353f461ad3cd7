"""What holds for every built-in agent, and that each is as strong as its place says."""

import numpy as np
import pytest

import spin_env
from spin_env import agents
from spin_env.agents.networks.choices import list_choices, read_inputs
from spin_env.agents.networks.encoding import encoding_for
from spin_env.agents.tactics import tactics_for
from spin_env.core.records import copy_states
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.experiments.evaluation.match import match
from spin_env.games import GAME_IDS, make_game
from spin_env.games.duel.cards.invented import invent
from tests.games.duel.scenes import AT_NINE, AT_TEN, Scene, theirs

CHEAP = {"ismcts-v0": "ismcts-v0:sims=12"}
SPECS = [
    (name, CHEAP.get(spec, spec))
    for name in GAME_IDS
    for spec in [*agents.built_in_names(name), "champion-v0:sims=12"]
] + [("duel", "allrounder:sims=12"), ("duel", "champion-v1:sims=4"), ("duel", "champion-v2:sims=16")]


def some_states(name, count=24):
    batch, kept = spin_env.Batch(name, size=1, seed=2), []
    for _ in range(count * 11):
        kept.append(copy_states(batch.stack.states))
        batch.step(batch.random_actions())
    return batch.game, np.concatenate(kept[::11])


def with_other_secrets(game, states):
    """The same games with other hidden cards, as true states."""
    others = Views(game, states).resample(np.arange(len(states)) + 100)
    assert others.tobytes() != states.tobytes()
    return others


def leaking(game, states):
    """Views that hold the true states, as no agent is ever given them."""
    views = Views(game, states)
    views.states = copy_states(states)
    return views


def crate_is_closed(game, states):
    """Picks from a crate are listed in its order, which only decides which random number breaks which tie."""
    phases = [game.to_position(states[row : row + 1])["phase"] for row in range(len(states))]
    return np.flatnonzero(~np.isin(phases, ("setup", "dig")))


@pytest.mark.parametrize(("name", "spec"), SPECS)
def test_a_move_is_legal_and_depends_on_no_other_game(name, spec):
    game, states = some_states(name)
    agent, seeds = agents.load(spec, game), np.arange(len(states))
    actions = agent.act_batch(Views(game, states), seeds)
    assert Stack(game, states).is_legal(actions, seeds).all()
    assert np.array_equal(agent.act_batch(Views(game, states, seeds[::-3]), seeds[::-3]), actions[::-3])


@pytest.mark.parametrize(("name", "spec"), SPECS)
def test_a_move_depends_on_no_hidden_card_even_if_a_view_held_them(name, spec):
    game, states = some_states(name, 60)
    states = copy_states(states, crate_is_closed(game, states))
    agent, seeds = agents.load(spec, game), np.arange(len(states))
    true, other = leaking(game, states), leaking(game, with_other_secrets(game, states))
    assert true.states.tobytes() != other.states.tobytes()
    assert np.array_equal(agent.act_batch(true, seeds), agent.act_batch(other, seeds))


@pytest.mark.parametrize(("name", "spec"), SPECS)
def test_a_released_agent_names_the_version_of_its_tactics(name, spec, monkeypatch):
    for reader in (tactics_for, encoding_for.__wrapped__):
        monkeypatch.setattr(reader, "__defaults__", ("a_later_version",))
    encoding_for.cache_clear()
    game, states = some_states(name, 2)
    assert len(agents.load(spec, game).act_batch(Views(game, states), np.arange(2))) == 2


@pytest.mark.parametrize(("name", "spec"), SPECS)
def test_predictions_are_weights_on_legal_actions(name, spec):
    game, states = some_states(name, 3)
    view, agent = Views(game, states)[2], agents.load(spec, game)
    weights = agent.predict(view.views).probabilities[0]
    assert (
        weights.sum() == pytest.approx(1) and weights.min() >= 0 and not weights[view.action_mask == 0].any()
    )
    assert agents.load(agent.name, game).name == agent.name


@pytest.mark.parametrize(("name", "version"), [("duel", "v0"), ("duel", "v1"), ("til_dawn", "v0")])
def test_tactics_read_no_hidden_card_even_when_handed_the_true_state(name, version):
    """Playouts and the trainer call them that way."""
    game, states = some_states(name, 150)
    rows, answers = np.arange(len(states)), []
    for dealt in (states, with_other_secrets(game, states)):
        counts, actions, effects = list_choices(Stack(game, dealt), version)
        order = np.lexsort((actions, np.repeat(rows, counts)))
        seen = read_inputs(Stack(game, dealt), dealt["to_move"].astype(np.int64), version)
        answers.append([counts, actions[order], effects[order], seen])
    assert all(map(np.array_equal, *answers))


def heuristic_move(scene):
    return scene.env.action_name(agents.load("heuristic").act(scene.env.view()))


def test_the_heuristic_builds_parallel_seconds():
    assert heuristic_move(Scene(me={"queue": ["e-ride", "background-beta"]})) == "play e-ride tail"


def test_the_heuristic_keeps_the_mix_clean_and_mends_it():
    assert "e-ride" not in heuristic_move(Scene(*map(theirs, AT_NINE), me={"queue": ["e-ride"]}))
    assert heuristic_move(Scene(*map(theirs, AT_NINE), "lush-pluck", "lush-pluck", spoiled=2)).startswith(
        "fade"
    )


def test_the_heuristic_closes_only_when_ahead():
    quiet, me = [*AT_NINE[:-1], "background-loop"], {"hand": ["background-loop"]}
    assert heuristic_move(Scene(*quiet, "supportive-omega", me=me)) == "play background-loop"
    assert heuristic_move(Scene(*quiet, theirs("supportive-omega"), me=me)) != "play background-loop"


def test_the_heuristic_breaks_the_countdown_when_behind():
    table = [*map(theirs, AT_TEN[:-2]), theirs("supportive-omega"), "digibrass"]
    scene = Scene(*table, theirs("hands-on-edge"), them={"queue": ["clap"]}, countdown=1)
    assert heuristic_move(scene).startswith("fade")


@pytest.mark.parametrize(
    "spec", ["ismcts", "allrounder:sims=200", *(f"champion-v{version}:sims=200" for version in range(3))]
)
def test_search_finds_a_win_that_takes_three_moves(spec):
    """Only a Riser, played with parallel seconds before the turn ends, puts player_0 ahead at the close."""
    me = {"hand": ["lowpass-riser"], "parallel": {"any": 3}, "dice": [0, 0]}
    scene = Scene(*AT_TEN[:-2], "supportive-loop", theirs("hypnotic-stab"), me=me, countdown=2)
    agent = agents.load(spec)
    while scene.outcome[0] is None and scene.position["to_move"] == 0:
        scene.env.step(agent.act(scene.env.view()))
    assert scene.outcome == ("closed", [1, -1])


@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [
        ("greedy", "random"),
        ("heuristic", "greedy"),
        ("resident", "rookie"),
        ("champion-v0", "heuristic"),
        ("champion-v1", "champion-v0"),
        ("champion-v2", "champion-v0"),
    ],
)
def test_the_ladder_is_in_order(stronger, weaker):
    assert match(stronger, weaker, 200, game=make_game(), workers=1).score_ci[0] > 0.5


@pytest.mark.parametrize("spec", ["allrounder-v0", "champion-v1", "champion-v2"])
def test_a_network_for_any_cards_plays_new_ones_better_than_the_first_champion(spec):
    cards = invent(0)
    game = make_game(cards=cards.changes, crates=cards.crates["one-of-each"])
    assert match(spec, "champion-v0", 100, game=game, workers=1).score_ci[0] > 0.5


def test_the_newest_champion_plays_another_option_better_than_its_teacher():
    assert match("champion-v2", "champion-v1", 100, game=make_game(patience=2), workers=1).score_ci[0] > 0.65
