"""A user's agent cannot stall or end the table."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from spin_env.agents.built_in import shipped_file
from spin_env.agents.entrants import enter
from spin_env.agents.users.user_agent import InProcessAgent
from spin_env.games import make_game
from tests.table.server.visitor import Visitor

GAME = make_game("duel", curfew=8)
PATIENCE = 900  # seconds; a busy machine may have every kernel to compile


def hanging(game, seed):
    return lambda view: threading.Event().wait()


def exiting(game, seed):
    return lambda view: os._exit(0)


def crashing(game, seed):
    return lambda view: os.abort()


@pytest.mark.parametrize("verb", ["advance", "hint"])
def test_while_one_agent_thinks_every_other_request_is_served(verb):
    thinking, released = threading.Event(), threading.Event()

    def act(view):
        if not thinking.is_set():
            thinking.set()
            released.wait()
        return int(view.action_mask.argmax())

    slow = InProcessAgent("slow", GAME, 0, lambda game, seed: act)
    with Visitor(GAME, [slow]) as visitor, ThreadPoolExecutor(1) as pool, ExitStack() as leaving:
        leaving.callback(released.set)
        stalled, fields = (
            visitor.open("slow", seat=int(verb == "advance")).id,
            {"agent": "slow"} if verb == "hint" else {},
        )
        waiting = pool.submit(visitor.post, verb, **fields)
        assert thinking.wait(PATIENCE)
        assert visitor.look()["step"] == 0
        assert "still" in visitor.post(verb, **fields).json()["error"]
        assert visitor.open("slow").post("hint", agent="slow").is_success
        assert visitor.finish()["board"]["ending"] != "forfeit"
        visitor.open(replaces=stalled)
        assert not waiting.done()
        released.set()
        assert waiting.result().status_code == (409 if verb == "advance" else 200)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("factory", "cause"),
    [
        ("hanging", "no move within 2 seconds"),
        ("exiting", "exited with status 0"),
        ("crashing", "its process"),
    ],
)
def test_an_agent_that_hangs_exits_or_crashes_forfeits_with_its_cause(factory, cause, capsys):
    spec = f"py:tests.table.server.test_users_agents:{factory}"
    with Visitor(GAME, [enter(spec, GAME, move_seconds=2)]) as visitor:
        assert visitor.open(spec).post("hint", agent=spec).status_code == 502
        visitor.do("move", action="done")
        told = visitor.do("advance")
        assert (told["board"]["ending"], told["board"]["rewards"]) == ("forfeit", [1, -1])
        assert cause in told["log"][-1]["told"] and cause in capsys.readouterr().err


def test_an_agent_sees_the_history_of_its_game():
    histories = []

    def act(view):
        histories.append(view.history)
        return view.action_index("done")

    with Visitor(GAME, [InProcessAgent("mindful", GAME, 0, lambda game, seed: act)]) as visitor:
        visitor.open("mindful").do("move", action="done")
        visitor.do("advance")
    assert histories == [((0, GAME.action_index("done")),)]


def test_an_agents_file_is_fixed_by_its_content(tmp_path):
    def hint():
        return visitor.post("hint", agent=str(path)).json()

    path = tmp_path / "live.safetensors"
    path.write_bytes(shipped_file(GAME, "rookie-v0").read_bytes())
    with Visitor(GAME, [enter(str(path), GAME)]) as visitor:
        path.write_bytes(shipped_file(GAME, "resident-v0").read_bytes())
        visitor.open(str(path))
        assert hint()["moves"] == visitor.post("hint", agent="rookie-v0").json()["moves"]
