import hashlib
import pickle
import shutil
from dataclasses import replace

import pytest

from spin_env import agents
from spin_env.agents.built_in import shipped_file
from spin_env.core.errors import SpinError
from spin_env.experiments.evaluation.arena.loaded_agents import Lineup
from spin_env.experiments.evaluation.arena.sessions import plan_sessions, play_session
from spin_env.games import make_game
from tests.experiments.evaluation.arena.players import spec

GAME = make_game("duel", curfew=15)


def moves(session):
    return play_session(session).records["moves"].tolist()


def session_of(lineup, agent):
    return next(plan_sessions(lineup, lineup.enter(agent), "random", 0, range(6)))


def test_a_worker_plays_the_checkpoint_that_entered_though_its_file_is_replaced(tmp_path):
    live, rookie = tmp_path / "live.safetensors", shipped_file(GAME, "rookie-v0")
    shutil.copy(rookie, live)
    lineup = Lineup(GAME)
    name = lineup.enter(live)
    shutil.copy(shipped_file(GAME, "champion-v0"), live)
    sent = pickle.loads(pickle.dumps(session_of(lineup.for_game(GAME), live).for_a_worker()))
    assert moves(sent) == moves(session_of(lineup, "rookie"))
    assert lineup.fingerprint(name) == hashlib.sha256(rookie.read_bytes()).hexdigest()[:16]
    next_run = session_of(Lineup(GAME), live).for_a_worker()
    assert moves(next_run) == moves(session_of(lineup, "champion-v0")) != moves(sent)


def test_a_worker_with_another_version_refuses():
    with pytest.raises(SpinError, match=r"this run has 0\.0\.0"):
        replace(Lineup(GAME).pair("random", "random").pack(), version="0.0.0").unpack()


def test_agents_that_differ_never_share_a_name(tmp_path):
    lineup, live, loaded = Lineup(GAME), tmp_path / "live.safetensors", []
    one, other = (lambda view: 0), (lambda view: 1)
    assert [lineup.enter(policy) for policy in (one, other, one)] == ["<lambda>", "<lambda>#2", "<lambda>"]
    assert lineup.enter(one, "random-v0") == "random-v0#2"
    assert lineup.enter("random") == lineup.enter(agents.load("random", GAME, 5)) == "random-v0"
    for name in ("rookie-v0", "resident-v0", "rookie-v0"):
        shutil.copy(shipped_file(GAME, name), live)
        loaded.append(agents.load(live, GAME))
    assert [lineup.enter(agent) for agent in loaded] == [str(live), f"{live}#2", str(live)]
    assert [lineup.fingerprint(name) for name in ("<lambda>", "random-v0")] == [None, ""]


def test_only_a_few_users_agents_keep_a_process_and_the_others_play_the_same_when_woken():
    with Lineup(GAME) as lineup:
        before = moves(session_of(lineup, spec("steady")))
        names = [lineup.enter(spec(name)) for name in ("steady", "careless", "raises", "silent", "illegal")]
        assert [lineup.agent(name)._host is None for name in names] == [True] + [False] * 4
        assert moves(session_of(lineup, spec("steady"))) == before
