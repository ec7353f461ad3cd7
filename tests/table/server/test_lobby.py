"""Choosing an opponent and crates."""

import pytest

from spin_env import agents
from spin_env.experiments.cli import main
from spin_env.games import make_game
from spin_env.table.server.guard import UPLOAD_LIMIT
from tests.table.server.visitor import Visitor


@pytest.fixture(scope="module")
def visitor():
    with Visitor() as visitor:
        yield visitor


def upload(visitor, name, content):
    headers = {"content-type": "application/octet-stream"}
    return visitor.client.post("/api/crates", params={"name": name}, content=content, headers=headers)


def test_opponents_come_weakest_first_and_each_kind_can_be_played(visitor):
    offered = visitor.client.get("/api/table").json()["games"]["duel"]
    ratings = [entry["elo"] for entry in offered["opponents"] if entry["elo"] is not None]
    assert (
        len(ratings) > 5
        and ratings == sorted(ratings)
        and all(entry["description"] for entry in offered["opponents"])
    )
    assert len(offered["styles"]) >= 4
    rating = {entry["spec"]: entry["elo"] for entry in offered["opponents"] + offered["levels"]}
    assert 0 < rating[offered["easy"]] < rating["heuristic-v0"] - 200
    assert offered["adviser"] == agents.load("champion").name
    for entry in offered["levels"][0], offered["levels"][-1], offered["styles"][0]:
        assert visitor.open(entry["spec"], seat=1).do("advance")["players"] == [entry["spec"], "person"]


@pytest.mark.parametrize("seat", [0, 1])
def test_a_persons_crate_follows_them_to_either_seat(visitor, seat):
    own = upload(visitor, "mine.txt", "3 Clap\r\n2x E-Ride\r\n".encode("utf-16")).json()
    assert own["cards"] == {"e-ride": 2, "clap": 3}
    visitor.open(seat=seat, crates=[{"name": own["name"], "cards": own["cards"]}, {"name": "warehouse"}])
    names = [crate["name"] for crate in visitor.client.get(f"{visitor.path}/about").json()["crates"]]
    assert (names[seat], names[1 - seat]) == ("mine.txt", "warehouse")
    assert visitor.game["board"]["djs"][seat]["crate_size"] == 5
    visitor.finish()
    assert visitor.replay()["options"]["crates"][seat] == own["cards"]
    assert visitor.replay()["options"]["curfew"] == 8


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"2 Clop\n<img src=x>\n",
        b"61 Clap\n",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\xff",
        b"#" * UPLOAD_LIMIT,
    ],
    ids=["empty", "misspelled", "too many", "a picture", "too large"],
)
def test_a_bad_crate_file_gets_the_command_lines_message(visitor, content, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").write_bytes(content)
    assert main(["play", "--crates", "mine.txt", "--terminal"]) == 2
    refused = upload(visitor, "mine.txt", content)
    assert refused.status_code == 400
    assert f"spin-env: {refused.json()['error']}\n" == capsys.readouterr().err


def test_an_upload_past_the_limit_is_not_read(visitor):
    assert upload(visitor, "mine.txt", b"#" * (UPLOAD_LIMIT + 1)).status_code == 413


def test_the_command_lines_crates_are_on_the_shelf_by_name():
    game = make_game("duel", crates=[{"clap": 4}, "deep-house"])
    with Visitor(game, crate_names=["claps.txt", "deep-house"]) as visitor:
        offered = visitor.client.get("/api/table").json()
        assert [crate["name"] for crate in offered["games"]["duel"]["crates"]] == ["claps.txt", "deep-house"]
        assert offered["shelf"][-1]["about"] == "4 cards: 4 samples."
        assert visitor.open(seat=1).game["board"]["djs"][0]["crate_size"] == 4
