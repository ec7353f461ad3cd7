import hashlib
import pickle
import shutil
import weakref

import psutil
import pytest

from spin_env import agents
from spin_env.agents.built_in import shipped_file
from spin_env.core.errors import SpinError
from spin_env.experiments.evaluation.arena.agent_cache import MOST_AGENTS
from spin_env.experiments.evaluation.arena.lineup import Lineup
from spin_env.experiments.evaluation.arena.sessions import plan_sessions, play_session
from spin_env.games import make_game

GAME = make_game("duel", curfew=15)


def moves(session):
    return play_session(session).records["moves"].tolist()


def session_of(lineup, agent):
    return next(plan_sessions(lineup, lineup.enter(agent), lineup.enter("random"), 0, range(6)))


def test_a_worker_plays_the_checkpoint_that_entered_though_its_file_is_replaced(tmp_path):
    live, rookie = tmp_path / "live.safetensors", shipped_file(GAME, "rookie-v0")
    shutil.copy(rookie, live)
    lineup = Lineup(GAME)
    name = lineup.enter(live)
    shutil.copy(shipped_file(GAME, "champion-v0"), live)
    sent = pickle.loads(pickle.dumps(session_of(lineup.for_game(GAME), live).for_a_worker()))
    assert moves(sent) == moves(session_of(lineup, "rookie"))
    assert (
        lineup.contestants[name].identity.fingerprint == hashlib.sha256(rookie.read_bytes()).hexdigest()[:16]
    )
    next_run = session_of(Lineup(GAME), live).for_a_worker()
    assert moves(next_run) == moves(session_of(lineup, "champion-v0")) != moves(sent)


def test_a_worker_with_another_version_refuses():
    sent = session_of(Lineup(GAME), "random").for_a_worker()
    with pytest.raises(SpinError, match=r"this run has 0\.0\.0"):
        play_session(sent._replace(lineup=sent.lineup._replace(version="0.0.0")))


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


def test_few_users_agents_keep_a_process_and_the_others_play_the_same_when_woken(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "counted.py").write_text(
        "import os, pathlib\nfrom tests.experiments.evaluation.arena.players import steady\n"
        "with open('pids', 'a') as pids: print(os.getpid(), file=pids)\n"
    )

    def alive():
        return [psutil.pid_exists(int(pid)) for pid in (tmp_path / "pids").read_text().split()]

    with Lineup(GAME) as lineup:
        before = moves(session_of(lineup, "py:counted:steady"))
        for name in "abcd":
            lineup.enter("py:counted:steady", name)
        assert alive() == [False] + [True] * 4
        assert moves(session_of(lineup, "py:counted:steady")) == before
    assert alive() == [False] * 6


def test_networks_wait_out_of_memory_and_play_as_they_were_entered(tmp_path):
    live = shutil.copy(shipped_file(GAME, "rookie-v0"), tmp_path / "live.safetensors")
    with Lineup(GAME) as lineup:
        before, first = moves(session_of(lineup, live)), weakref.ref(lineup.agent(lineup.enter(live)))
        for number in range(MOST_AGENTS):
            lineup.enter("rookie", f"other {number}")
        assert first() is None
        live.unlink()
        assert moves(session_of(lineup, live)) == before
