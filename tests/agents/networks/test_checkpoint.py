import json
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

import spin_env
from spin_env import agents
from spin_env.agents.built_in import LADDER
from spin_env.agents.networks.checkpoint import load_checkpoint, save_checkpoint
from spin_env.experiments.evaluation.match import match
from spin_env.games import make_game

SAMPLE = Path(__file__).parents[2] / "samples" / "run-v1" / "agent.safetensors"
BELL = {"title": "Night Bell", "kind": "synth", "bands": ["alto"], "colors": ["cyan"], "dice": 2, "vp": 3}


def rewritten(path, note=None, **tensors):
    with safe_open(SAMPLE, framework="numpy") as file:
        header = json.loads(file.metadata()["spin-env"]) | (note or {})
        stored = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    save_file(stored | tensors, path, metadata={"spin-env": json.dumps(header)})
    return path


@pytest.mark.parametrize(("run", "architecture"), [("run-v1", "perceptron"), ("run-v2", "residual")])
def test_a_stored_sample_opens_and_saves_without_change(tmp_path, run, architecture):
    game = make_game()
    checkpoint = load_checkpoint(SAMPLE.parents[1] / run / SAMPLE.name, game)
    assert (checkpoint.architecture, checkpoint.inputs) == (architecture, "v0")
    save_checkpoint(tmp_path / "copy.safetensors", checkpoint, game)
    again = load_checkpoint(tmp_path / "copy.safetensors", game)
    assert again.history == checkpoint.history and again.history["decisions"] > 0
    assert all(np.array_equal(again.weights[name], array) for name, array in checkpoint.weights.items())


@pytest.mark.parametrize("kept", [0, 5, 200, -1])
def test_a_truncated_file(tmp_path, kept):
    (tmp_path / "cut.safetensors").write_bytes(SAMPLE.read_bytes()[:kept])
    with pytest.raises(spin_env.SpinError, match="truncated"):
        agents.load(tmp_path / "cut.safetensors")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"note": {"version": 3}}, "needs a newer spin-env"),
        ({"note": {"format": "other"}}, "not a spin-env network"),
        ({"note": {"game": "spin/til_dawn-v0"}}, "made for spin/til_dawn-v0, not spin/duel-v0"),
        ({"note": {"version": 2, "architecture": "attention", "inputs": "v0"}}, "'attention' network"),
        ({"note": {"version": 2, "architecture": "perceptron", "inputs": "v9"}}, "'v9' inputs"),
        ({"note": {"version": 2, "architecture": "residual", "inputs": "v0"}}, "shapes"),
        ({"note": {"version": 2}}, "incomplete"),
        ({"second_bias": np.zeros(32, np.int32)}, "shapes"),
        ({"note": {"temperature": None}}, "incomplete"),
        ({"second": np.zeros((3, 3), np.float32)}, "shapes"),
        ({"second_bias": np.array(1, np.float32)}, "shapes"),
        ({"heads_bias": np.full(18, np.nan, np.float32)}, "out of range"),
    ],
)
def test_a_file_that_does_not_fit(tmp_path, change, cause):
    with pytest.raises(spin_env.SpinError, match=cause):
        agents.load(rewritten(tmp_path / "odd.safetensors", **change))


def test_a_network_plays_on_when_cards_are_changed_or_removed():
    changes = [{"title": "Digitom", "built_in": "change", "vp": 3}, {"title": "Clap", "built_in": "remove"}]
    game = make_game(cards=changes, crates="random")
    assert game.action_count < make_game().action_count
    assert match("champion-v0", "random", 60, game=game, workers=1).score > 0.9


def test_the_champion_plays_a_card_that_it_never_saw():
    game = make_game(cards=[BELL], crates={"night-bell": 6, "e-ride": 2, "trance-kick": 2, "digitom": 2})
    assert match("champion", "random", 100, game=game, workers=1).score > 0.8


def test_the_shipped_networks_are_small_and_say_how_they_were_made():
    files = sorted(LADDER.glob("*.safetensors"))
    assert len(files) >= 4 and sum(file.stat().st_size for file in files) < 20_000_000
    for file in files:
        history = load_checkpoint(file, make_game(file.name.split("-")[0])).history
        assert " train " in history["commands"][0] and "/tmp" not in json.dumps(history)
