"""What an installed copy is made of. `.ci/run` also installs it for real."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import spin_env

ROOT = Path(__file__).parents[1]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def source_folders():
    for package, folder in SETUP["package-dir"].items():
        for marker in (ROOT / folder).rglob("__init__.py"):
            yield ".".join([package, *marker.parent.relative_to(ROOT / folder).parts]), marker.parent


def test_every_package_is_listed_and_inside_spin_env():
    assert sorted(SETUP["packages"]) == sorted(name for name, _ in source_folders())
    assert all(name.split(".")[0] == "spin_env" for name in SETUP["packages"])


def test_every_data_file_is_shipped():
    patterns = SETUP["package-data"]["*"]
    shipped = {
        file for _, folder in source_folders() for pattern in patterns for file in folder.glob(pattern)
    }
    present = {
        file
        for folder in SETUP["package-dir"].values()
        for file in (ROOT / folder).rglob("*")
        if file.is_file()
    }
    assert {file for file in present if file.suffix not in (".py", ".pyc")} <= shipped


def test_no_test_skips_itself_for_a_library_that_no_make_target_installs():
    pinned = re.findall(r"^([\w.-]+)==", (ROOT / "constraints.txt").read_text(), re.M)
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("*.py"))
    asked = set(re.findall(r'importorskip\(\s*"(\w+)', tests))
    assert asked and asked <= {name.lower().replace("-", "_") for name in pinned}


def test_playing_imports_nothing_heavy_and_a_missing_extra_is_named():
    code = """
import sys
for name in ("torch", "stable_baselines3", "matplotlib", "fastapi", "distributed"):
    sys.modules[name] = None
import spin_env
from spin_env.experiments.cli import main
env = spin_env.env()
env.reset(seed=0)
env.step(spin_env.agents.load("champion").act(env.view()))
assert "pydantic" not in sys.modules and "PIL" not in sys.modules
sys.exit(main(["train", "--out", "never-made"]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2 and "pip install '.[train]'" in done.stderr, done.stderr


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_python_that_is_too_old_is_named_and_leaves_no_environment(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = project["requires-python"].removeprefix(">=")
    too_old = (3, int(needed.split(".")[1]) - 1, 9)
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.version_info = {too_old}\n")
    command = ["make", "demo", f"PYTHON={sys.executable}", f"VENV={tmp_path / 'venv'}"]
    settings = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)
    assert done.returncode and f"needs Python {needed} or later" in done.stderr, done.stderr
    assert "make demo PYTHON=" in done.stderr and not (tmp_path / "venv").exists()


def test_dir_lists_the_public_names_alone_and_each_has_help():
    names = set(dir(spin_env)) - {"__version__"}
    assert {"train", "match", "rate", "env", "Batch", "agents"} <= names
    for name in names:
        thing = getattr(spin_env, name)
        assert getattr(thing, "__module__", thing.__name__).startswith("spin_env") and thing.__doc__, name
    assert not names & {"core", "games", "SpinEnv", "register_ids"}
