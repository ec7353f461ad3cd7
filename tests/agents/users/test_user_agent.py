"""A user's agent in the caller's own process."""

import copy
import gc
import hashlib
import signal
import threading
import time
import weakref

import gymnasium
import numpy as np
import pytest

import spin_env
from spin_env import agents
from spin_env.agents.entrants import enter
from spin_env.agents.identity import Origin
from spin_env.agents.loading import read_unchanged
from spin_env.agents.users.referee import ask
from spin_env.core.errors import SpinError
from spin_env.core.stack import Stack
from spin_env.core.view import Views
from spin_env.games import make_game
from tests.experiments.evaluation.arena import players

GAME = make_game("duel", curfew=10)


def causes_of(policy, games=2, **settings):
    stack = Stack.deal(GAME, range(games), history=True)
    forfeits = ask(enter(policy, GAME, **settings), stack, stack.rows, stack.rows).forfeits
    return {row: forfeit.cause for row, forfeit in forfeits.items()}


def first_legal(view):
    return view.action_mask.argmax()


@pytest.mark.parametrize("factory", ["remembers", "remembers_all"])
def test_each_game_and_seat_of_a_batch_has_its_own_memory(factory):
    agent, batch = agents.load(players.spec(factory), GAME), spin_env.Batch(GAME, 4, seed=0, history=True)
    batch.reset()
    ids = set()
    for _ in range(150):
        ids.update(batch.views().ids.tolist())
        batch.step(agent.act_batch(batch.views()))
    assert len(ids) > 16


def test_the_players_of_games_that_are_over_are_let_go():
    living = weakref.WeakSet()

    def make(game, seed):
        living.add(player := players.steady(game, seed))
        return player

    agent, env = agents.as_agent(make, GAME), spin_env.env(curfew=10)
    for seed in range(40):
        env.reset(seed=seed)
        agent.act(env.view())
    gc.collect()
    assert len(living) <= 3


def test_a_batched_policy_is_told_which_games_have_ended():
    policy = players.forgets_the_ended("duel", 0)
    for count in (1200, 400, 400):  # its memory outlives each match
        assert not spin_env.match(policy, "random", count, game=GAME, workers=1).forfeits["a"]
    agent, batch = agents.as_agent(policy, GAME), spin_env.Batch(GAME, 32, seed=0)
    assert sum(batch.step(agent.act_batch(batch.views())).done.sum() for _ in range(600)) > 512


def test_a_copy_made_with_its_games_keeps_their_players():
    agent, stack = agents.as_agent(lambda game, seed: Counter(), GAME), Stack.deal(GAME, [0])
    agent.act_batch(Views.of(stack))
    agent, stack = copy.deepcopy((agent, stack))
    for _ in range(5):
        agent.act_batch(Views.of(Stack.deal(GAME, [0])))
    assert agent.act_batch(Views.of(stack)).tolist() == [2]


class Counter:
    moves = 0

    def act(self, view):
        self.moves += 1
        return self.moves


def spins(view):
    while True:
        try:
            time.sleep(1000)
        except Exception:
            continue


def test_a_function_that_hangs_forfeits_and_the_callers_alarm_is_left_as_it_was():
    def handler(*_):
        pass

    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 500)
    try:
        assert causes_of(spins, move_seconds=0.05) == dict.fromkeys((0, 1), "no move within 0.05 seconds")
        assert signal.getsignal(signal.SIGALRM) is handler
        assert 400 < signal.getitimer(signal.ITIMER_REAL)[0] < 499.91
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def test_a_late_move_forfeits_on_another_thread_too():
    found = {}

    def late(view):
        time.sleep(0.05)
        return first_legal(view)

    thread = threading.Thread(target=lambda: found.update(causes_of(late, 1, move_seconds=0.01)))
    thread.start()
    thread.join()
    assert found == {0: "no move within 0.01 seconds"}


def test_a_cancelled_function_forfeits_but_ctrl_c_passes():
    assert causes_of(lambda view: players.MISHAPS["cancel"](), 1) == {0: "CancelledError"}
    with pytest.raises(KeyboardInterrupt):
        causes_of(lambda view: players.MISHAPS["interrupt"]())


@pytest.mark.parametrize(
    ("policy", "rows", "cause"),
    [
        (lambda views: views.masks.argmax(1) * [1, 0], [1], "is not legal"),
        (lambda views: [0], [0, 1], "expected 2 actions"),
        (lambda views: views.masks.argmax(1) / 1, [0, 1], "whole numbers"),
        (lambda views: views.model, [0, 1], "AttributeError"),
    ],
)
def test_a_batched_policy_forfeits_the_games_that_it_does_not_answer(policy, rows, cause):
    causes = causes_of(agents.batched(policy))
    assert list(causes) == rows
    assert all(cause in text for text in causes.values())


def tensor(actions):
    return pytest.importorskip("torch").as_tensor(actions)


@pytest.mark.parametrize(
    "policy",
    [
        lambda view: np.array([first_legal(view)]),
        lambda view: np.array([[first_legal(view)]], np.uint16),
        lambda view: [first_legal(view)],
        lambda view: (np.array([first_legal(view)]),),
        lambda view: tensor([[first_legal(view)]]),
        lambda game, seed: lambda view: view.action_mask[None].argmax(axis=1),
        agents.batched(lambda views: views.masks.argmax(axis=1, keepdims=True)),
        agents.batched(lambda views: tensor(views.masks.argmax(axis=1)).squeeze()),
        agents.batched(lambda views: list(tensor(views.masks.argmax(axis=1, keepdims=True)))),
        players.spec("answers_in_an_array"),
    ],
)
def test_an_action_in_an_array_of_one_is_played(policy):
    def games(agent):
        match = spin_env.match(agent, "random", 4, game=GAME, workers=1)
        env = gymnasium.make(GAME.id, curfew=10, opponent=agent, seat=1)
        return match.records["moves"].tolist(), match.forfeits, env.reset(seed=0)[0].tolist()

    assert games(policy) == games(first_legal)


@pytest.mark.parametrize("answer", [np.array([0, 1]), [], [0.0], np.array([True]), [None]])
def test_an_array_of_anything_else_forfeits(answer):
    assert "must be a whole number" in causes_of(lambda view: answer, 1)[0]


def test_a_users_subclass_of_agent_forfeits_like_a_function():
    class Mine(agents.Agent):
        def act_batch(self, views, seeds):
            raise RuntimeError(f"{len(seeds)} seeds")

    assert causes_of(Mine("mine", GAME, 0))[0] == "RuntimeError: 2 seeds"


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), "5", True])
def test_a_bad_time_limit_is_named(seconds):
    with pytest.raises(SpinError, match="move_seconds must be"):
        enter(first_legal, GAME, seconds)


def test_a_module_that_exits_on_import_does_not_end_the_caller(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "leaves.py").write_text("raise SystemExit(0)")
    with pytest.raises(SpinError, match="cannot import leaves: SystemExit"):
        agents.load("py:leaves:make")


def test_a_fingerprint_is_of_the_bytes_that_were_loaded(tmp_path):
    path, versions = tmp_path / "live", [b"third", b"second"]
    path.write_bytes(b"first")

    def read():
        agent = agents.Agent(path.read_text(), GAME, 0)
        if versions:
            path.write_bytes(versions.pop())
        return agent

    agent = read_unchanged(path, Origin.CHECKPOINT, read)
    assert (agent.name, agent.identity.fingerprint) == ("third", hashlib.sha256(b"third").hexdigest()[:16])
    versions += [b"%d" % number for number in range(9)]
    with pytest.raises(SpinError, match="keeps changing"):
        read_unchanged(path, Origin.CHECKPOINT, read)


def test_act_batch_names_what_it_cannot_take():
    agent, stack = agents.load("random", GAME), Stack.deal(GAME, [0, 1])
    for views, seeds, cause in [
        (Views.of(stack).masks, None, "not ndarray"),
        (Views.of(Stack.deal(make_game("til_dawn"), [0])), None, "was loaded for"),
        (Views.of(stack), np.arange(3), "or 2 of them"),
    ]:
        with pytest.raises(SpinError, match=cause):
            agent.act_batch(views, seeds)


def test_a_subclass_that_only_acts_is_asked_one_view_at_a_time():
    class Mine(agents.Agent):
        def act(self, view):
            return view.action_mask.argmax()

    assert causes_of(Mine("mine", GAME, 0)) == {}
