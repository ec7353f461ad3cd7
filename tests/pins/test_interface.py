"""The documented interface: whatever `interface.toml` lists must stay, and anything may be added.

Only the public surface is used, so that no move of an internal module needs an edit here.
"""

import contextlib
import csv
import functools
import io
import json
import os
import pkgutil
import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest
from safetensors import safe_open

import spin_env
from spin_env.experiments.cli import main

PINNED = tomllib.loads(Path(__file__).with_name("interface.toml").read_text(encoding="utf-8"))
GAMES = ("duel", "til_dawn")


def require(pinned, found, where):
    missing = [name for name in pinned if name not in found]
    assert not missing, f"{where} has lost: {', '.join(missing)}"


def paths(value, prefix=""):
    """Every key in nested JSON, as `a.b`. The items of a list share its path."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{prefix}{key}"
            yield from paths(item, f"{prefix}{key}.")
    elif isinstance(value, list):
        for item in value:
            yield from paths(item, prefix)


def printed(run, what, status=0):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            ended = run()
        except SystemExit as stop:
            ended = stop.code
    assert (ended or 0) == status, f"`{what}` ended with {ended}: {err.getvalue()[-600:]}"
    return out.getvalue()


def command(line, status=0):
    return printed(lambda: main(shlex.split(line)), f"spin-env {line}", status)


def offered(help_text):
    """The flags that a help text defines, and not those that it only mentions."""
    heads = re.findall(r"^  (-\S+(?: \S+)*)", help_text, re.MULTILINE)
    return set(re.findall(r"--[\w-]+", " ".join(heads)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A user's working folder, with the files that the commands are given."""
    path = tmp_path_factory.mktemp("interface")
    for name, text in PINNED["inputs"].items():
        (path / name).write_text(text, encoding="utf-8")
    (path / "run.pid").write_text(str(os.getpid()))  # for the agent that presses Ctrl-C
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path)
        patch.syspath_prepend(path)
        yield path
    sys.modules.pop("pinned_dj", None)
    output.cache_clear()


# Python


@pytest.mark.parametrize("name", PINNED["python"]["imports"])
def test_a_name_imports(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        pytest.fail(f"{name} cannot be imported: {error}")


def started(env):
    env.reset(seed=0)
    return env


def finished(env):
    for step, _ in enumerate(started(env).agent_iter()):
        seen, _, terminated, _, _ = env.last()
        if terminated:
            return env
        legal = seen["action_mask"].nonzero()[0]
        env.step(legal[step % len(legal)])


def forfeited(venv):
    venv.reset()
    return venv.step(venv.action_masks().argmin(axis=1))


class Examples(dict):
    """What the expressions in `interface.toml` may name. Each is made when first named."""

    def __init__(self, game):
        super().__init__(game=game, id=f"spin/{game}-v0", started=started, forfeited=forfeited)
        self.update(spin_env=spin_env, gymnasium=gymnasium, pettingzoo=pettingzoo)

    def __missing__(self, name):
        game, game_id = self["game"], self["id"]
        self[name] = {
            "env": lambda: started(spin_env.env(game)),
            "ended": lambda: finished(spin_env.env(game)),
            "view": lambda: self["env"].unwrapped.view(),
            "batch": lambda: spin_env.Batch(game, 2, 0),
            "result": lambda: self["batch"].step(self["batch"].random_actions()),
            "gym": lambda: started(gymnasium.make(game_id, opponent="random")),
            "vector": lambda: started(gymnasium.make_vec(game_id, 2, opponent="random")),
        }[name]()
        return self[name]


@pytest.mark.parametrize("game", GAMES)
def test_the_documented_calls_work(game, folder):
    lost = []
    for expression in PINNED["python"]["both"] + PINNED["python"][game]:
        try:
            value = eval(expression, {}, Examples(game))
            if value is None or (isinstance(value, bool | np.bool_) and not value):
                lost.append(f"{expression} is {value}")
        except Exception as error:
            lost.append(f"{expression} raises {error!r}")
    assert not lost, "\n".join([f"{game} has lost:", *lost])


@pytest.mark.parametrize("game", GAMES)
def test_the_built_in_agents_load_by_full_and_bare_name(game):
    for name in PINNED["agents"][game]:
        for spec in (name, name.partition("-v")[0]):
            spin_env.agents.load(spec, game=game)  # a refusal names the spec


@pytest.mark.parametrize(("variable", "inside"), PINNED["cache"].items())
def test_a_variable_places_the_cache(variable, inside, tmp_path):
    settings = {name: value for name, value in os.environ.items() if name not in PINNED["cache"]}
    settings |= {variable: str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path), "NUMBA_DISABLE_JIT": "0"}
    cache = tmp_path / inside
    # Compiling is slow, so it plays only if the import has not yet touched the cache.
    code = (
        "import glob, sys, spin_env; env = spin_env.env('til_dawn'); "
        "glob.glob('*', root_dir=sys.argv[1]) or env.reset(seed=0)"
    )
    subprocess.run([sys.executable, "-c", code, cache], env=settings, check=True)
    assert list(cache.glob("*")), f"the cache no longer follows {variable}"


# Commands


@pytest.mark.parametrize("name", PINNED["flags"])
def test_a_command_has_its_flags(name):
    require(PINNED["flags"][name], offered(command(f"{name} --help")), f"spin-env {name}")


@pytest.mark.parametrize("name", ["train", "exploit"])
def test_every_training_setting_is_a_flag(name):
    flags = ["--" + key.replace("_", "-") for key in tomllib.loads(PINNED["inputs"]["settings.toml"])]
    require(flags, offered(command(f"{name} --help")), f"spin-env {name}")


@pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")
@pytest.mark.parametrize("module", PINNED["modules"])
def test_a_module_runs_with_its_flags(module, monkeypatch):
    def run():
        try:
            runpy.run_module(module, run_name="__main__")
        except ImportError as error:
            pytest.fail(f"python -m {module} does not run: {error}")

    monkeypatch.setattr(sys, "argv", [module, "--help"])
    text = printed(run, f"python -m {module} --help")
    assert "usage:" in text, f"python -m {module} is no longer a command"
    require(PINNED["modules"][module], offered(text), f"python -m {module}")


def test_the_spin_env_program_is_declared():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    require(["spin-env"], project["project"]["scripts"], "pyproject.toml's scripts")
    require(PINNED["extras"], project["project"]["optional-dependencies"], "pyproject.toml's extras")


# What is printed and written


@functools.cache
def output(line, status=0):
    """Several entries read what one command wrote, and it runs only for the first."""
    return command(line, status)


def read(path):
    if path.is_dir():
        return {entry.name: None for entry in path.iterdir()}
    if path.suffix == ".safetensors":
        with safe_open(path, "np") as file:
            return {key: json.loads(text) for key, text in file.metadata().items()}
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    if path.suffix == ".csv":
        return list(csv.DictReader(lines))
    if path.suffix == ".jsonl":
        header, *deals = map(json.loads, lines)
        return {"header": header, "deal": deals}
    return json.loads("\n".join(lines))


def produced(entry):
    if "python" in entry:
        return eval(entry["python"], {}, Examples(entry["game"]))
    text = output(entry["run"], entry.get("status", 0))
    if "file" not in entry:
        return json.loads(text)
    files = sorted(Path().glob(entry["file"]))
    assert files, f"`spin-env {entry['run']}` no longer writes {entry['file']}"
    return [read(file) for file in files]


@pytest.mark.parametrize("name", PINNED["keys"])
def test_an_output_has_its_keys(name, folder, monkeypatch):
    entry = PINNED["keys"][name]
    monkeypatch.setattr(sys, "stdin", io.StringIO(entry.get("typed", "")))
    like = PINNED["keys"][entry["like"]]["keys"] if "like" in entry else []
    value = produced(entry)
    require(like + entry["keys"], set(paths(value)), name)
    for path, expected in entry.get("values", {}).items():
        found = functools.reduce(dict.get, path.split("."), value[0] if "file" in entry else value)
        assert found == expected, f"{name} has {path} = {found!r}, not {expected!r}"
