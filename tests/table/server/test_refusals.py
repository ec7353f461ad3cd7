"""Bad requests get a clear refusal, and leave the game as it was. No socket is opened here."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from spin_env.table.server import lobby
from spin_env.table.server.app import table_app
from spin_env.table.server.guard import MAX_BODY
from tests.table.server.visitor import Visitor

MOVE = '{"step": 0, "action": "pick clap"}'


@pytest.fixture(scope="module")
def seated():
    with Visitor() as visitor:
        yield visitor.open()


@pytest.fixture
def visitor(seated):
    """At the first move of a game, which the test must leave as it is."""
    yield seated
    assert seated.look() == seated.game


def send(visitor, body, **headers):
    headers = {"content-type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    return visitor.client.post(f"{visitor.path}/move", content=body, headers=headers)


def assert_refused(response, status, words):
    assert response.status_code == status
    assert words in response.json()["error"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("", "malformed request: body"),
        ('{"step": 0,', "malformed request: body"),
        (b"\xff\xfe\xff", "body"),
        ("[" * 3000, "body"),
        ("[]", "malformed request: body"),
        ('{"action": "done"}', "step: Field required"),
        ('{"step": "0", "action": "done"}', "step: Input should be a valid integer"),
        ('{"step": false, "action": "done"}', "step: Input should be a valid integer"),
        ('{"step": NaN, "action": "done"}', "step: Input should be a valid integer"),
        ('{"step": 0, "action": 34}', "action: Input should be a valid string"),
        ('{"step": 0, "action": "done", "seat": 1}', "seat: Extra inputs"),
        ('{"step": 0, "action": "done", "\\ud800": 1}', "malformed request"),
        ('{"step": 0, "action": "\\ud800"}', "action"),
        ('{"step": 0, "action": "pick clop"}', "did you mean 'pick clap'"),
        ('{"step": 0, "action": "draw 1"}', "a choice is pending"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_malformed_and_illegal_moves(visitor, body, words):
    assert_refused(send(visitor, body), 400, words)


def test_oversized_requests_with_or_without_a_length(visitor):
    padded = (MOVE + " " * MAX_BODY).encode()
    assert_refused(send(visitor, padded), 413, "too large")
    assert_refused(send(visitor, iter([padded[:100], padded[100:]])), 413, "too large")


def test_a_form_is_not_json(visitor):
    assert_refused(send(visitor, MOVE, content_type="text/plain"), 415, "application/json")


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:8001"},
        {"sec_fetch_site": "cross-site"},
        {"sec_fetch_site": "same-site", "sec_fetch_mode": "navigate"},
    ],
)
def test_other_origins(visitor, headers):
    assert_refused(send(visitor, MOVE, **headers), 403, "other origins")


def test_a_link_from_elsewhere_opens_the_page_and_nothing_else(visitor):
    link = {"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"}
    page = visitor.client.get("/", headers=link)
    assert "default-src 'none'" in page.raise_for_status().headers["content-security-policy"]
    assert_refused(visitor.client.get(visitor.path, headers=link), 403, "other origins")


@pytest.mark.parametrize(
    "host", ["other.example", "127.0.0.1.other.example:8000", "192.0.2.7", "a@localhost", "[", ""]
)
def test_foreign_hosts(visitor, host):
    assert_refused(send(visitor, MOVE, host=host, origin=f"http://{host}"), 403, "host name")
    assert_refused(visitor.client.get("/", headers={"host": host}), 403, "host name")


@pytest.mark.parametrize(
    ("listening", "host", "status"),
    [
        ("127.0.0.1", "localhost:9000", 200),
        ("127.0.0.1", "[::1]:8000", 200),
        ("booth.example", "Booth.example:8000", 200),
        ("0.0.0.0", "192.0.2.7:8000", 200),
        ("0.0.0.0", "other.example:8000", 403),
    ],
)
def test_the_hosts_that_go_with_each_address(visitor, listening, host, status):
    client = TestClient(table_app(visitor.lobby, listening))
    assert client.get("/api/table", headers={"host": host, "origin": f"http://{host}"}).status_code == status


def test_a_request_names_no_file_module_or_setting(visitor, tmp_path, monkeypatch):
    (tmp_path / "table_guest.py").write_text("def make(game, seed):\n    return lambda view: 34\n")
    monkeypatch.syspath_prepend(tmp_path)
    for spec in ["py:table_guest:make", str(tmp_path), "./model.zip", "ismcts-v0:sims=1000000"]:
        for agents in [spec], ["random-v0", spec]:
            assert_refused(
                visitor.client.post("/api/games", json={"agents": agents}), 400, "only built-in agents"
            )
        assert_refused(visitor.post("hint", agent=spec), 400, "only built-in agents")
    assert "table_guest" not in sys.modules
    (tmp_path / "crate.txt").write_text("9 Clap\n")
    asked = {"agents": ["random-v0"], "crates": [{"name": str(tmp_path / "crate.txt")}] * 2}
    assert_refused(visitor.client.post("/api/games", json=asked), 400, "unknown crate")


@pytest.mark.parametrize(
    "asked",
    [
        {"agents": []},
        {"agents": ["random-v0"] * 3},
        {"agents": ["random-v0"], "seat": 2},
        {"agents": ["random-v0"], "seed": 1},
        {"agents": ["nobody"]},
        {"agents": ["champion-v2:elo=301"]},
        {"agents": ["random-v0"], "crates": [{"name": "standard"}]},
        {"agents": ["random-v0"], "crates": [{"name": "mine", "cards": {}}] * 2},
        {"agents": ["random-v0"], "crates": [{"name": "mine", "cards": {"clap": 61}}] * 2},
        {"agents": ["random-v0"], "crates": [{"name": "mine", "cards": {"clop": 1}}] * 2},
    ],
)
def test_a_bad_new_game_does_not_end_the_old_one(visitor, asked):
    assert visitor.client.post("/api/games", json={**asked, "replaces": visitor.id}).status_code == 400


def test_what_is_not_there(visitor):
    assert_refused(visitor.client.get("/api/games/0123"), 404, "not open")
    assert_refused(visitor.client.get("/static/%2e%2e/app.py"), 404, "Not Found")
    assert_refused(visitor.client.get("/api/art/-1"), 400, "from 0 to 47")
    assert_refused(visitor.client.get(f"{visitor.path}/move"), 405, "Not Allowed")


def test_stale_doubled_and_out_of_turn_requests():
    with Visitor() as visitor:
        assert_refused(visitor.open().post("advance"), 409, "it is your move")
        with ThreadPoolExecutor(4) as pool:
            statuses = pool.map(lambda _: send(visitor, MOVE).status_code, range(4))
        assert sorted(statuses) == [200, 409, 409, 409]
        assert_refused(visitor.post("move", action="done"), 409, "at step 1, not 0")
        assert_refused(visitor.post("concede"), 409, "stale")
        visitor.game = visitor.look()
        assert visitor.game["board"]["djs"][0]["queue"] == ["clap"]
        visitor.do("move", action="done")
        assert_refused(visitor.post("move", action="done"), 409, "not your move")
        assert visitor.look() == visitor.game
        visitor.finish()
        assert_refused(visitor.post("advance"), 409, "the game is over")


def test_open_games_are_limited_and_only_ended_or_idle_ones_make_room():
    def is_open(key):
        return visitor.client.get(f"/api/games/{key}").is_success

    with Visitor() as visitor:
        keys = [visitor.open().id for _ in range(lobby.MAX_OPEN)]
        assert_refused(visitor.client.post("/api/games", json={"agents": ["random-v0"]}), 429, "limit")
        assert all(map(is_open, keys))
        keys.append(visitor.open(replaces=keys[0]).id)
        visitor.do("concede")
        visitor.open()
        visitor.lobby.find(keys[5]).last_used -= lobby.IDLE_SECONDS
        visitor.open()
        assert [key for key in keys if not is_open(key)] == [keys[0], keys[5], keys[-1]]
