"""A user's network that reads `views.cards`, and the refusal of one that knows cards by their places."""

import json
import os
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import spin_env
from spin_env import SpinError, agents
from spin_env.agents.networks.card_network import CardNetwork
from spin_env.core.devices import CPU
from spin_env.experiments.cli import main
from spin_env.experiments.training.league import invented
from spin_env.games import make_game
from spin_env.games.duel.cards.invented import TEST_SEEDS, VALIDATION_SEEDS, is_for_training, training_seed
from spin_env.games.duel.cards.invented_cards import Chance
from tests.experiments.training.support import BRIEF, SMALL, flags, state, train, weights
from tests.experiments.training.test_train import SAMPLES, Tiny, first_legal

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"
AFTERHOURS = {"cards": EXAMPLES / "expansion/cards.toml", "crates": EXAMPLES / "expansion/afterhours.txt"}
REBALANCED = [{"title": "Digitom", "built_in": "change", "vp": 3}]


class Reader(nn.Module):
    def __init__(self, sizes, watch=lambda module, cards: None):
        super().__init__()
        self.card, self.table = nn.Linear(sizes.rules + sizes.zones, 1), nn.Linear(sizes.table, sizes.seats)
        self.form, self.watch = nn.Embedding(sizes.forms, 1), watch

    def forward(self, cards, masks):
        self.watch(self, cards)
        worth = self.card(torch.cat([cards.rules, cards.zones], 2))[..., 0]
        named = worth.gather(1, cards.action_cards.clamp(min=0)) * (cards.action_cards >= 0)
        return named + self.form(cards.action_forms)[..., 0], self.table(cards.table)


def watched(watch):
    return lambda sizes: Reader(sizes, watch)


def train_reader(out, **keywords):
    return train(out, **{"network": Reader, "inputs": "cards", "invented": 1.0} | keywords)


def played(steps=12, **options):
    batch = spin_env.Batch("duel", 12, 0, **options)
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch.views()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    train_reader(folder, steps=700)
    return folder


@pytest.mark.parametrize("options", [{}, {"invented": 4}, AFTERHOURS], ids=["built-in", "mixed", "larger"])
def test_the_module_is_given_views_cards_whatever_the_set(run, options):
    given, views = [], played(**options)
    agent = agents.load(run, network=watched(lambda _, cards: given.append(cards.as_dict())))
    given.clear()
    actions = agent.act_batch(views, 3)
    assert views.masks[np.arange(len(views)), actions].all() and len(given) == 1
    for name, array in views.cards.as_dict().items():
        np.testing.assert_array_equal(given[0][name], array)
    for rows, of_one_set in views.by_card_set():
        assert agent.act_batch(of_one_set, 3).tolist() == actions[rows].tolist()
    assert agent.predict(views).probabilities.sum(1) == pytest.approx(1, abs=1e-5)


def test_in_training_each_row_comes_with_its_own_rules_and_effects(tmp_path):
    calls, figures = [], []

    def watch(module, cards):
        calls.append((module.training, {name: part.clone() for name, part in cards.as_dict().items()}))
        cards.action_effects.zero_()  # which must not reach the rollout's own

    train_reader(
        tmp_path,
        network=watched(watch),
        invented=0.5,
        learning_rate=1e-12,
        on_update=figures.append,
        steps=700,
    )
    assert max(abs(each["train/approx_kl"]) for each in figures) < 1e-6

    def rows(training):
        for mode, arrays in calls:
            if mode == training and len(arrays["table"]) != 5:  # not those of the trial
                for row in range(len(arrays["table"])):
                    yield hash(tuple(part[row].numpy().tobytes() for part in arrays.values()))

    assert set() < set(rows(True)) <= set(rows(False))
    assert any(arrays["action_effects"].any() for training, arrays in calls if training)


def test_a_rollout_shows_the_module_what_views_would():
    given, games = [], [make_game(cards=spin_env.invent(training_seed(n)), crates="cyan") for n in range(3)]
    network = CardNetwork(watched(lambda _, cards: given.append(cards.as_dict())), make_game())
    batch = spin_env.Batch(games[0], 12, seed=0)
    batch.mix_deals([(game, 1 / 3) for game in games])
    for _ in range(20):
        batch.step(batch.random_actions())
    seen = network.blank(games[0], 12, CPU)
    network.look(batch.stack, batch.stack.to_move, seen)
    network(seen, network.fold(network.cards(games, CPU)))
    for name, array in batch.views().cards.as_dict().items():
        np.testing.assert_array_equal(given[-1][name], array)


def test_effects_are_kept_only_for_a_module_that_reads_them(tmp_path):
    assert CardNetwork(Reader, make_game()).blank(make_game(), 1, CPU).effects.numel() == 0
    with pytest.raises(SpinError, match="read them in every call"):
        train_reader(
            tmp_path, network=watched(lambda module, cards: module.training and cards.action_effects)
        )


def test_a_run_remembers_its_inputs_to_resume_to_start_from_and_to_exploit(tmp_path):
    agent = train_reader(tmp_path / "a", steps=700, opponents=[first_legal, "rookie"], self_play=0.25)
    before = state(tmp_path / "a")
    assert agent.checkpoint.inputs == "cards-v0" and before.snapshots
    again = {"resume": True, "network": Reader, "opponents": [first_legal, "rookie"]}
    for change in ({"inputs": "plain"}, {"training_sets": 3}):
        with pytest.raises(SpinError, match="resuming cannot change"):
            train(tmp_path / "a", **again, **change)
    train(tmp_path / "a", steps=before.totals.decisions + 1, **again)
    assert state(tmp_path / "a").totals.updates == before.totals.updates + 1

    later = train(
        tmp_path / "b", start_from=tmp_path / "a", network=Reader, invented=0.5, steps=1, **AFTERHOURS
    )
    assert later.checkpoint.history["decisions"] > before.totals.decisions
    with pytest.raises(SpinError, match="reads cards-v0 inputs"):
        train(tmp_path / "c", start_from=agent, inputs="plain")
    response = spin_env.exploit(
        agent, warm_start=True, invented=1.0, steps=1, games=6, progress=False, **BRIEF
    )
    assert isinstance(response.agent.module, Reader)


def test_the_flags_train_what_the_keywords_do(tmp_path):
    train_reader(tmp_path / "a", training_sets=3)
    words = [f"--network=py:{__name__}:Reader", "--inputs=cards", "--invented=1", "--training-sets=3"]
    assert main(["train", f"--out={tmp_path / 'b'}", "--steps=500", *words, *flags(BRIEF)]) == 0
    assert weights(tmp_path / "a") == weights(tmp_path / "b")
    assert json.loads((tmp_path / "b" / "run.json").read_text())["inputs"] == "cards-v0"


@pytest.mark.slow
def test_several_workers_and_an_opponent_in_its_own_process(tmp_path, monkeypatch):
    monkeypatch.setenv("SETS_MET", str(tmp_path / "met"))
    opponent = f"py:{__name__}:make_card_reader"
    train_reader(tmp_path / "run", workers=2, steps=1200, opponents=[opponent], self_play=0.5)
    assert state(tmp_path / "run").totals.decisions >= 1200
    assert len(set((tmp_path / "met").read_text().split()) - {make_game().card_hash}) > 1


def make_card_reader(game, seed):
    def act(views):
        with Path(os.environ["SETS_MET"]).open("a") as file:
            print(*(each.card_hash for each in views.games), file=file)
        return np.where(views.masks, views.cards.action_cards, -2).argmax(1)

    return agents.batched(act)


@pytest.mark.parametrize("limit", [0, 2])
@pytest.mark.parametrize("own", [{"network": Reader, "inputs": "cards"}, SMALL], ids=["a user's", "ours"])
def test_only_training_sets_are_dealt_and_a_limit_means_those_of_an_environment(
    tmp_path, monkeypatch, own, limit
):
    dealt = []

    def invent(seed, **more):
        dealt.append(spin_env.invent(seed, **more))
        return dealt[-1]

    monkeypatch.setattr(invented, "invent", invent)
    monkeypatch.setattr(invented, "LIFE", 16)
    train(tmp_path, invented=1.0, training_sets=limit, **own)
    train(tmp_path, resume=True, steps=1000, network=own.get("network"))
    spin_env.exploit(
        "random", invented=1.0, training_sets=limit, steps=1, games=2, progress=False, **BRIEF | own
    )
    assert len(dealt) > 20 and not any(
        each.seed in TEST_SEEDS or each.seed in VALIDATION_SEEDS for each in dealt
    )
    if limit:
        assert {each.cards for each in dealt} == {
            spin_env.invent(training_seed(n)).cards for n in range(limit)
        }


def test_no_part_of_a_taught_run_even_invents_a_set_that_is_kept_back(tmp_path, monkeypatch):
    """Every set comes from a `Chance`, whoever asks: a rollout, the teacher or an evaluation."""
    seeds = []
    monkeypatch.setattr(
        f"{is_for_training.__module__}.Chance", lambda seed: seeds.append(seed) or Chance(seed)
    )
    train(tmp_path, invented=0.5, teacher="rookie", evaluations=2)
    assert seeds and all(map(is_for_training, seeds))


def test_the_quick_way_to_make_a_set_gives_the_game_that_its_options_do():
    rng = np.random.default_rng(0)
    for game, _ in (
        variant for _ in range(4) for variant in invented.invented_mix(make_game(curfew=50), rng)
    ):
        assert (
            make_game(**game.options).rules.tobytes() == game.rules.tobytes() and game.options["curfew"] == 50
        )


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"inputs": "cards"}, "for your own network"),
        ({"inputs": "card", "network": Reader}, "did you mean 'cards'"),
        ({"inputs": "cards-v9", "network": Reader}, "cards-v0"),
        ({"inputs": "cards", "network": Reader, "game": "til_dawn"}, "only the duel"),
        ({"inputs": "cards", "network": Tiny}, r"make\(sizes\).*TypeError"),
        ({"network": Reader}, 'inputs="cards".*TypeError'),
        (
            {"inputs": "cards", "network": watched(lambda _, cards: cards.tables)},
            "as tensors.*AttributeError",
        ),
        ({"training_sets": 4}, "give invented"),
        ({"unseen": "test"}, "unseen"),
    ],
)
def test_bad_keywords_are_refused_before_anything_is_written(tmp_path, keywords, cause):
    with pytest.raises(SpinError, match=cause):
        train(tmp_path / "run", **keywords)
    assert not (tmp_path / "run").exists()


def test_a_network_that_knows_cards_by_their_places_plays_no_others_but_can_learn_them(tmp_path):
    agent, changed = train(tmp_path / "a", network=Tiny, steps=1), make_game(cards=REBALANCED)
    with pytest.raises(SpinError, match=r"rules of digitom have changed.*by their places"):
        agents.load(tmp_path / "a", changed, network=Tiny)
    for options in ({"cards": REBALANCED}, {"invented": 3}, AFTERHOURS):
        for ask in (agent.act_batch, agent.predict):
            with pytest.raises(SpinError, match="by their places"):
                ask(played(**options))
    with pytest.raises(SpinError, match="by their places"):
        spin_env.match(agent, "random", 2, game=changed, workers=1)
    with pytest.raises(SpinError, match=r"cannot play unseen sets.*by their places"):
        spin_env.match(agent, "random", 2, unseen="test", workers=1)
    with pytest.raises(SpinError, match="by their places"):
        train(tmp_path / "b", opponents=[agent], invented=0.5)
    assert len(agent.act_batch(played(crates="random", curfew=99))) == 12
    for out, start in (("c", tmp_path / "a"), ("d", agent)):
        later = train(tmp_path / out, start_from=start, network=Tiny, cards=REBALANCED, steps=1)
        assert later.checkpoint.history["decisions"] > agent.checkpoint.history["decisions"]
        assert len(later.act_batch(played(cards=REBALANCED))) == 12


def test_the_stored_run_of_a_card_network_plays_and_resumes(tmp_path):
    run = Path(shutil.copytree(SAMPLES / "run-v3-cards", tmp_path / "run"))
    agent, views, before = agents.load(run, network=Reader), played(invented=4), state(run).totals
    assert views.masks[np.arange(len(views)), agent.act_batch(views)].all()
    train(run, resume=True, network=Reader, steps=before.decisions + 1)
    assert state(run).totals.updates == before.updates + 1
    assert json.loads((run / "run.json").read_text())["settings"]["training_sets"] == 16


def test_the_example_learns_on_invented_sets_and_plays_the_expansion(tmp_path):
    example = runpy.run_path(str(EXAMPLES / "card_network.py"))["CardNetwork"]
    train_reader(tmp_path, network=example, steps=1)
    first = weights(tmp_path)
    agent = train(tmp_path, network=example, resume=True, steps=700)
    assert all(array != first[name] for name, array in weights(tmp_path).items())
    result = spin_env.match(agent, "random", 4, workers=1, **AFTERHOURS)
    assert result.games == 4 and "forfeit" not in {
        ending for ending, count in result.endings.items() if count
    }
