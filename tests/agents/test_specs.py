import numpy as np
import pytest

import spin_env
from spin_env import agents


@pytest.fixture
def view():
    env = spin_env.env()
    env.reset(seed=0)
    return env.view()


def test_a_bare_name_means_the_newest_version():
    names = [
        agents.load(spec).name for spec in ("heuristic", "heuristic-v0", "ismcts:sims=7", "champion:sims=3")
    ]
    assert names == ["heuristic-v0", "heuristic-v0", "ismcts-v0:sims=7", "champion-v2:sims=3"]


def test_an_agent_has_one_name_however_its_settings_are_typed():
    typed = (
        "champion-v0:sims=3, temperature=1.50,style=Closer",
        "champion-v0:style=closer,temperature=1.5,sims=3",
    )
    assert [agents.load(spec).name for spec in typed] == [typed[1]] * 2


def test_a_seed_fixes_an_agents_moves(view):
    def moves(seed):
        agent = agents.load("random", seed=seed)
        np.random.seed()
        return [agent.act(view) for _ in range(20)]

    assert moves(1) == moves(1) != moves(2) and len(set(moves(1))) > 3


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("heuristc", "did you mean 'heuristic'"),
        ("heuristic-v9", "did you mean 'heuristic-v0'"),
        ("ismcts:sim=5", "did you mean 'sims'"),
        ("ismcts:sims=0", "from 1 to"),
        ("ismcts:sims=lots", "whole number"),
        ("random:sims=5", "does not search"),
        ("heuristic:temperature=2", "is none of our networks, so it takes no temperature"),
        ("champion:temperature=-1", "from 0 to 100"),
        ("champion:temperature=nan", "from 0 to 100"),
        ("champion:temperature=1,5", "unknown setting"),
        ("champion:sims=2,sims=3", "given twice"),
        ("champion:style=closr", "did you mean 'closer'"),
        ("champion:elo=800,sims=10", "elo takes no other setting"),
        ("champion:elo=high", "whole number"),
        ("rookie:elo=300", "is not a champion"),
        ("champion:network=py:my_djs:make", "takes no network"),
        ("./text.zip:sims=3", "SB3 model, which does not search"),
        ("folder", r"write \./folder"),
        ("./folder", "holds no checkpoint"),
        ("gone.safetensors", "no such file"),
        ("./text.zip", "not a whole .zip"),
        ("py:mine", "py:package.module:factory"),
        ("py:no_such_module:make", "cannot import no_such_module"),
        ("py:my_djs:mak", "did you mean 'make'"),
        ("py:my_djs:broken", "ZeroDivisionError"),
        ("py:my_djs:empty", "must return an agent or a function"),
        ("", "is a string"),
        (None, "is a string"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, cause, workplace):
    with pytest.raises(spin_env.SpinError, match=cause):
        agents.load(spec)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "folder").mkdir()
    (tmp_path / "text.zip").write_text("no zip")
    (tmp_path / "my_djs.py").write_text(
        "import spin_env\n"
        "def make(game, seed):\n"
        "    return lambda view: view.action_index('done') if (game, seed) == ('duel', 4) else 0\n"
        "def wrapped(game, seed): return spin_env.agents.load('heuristic', game, seed)\n"
        "def broken(game, seed): return 1 / 0\n"
        "def empty(game, seed): return None\n"
    )


def test_a_factory_may_return_a_function_or_an_agent(view, workplace):
    assert view.action_name(agents.load("py:my_djs:make", seed=4).act(view)) == "done"
    assert view.action_name(agents.load("py:my_djs:wrapped").act(view)).startswith("pick")


def test_an_agent_refuses_what_it_cannot_play(view):
    with pytest.raises(spin_env.SpinError, match="loaded for spin/til_dawn-v0"):
        agents.load("random", "til_dawn").act(view)
    with pytest.raises(spin_env.SpinError, match=r"view\(\), not ndarray"):
        agents.load("random").act(view.observation)
    env = spin_env.env(illegal="forfeit")
    env.reset()
    env.step(0)
    with pytest.raises(spin_env.SpinError, match="the game is over"):
        agents.load("heuristic").act(env.view())
