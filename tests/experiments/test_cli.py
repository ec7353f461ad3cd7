"""Each command also runs as `python experiments/COMMAND.py`."""

import subprocess
import sys
from pathlib import Path

from spin_env.experiments.cli import COMMANDS

FOLDER = Path(__file__).parents[2] / "experiments"


def test_no_script_imports_a_neighbour_in_place_of_a_module_of_the_same_name():
    """Python puts a script's folder first on the path, where `statistics` is ours."""
    code = f"""
import importlib, sys
sys.path.insert(0, {str(FOLDER)!r})
for command in {list(COMMANDS)!r}:
    importlib.import_module("spin_env.experiments." + command)
print(*sys.modules)
"""
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    neighbours = {path.stem for path in FOLDER.iterdir()}
    assert "statistics" in neighbours and not neighbours & set(imported.split())
