"""Learning from a teacher."""

import json

import numpy as np
import pytest
import torch

import spin_env
from spin_env import SpinError, agents
from spin_env.agents.networks.growth import new_network
from spin_env.agents.networks.module import Network
from spin_env.agents.networks.perceptron import Sizes
from spin_env.core.devices import CPU
from spin_env.experiments.cli import main
from spin_env.experiments.training.league import invented
from spin_env.experiments.training.league.opponents import League
from spin_env.experiments.training.league.rollout import Rollout
from spin_env.experiments.training.league.teacher import Teacher, lead_over_teacher, share_of_rate
from spin_env.experiments.training.settings import Settings
from spin_env.games import make_game
from tests.experiments.training.support import BRIEF, SMALL, flags, train, weights
from tests.experiments.training.test_card_networks import Reader
from tests.experiments.training.test_train import Tiny, first_legal


def taught(teacher, sets, monkeypatch, in_torch=False):
    """A rollout of a new network, with the teacher's advice. Torch stands in for a CPU with bfloat16."""
    game = sets[0][0][0]
    policy, league = Network(new_network(game, Sizes(32, 32, 4), 0), game), League([teacher], 0)
    monkeypatch.setattr(type(CPU), "has_bfloat16", lambda self: in_torch)
    adviser, settings = Teacher(league.opponents[0], policy, CPU), Settings(rollout=12, self_play=0.5)
    assert bool(adviser.network) == in_torch
    rollout = Rollout(sets, 10, policy, league, settings, CPU, np.random.default_rng(0), False, adviser)
    rollout.prepare(), rollout.play()
    return rollout.experience


def test_a_network_gives_the_same_advice_in_torch_as_by_itself_on_any_cards(monkeypatch):
    rng = np.random.default_rng(0)
    sets = [invented.invented_mix(make_game(), rng) for _ in range(2)]
    own, quick = (taught(agents.load("allrounder-v0"), sets, monkeypatch, way) for way in (False, True))
    rows = own.usable > 0
    assert torch.equal(own.usable, quick.usable) and 0.5 < own.usable.mean() < 1
    assert (own.advice[rows] - quick.advice[rows]).abs().sum(1).mean() < 0.05  # bfloat16's rounding
    assert (own.returns[rows] - quick.returns[rows]).abs().mean() < 0.02 < own.returns[rows].std()


@pytest.mark.parametrize(("name", "spec"), [("duel", "rookie:style=closer"), ("til_dawn", "champion")])
def test_a_perfect_copy_would_move_as_the_teacher_does_and_share_its_values(name, spec, monkeypatch):
    teacher, asked = agents.load(spec, name), []
    predict = teacher.predict

    def noted(views, seeds, temperature):
        asked.append((views.seats.copy(), *predict(views, seeds)))
        return predict(views, seeds, temperature=temperature)

    teacher.predict = noted
    rows = taught(teacher, [[(make_game(name), 1.0)]], monkeypatch)
    seats, chances, values = (np.concatenate(parts) for parts in zip(*asked, strict=True))
    used = rows.usable > 0
    played = (rows.advice[used].log() / 0.3).softmax(1)
    choices = rows.actions[used].long()
    expected = torch.tensor(chances).gather(1, choices.clamp(min=0)) * (choices >= 0)
    torch.testing.assert_close(played, expected, atol=1e-4, rtol=0)
    movers = values[np.arange(len(seats)), seats] / teacher.game.reward_unit
    np.testing.assert_allclose(rows.returns[used, 0], movers, atol=1e-5)


def agreement(agent, teacher):
    batch = spin_env.Batch(teacher.game.name, 200, 1)
    for _ in range(30):
        batch.step(batch.random_actions())
    views = batch.views()
    return (agent.predict(views).probabilities * teacher.predict(views).probabilities).sum(1).mean()


@pytest.mark.parametrize(("name", "spec"), [("duel", "resident"), ("til_dawn", "champion")])
def test_a_student_comes_to_play_like_its_teacher(tmp_path, name, spec):
    teacher, sizes = agents.load(spec, name), {"game": name, "envs": 64, "minibatches": 4, "steps": 20_000}
    student = train(tmp_path / "student", teacher=spec, **sizes)
    alone = train(tmp_path / "alone", opponents=[spec], **sizes)
    assert agreement(student, teacher) > agreement(alone, teacher) + 0.1
    assert student.checkpoint.history["teachers"] == [teacher.name]
    assert "teachers" not in alone.checkpoint.history


def test_a_function_teaches_a_users_network_and_must_be_given_again_to_resume(tmp_path):
    student = train(tmp_path, network=Tiny, teacher=first_legal, learning_rate=0.02, steps=4000)
    views = spin_env.Batch("duel", 50, 1).views()
    assert (student.act_batch(views) == views.masks.argmax(1)).mean() > 0.8
    with pytest.raises(SpinError, match="must be given again"):
        train(tmp_path, resume=True, network=Tiny, steps=4500)
    resumed = train(tmp_path, resume=True, network=Tiny, teacher=first_legal, steps=4500)
    assert resumed.checkpoint.history["decisions"] >= 4500


def test_a_card_reading_network_is_taught_on_invented_cards(tmp_path):
    how = {"network": Reader, "inputs": "cards", "invented": 1.0, "teacher": "allrounder-v0"}
    before = train(tmp_path / "before", learning_rate=1e-9, steps=1, **how)
    after = train(tmp_path / "after", learning_rate=0.05, steps=3000, **how)
    teacher = agents.load("allrounder-v0")
    assert agreement(after, teacher) > agreement(before, teacher) + 0.02


def stages(out, **keywords):
    figures = []
    train(out, on_update=figures.append, **{"steps": 2400} | keywords)
    return [(each["decisions"], each["train/copying"]) for each in figures]


def test_ppo_takes_over_at_its_share_of_the_budget_or_once_the_student_is_level(tmp_path):
    behind = stages(tmp_path / "behind", teacher="allrounder-v0", copying=0.5)
    before = [0, *(decisions for decisions, _ in behind[:-1])]
    assert [copies for _, copies in behind] == [decisions < 1200 for decisions in before]
    ahead = stages(tmp_path / "ahead", teacher="random", start_from="resident", evaluations=99, workers=2)
    assert [copies for _, copies in ahead[:4]] == [1, 1, 0, 0]


def test_while_ppo_learns_other_games_the_usual_ones_are_copied_until_the_student_is_clearly_ahead(
    tmp_path, monkeypatch
):
    taught, play = [], Rollout.play

    def noted(rollout):
        taught.append((rollout.sets > 1, rollout.teacher is not None))
        play(rollout)

    monkeypatch.setattr(Rollout, "play", noted)
    train(tmp_path / "behind", teacher="allrounder-v0", copying=0, varied=0.5)
    assert taught[-2:] == [(True, False), (False, True)]
    train(tmp_path / "ahead", teacher="random", start_from="resident", evaluations=99, varied=0.5, steps=2400)
    assert taught[-2:] == [(True, False), (False, False)]


def test_a_student_that_falls_behind_copies_again_and_one_far_ahead_gets_the_full_rate():
    def lead(*scores):
        return lead_over_teacher([{"score": score} for score in scores])

    assert lead(0.9) < 0 and lead(0.3, 0.55) < 0 <= lead(0.3, 0.5, 0.5) and lead(0.5, 0.5, 0.4) < 0
    assert share_of_rate(lead(0.5, 0.5)) < 0.3 and share_of_rate(lead(0.7, 0.8)) == 1


def test_a_run_resumes_with_its_teacher_and_hands_its_name_on(tmp_path):
    run, given = tmp_path / "run", flags(BRIEF | SMALL)
    main(["train", f"--out={run}", "--teacher=rookie", "--opponent=greedy", "--steps=300", *given])
    assert json.loads((run / "run.json").read_bytes())["teacher"] == "rookie-v0"
    for steps, again in enumerate([{}, {"teacher": "rookie"}, {"opponents": ["greedy"]}], 2):
        before = weights(run)
        assert stages(run, resume=True, steps=600 * steps, **again) and weights(run) != before
    with pytest.raises(SpinError, match="resuming cannot change"):
        train(run, resume=True, teacher="resident")
    later = train(tmp_path / "later", start_from=run, teacher="greedy")
    assert later.checkpoint.history["teachers"] == ["rookie-v0", "greedy-v0"]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"teacher": "ismcts"}, "fair test"),
        ({"copying": 0.5}, "copying is for a run with a teacher"),
        ({"teacher": 7}, "7"),
    ],
)
def test_what_cannot_be_taught_is_refused(tmp_path, keywords, cause):
    with pytest.raises(SpinError, match=cause):
        train(tmp_path, **keywords)
    with pytest.raises(SpinError, match="exploit takes no teacher"):
        spin_env.exploit("rookie", teacher="resident")
