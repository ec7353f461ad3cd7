"""`spin_env.train` and `spin_env.exploit`, with a user's callbacks, networks and opponents."""

import inspect
import json
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import spin_env
from spin_env import SpinError, agents
from spin_env.agents import built_in
from spin_env.experiments.cli import main
from spin_env.experiments.training.league import opponents
from tests.experiments.training.support import BRIEF, SMALL, flags, state, train, weights

SAMPLES = Path(__file__).parents[2] / "samples"


class Tiny(nn.Module):
    def __init__(self, observation_size, action_count, seats, spoil=lambda logits, values: (logits, values)):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(observation_size, 4), nn.BatchNorm1d(4), nn.Dropout(0.1))
        self.policy, self.value, self.unused = (
            nn.Linear(4, action_count),
            nn.Linear(4, seats),
            nn.Linear(1, 1),
        )
        self.spoil = spoil

    def forward(self, observations, masks):
        hidden = self.body(observations)
        return self.spoil(self.policy(hidden).masked_fill(~masks, -torch.inf), self.value(hidden))


def first_legal(view):
    return view.action_mask.argmax()


def test_the_function_and_the_command_train_the_same_agent(tmp_path, capsys):
    agent = train(tmp_path / "a", seed=3, entropy=np.float64(0.05), curfew=60)
    printed, said = capsys.readouterr()
    assert (
        not printed
        and all("compiling" in line for line in said.splitlines())
        and agent.game.options["curfew"] == 60
    )
    words = ["--seed=3", "--entropy=0.05", "--option=curfew=60", "--steps=500", *flags(BRIEF | SMALL)]
    assert main(["train", f"--out={tmp_path / 'b'}", *words]) == 0
    assert weights(tmp_path / "a") == weights(tmp_path / "b")
    assert "entropy=" in agent.checkpoint.history["commands"][0]


def test_help_shows_every_keyword():
    for name in inspect.signature(spin_env.train).parameters.keys() - {"out"}:
        assert f"{name}:" in spin_env.train.__doc__ or f"`{name}`" in spin_env.train.__doc__
    assert inspect.signature(spin_env.train).parameters["move_seconds"].default == 60


def test_on_update_gets_flat_numbers_and_only_true_stops_the_run(tmp_path):
    seen = []
    train(
        tmp_path,
        steps=10**5,
        workers=1,
        on_update=lambda figures: seen.append(figures) or len(seen) == 3 or "a run",
    )
    assert [figures["updates"] for figures in seen] == [1, 2, 3] and state(tmp_path).totals.updates == 3
    assert {"decisions", "seconds", "train/entropy", "league/1 heuristic-v0"} <= seen[0].keys()
    assert {type(value) for figures in seen for value in figures.values()} == {int, float}
    with pytest.raises(ZeroDivisionError):
        train(tmp_path, resume=True, steps=10**5, workers=1, on_update=lambda _: 1 / 0)
    assert state(tmp_path).totals.updates == 4


@pytest.mark.parametrize(
    "keywords", [{"network": Tiny}, pytest.param({"algo": "sb3"}, marks=pytest.mark.slow)]
)
def test_the_callers_process_is_left_as_it_was(tmp_path, keywords):
    def surroundings():
        generators = (
            random.getstate(),
            np.random.get_state()[1].tobytes(),
            torch.get_rng_state().numpy().tobytes(),
        )
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)]
        checks = torch.distributions.Distribution._validate_args
        return generators, handlers, torch.get_num_threads(), sys.float_info.min / 2, checks

    torch.set_num_threads(2)
    try:
        before = surroundings()
        settings = {} if "algo" in keywords else BRIEF | {"opponents": [first_legal]}
        spin_env.train(tmp_path, steps=1, progress=False, **keywords, **settings)
        assert surroundings() == before
    finally:
        torch.set_num_threads(1)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"entropi": 0.1}, "did you mean 'entropy'"),
        ({"opponent": "rookie"}, "did you mean 'opponents'"),
        ({"target": "rookie"}, "unknown keyword 'target'"),
        ({"minutes": 1}, "not both"),
        ({"steps": 1e6}, "steps: Input should be a valid integer"),
        ({"steps": None, "minutes": "10"}, "minutes: Input should be a valid number"),
        ({"on_update": "print"}, "on_update must be a function"),
        ({"workers": 0}, "workers must be"),
        ({"network": Tiny(1, 1, 1)}, "returns a torch.nn.Module, not a Tiny"),
        ({"network": lambda: None}, "raised TypeError"),
        ({"network": lambda *sizes: None}, "returned None"),
        ({"network": lambda size, *more: Tiny(size + 1, *more)}, r"given float32 of shape \(5, 922\)"),
        (
            {"network": lambda *sizes: Tiny(*sizes, lambda a, b: (a, b[:, 0]))},
            r"values of shape \(5, 2\).*\(5,\)",
        ),
        ({"network": lambda *sizes: Tiny(*sizes, lambda a, b: a)}, r"logits of shape \(5, 314\)"),
        ({"network": lambda *sizes: Tiny(*sizes, lambda a, b: (a, b * torch.nan))}, "returned NaN"),
        ({"network": Tiny, "invented": 0.5}, "cannot learn invented cards"),
        ({"network": Tiny, "blocks": 2}, "blocks shapes our network"),
        ({"network": Tiny, "start_from": "rookie"}, "a run of that same network"),
    ],
)
def test_bad_keywords_are_refused_before_anything_is_written(tmp_path, keywords, cause):
    with pytest.raises(SpinError, match=cause):
        train(tmp_path / "run", **keywords)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("game", ["duel", "til_dawn"])
def test_a_users_network_trains_resumes_loads_and_is_exploited(tmp_path, game):
    agent = train(tmp_path, network=Tiny, game=game, steps=700)
    before, views = state(tmp_path), spin_env.Batch(game, 8, seed=0).views()
    assert isinstance(agent.module, Tiny) and before.snapshots and before.weights["body.1.running_mean"].any()
    assert (
        agents.load(tmp_path, game, network=Tiny).act_batch(views, 1).tolist()
        == agent.act_batch(views, 1).tolist()
    )
    with pytest.raises(SpinError, match="network=make"):
        agents.load(tmp_path, game)
    with pytest.raises(SpinError, match="not trained with this network"):
        agents.load(
            tmp_path, game, network=lambda *sizes: Tiny(*sizes).requires_grad_(False).apply(forget_unused)
        )
    with pytest.raises(SpinError, match=r"your own network \(Tiny\)"):
        train(tmp_path, resume=True)
    train(tmp_path, resume=True, network=Tiny, steps=before.totals.decisions + 1)
    after = state(tmp_path)
    assert after.moments["step"]["value.bias"] == before.moments["step"]["value.bias"] + 2
    assert not np.array_equal(after.weights["policy.weight"], before.weights["policy.weight"])
    response = spin_env.exploit(agent, warm_start=True, steps=1, games=6, progress=False, **BRIEF)
    assert (
        isinstance(response.agent.module, Tiny) and response.to_dict()["warm_start"] and response.games == 6
    )


def forget_unused(module):
    if isinstance(module, Tiny):
        del module.unused


def test_the_stored_checkpoint_of_a_users_network_plays():
    agent = agents.load(SAMPLES / "user-network-v2.safetensors", "til_dawn", network=Tiny)
    view = spin_env.Batch("til_dawn", 1, seed=0).views()[0]
    assert (
        agent.predict(view.views).probabilities[0, view.action_mask == 1].sum() == pytest.approx(1)
        and view.action_mask[agent.act(view)]
    )


def test_a_network_that_turns_to_nan_leaves_the_last_checkpoint(tmp_path):
    updates = []

    def make(*sizes):
        return Tiny(*sizes, lambda logits, values: (logits, values * (torch.nan if len(updates) == 2 else 1)))

    with pytest.raises(SpinError, match="returned NaN"):
        train(tmp_path, network=make, steps=2000, checkpoint_seconds=1e-6, on_update=updates.append)
    assert state(tmp_path).totals.updates == 2


def test_each_game_and_seat_of_an_opponent_has_an_instance_of_its_own(tmp_path):
    players = []

    def make(game, seed):
        histories = []
        players.append(histories)
        return lambda view: histories.append((view.seat, view.history)) or first_legal(view)

    spin_env.exploit(make, steps=1200, games=6, progress=False, curfew=12, **BRIEF, **SMALL)
    assert sum(len(histories) > 1 for histories in players) > 2 * BRIEF["envs"]
    for histories in players:
        for (seat, earlier), (same_seat, later) in zip(histories, histories[1:]):  # noqa: B905, RUF007
            assert seat == same_seat and len(later) > len(earlier) and later[: len(earlier)] == earlier


def test_a_batched_opponent_answers_many_games_at_once_and_is_given_again_to_resume(tmp_path):
    sizes = []
    policy = agents.batched(lambda views: sizes.append(len(views)) or views.masks.argmax(1))
    train(tmp_path, opponents=[policy], self_play=0.0, envs=128, snapshots=0)
    assert max(sizes) > 8
    with pytest.raises(SpinError, match="must be given again"):
        train(tmp_path, resume=True)
    sizes.clear()
    train(tmp_path, resume=True, opponents=[policy], steps=state(tmp_path).totals.decisions + 1)
    assert sizes


def test_an_opponents_file_is_fixed_for_the_whole_run(tmp_path):
    live, run, views = tmp_path / "live.safetensors", tmp_path / "run", spin_env.Batch(size=8, seed=0).views()
    shutil.copy(SAMPLES / "run-v1" / "agent.safetensors", live)
    first = agents.load(live)

    def replace(_):
        shutil.copy(SAMPLES / "run-v2" / "agent.safetensors", live)

    def respond(**keywords):
        result = spin_env.exploit(str(live), out=run, games=20, progress=False, **keywords)
        again = spin_env.match(result.agent, first, 20, workers=1)
        assert (result.trained.score, result.trained.mean_moves) == (again.score, again.mean_moves)

    respond(steps=200, on_update=replace, **BRIEF, **SMALL)
    assert agents.load(live).act_batch(views, 0).tolist() != first.act_batch(views, 0).tolist()
    respond(steps=400, resume=True)
    live.unlink()
    respond(steps=600, resume=True)


def test_a_run_does_not_resume_against_changed_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = tmp_path / "changing_dj.py"
    source.write_text("def make(game, seed): return lambda view: view.action_mask.argmax()")
    train("run", opponents="py:changing_dj:make", steps=1)
    source.write_text("def make(game, seed): return lambda view: view.action_mask.nonzero()[0][-1]")
    with pytest.raises(SpinError, match="has changed since this run began"):
        train("run", resume=True, steps=1000)


def test_an_opponent_that_hangs_or_fails_neither_stalls_nor_ends_the_run(tmp_path, capsys):
    asked = []

    def hang(view):
        asked.append(view)
        time.sleep(60)

    train(
        tmp_path, opponents=[hang, lambda view: 1 / 0], move_seconds=0.05, self_play=0.0, envs=64, steps=1500
    )
    notes = capsys.readouterr().err
    assert "hang keeps running out of time" in notes and notes.count("ZeroDivisionError") == 1
    assert len(asked) < opponents.MAX_TIME_OUTS + 8 and state(tmp_path).totals.decisions >= 1500
    with pytest.raises(SpinError, match="longer for a move"):
        spin_env.exploit(hang, move_seconds=0.05, steps=1000, progress=False, **BRIEF)


def test_ctrl_c_is_heard_while_an_opponent_thinks(tmp_path):
    updates = []

    def interrupted(view):
        if updates:
            signal.raise_signal(signal.SIGINT)
            time.sleep(60)
        return first_legal(view)

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, opponents=[interrupted], self_play=0.0, steps=2000, on_update=updates.append)
    assert state(tmp_path).totals.updates == 1


@pytest.mark.slow
def test_a_script_with_no_guard_trains_a_closure_on_two_workers(tmp_path):
    script = f"""
import spin_env, torch
width = 4
class Mine(torch.nn.Module):
    def __init__(self, size, actions, seats):
        super().__init__()
        self.body, self.sizes = torch.nn.Sequential(torch.nn.Linear(size, width), torch.nn.Linear(width, actions + seats)), [actions, seats]
    def forward(self, observations, masks):
        return self.body(observations).split(self.sizes, 1)
opponent = lambda view: view.action_mask.argmax()
spin_env.train("run", network=Mine, opponents=[opponent], workers=2, steps=1000, progress=False, **{BRIEF})
print("done")
"""  # noqa: E501
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=400
    )
    assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr
    progress = state(tmp_path / "run").totals
    assert progress.decisions > 1.5 * 256 * progress.updates
    assert json.loads((tmp_path / "run" / "run.json").read_text())["network"] == "Mine"


def test_a_bare_name_resumes_with_the_version_that_the_run_began_with(tmp_path, monkeypatch):
    bare = {"start_from": "rookie", "opponents": ["rookie:temperature=2.0"]}
    train(tmp_path, **bare)
    newer = built_in.BuiltIn("rookie-v9", built_in.DUEL, "", lambda *_, **__: pytest.fail("it was loaded"))
    monkeypatch.setattr(built_in, "BUILT_INS", (*built_in.BUILT_INS, newer))
    train(tmp_path, resume=True, steps=1000, **bare)
    plan = json.loads((tmp_path / "run.json").read_text())
    assert (plan["start_from"], plan["opponents"]) == ("rookie-v0", ["rookie-v0:temperature=2.0"])


def test_two_generations_under_one_name_are_not_taken_for_one_opponent(tmp_path):
    generations = [train(tmp_path / "a"), train(tmp_path / "a", resume=True, steps=1000)]
    with pytest.raises(SpinError, match="two different opponents are named"):
        train(tmp_path / "b", opponents=generations)


def test_a_loaded_agent_brings_its_game_and_refuses_other_cards(tmp_path):
    cards = [{"title": "Hum", "kind": "loop", "dice": 1, "volume": 1}]
    agent = train(tmp_path / "a", network=Tiny, cards=cards, crates="printed", curfew=60)
    response = spin_env.exploit(agent, steps=100, games=4, progress=False, **BRIEF, **SMALL)
    assert response.agent.game.options == agent.game.options
    assert train(tmp_path / "b", start_from=agent).game.card_hash == agent.game.card_hash
    with pytest.raises(SpinError, match="knows cards by their places"):
        agent.act_batch(spin_env.Batch("duel", size=2, seed=0).views())


def test_a_mask_of_infinities_is_kept_as_it_is(tmp_path):
    def masked(*sizes):
        module = Tiny(*sizes)
        module.register_buffer("causal", torch.tensor([0, -torch.inf]))
        return module

    assert train(tmp_path, network=masked).module.causal.tolist() == [0, -torch.inf]


def test_settings_are_judged_together_with_the_runs_own(tmp_path):
    train(tmp_path, envs=8)
    spin_env.train(tmp_path, resume=True, rollout=2048, progress=False)  # too long for the default envs
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["rollout"] == 2048
    with pytest.raises(SpinError, match="config is a path"):
        train(tmp_path, config={"entropy": 0.1})


@pytest.mark.slow
def test_workers_import_nothing_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry not in ("", ".")])
    train(tmp_path / "run", workers=2)
    assert state(tmp_path / "run").totals.decisions >= 500
