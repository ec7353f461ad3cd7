"""Playing in the terminal, with typing fed to standard input."""

import io
import sys

import pytest

from spin_env import agents
from spin_env.agents.users.user_agent import InProcessAgent
from spin_env.core.game import ALL_SEATS
from spin_env.games import make_game
from spin_env.replays.replay import Replay
from spin_env.table.recorder import Recorder
from spin_env.table.terminal import CLEAR, play

DAWN = make_game("til_dawn")


@pytest.fixture
def sit(monkeypatch, capsys, tmp_path):
    """Play with people in some seats and random agents in the rest. Gives the screen and the replay."""

    def sit(people, typing, game=DAWN, agent=None):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typing) if isinstance(typing, str) else typing)
        monkeypatch.setenv("COLUMNS", "101")
        players = [
            None if seat in people else agent or agents.load("random", game, seat)
            for seat in range(game.seats)
        ]
        path = tmp_path / "game.json"
        play(game, players, 5, Recorder(path))
        return capsys.readouterr().out, Replay.load(path) if path.exists() else None

    return sit


@pytest.mark.parametrize("name", ["duel", "til_dawn"])
@pytest.mark.parametrize("people", [(), (1,), (0, 1)])
def test_a_whole_game_by_numbers(sit, name, people):
    game = make_game(name)
    screen, replay = sit(people, "1\n" * 5000, game)
    assert replay.result is not None
    assert [player == "person" for player in replay.players] == [seat in people for seat in range(game.seats)]
    assert f"player_0 ({replay.players[0]}): score {replay.result['scores'][0]}" in screen
    assert (CLEAR in screen) == (len(people) > 1)
    assert ("Where and when" in screen) == (game.has_story and bool(people))


def test_bad_input_is_explained_and_asked_again(sit):
    screen, replay = sit((1,), "\n\n" + "0\n99\n\n²\ntheme valr\nready\n\x1b[2J\n  Theme   WISDOM \nquit\n")
    assert screen.count("choose a number from 1 to 3") == 4
    assert "did you mean 'theme valor'" in screen and "is not legal: now Mirror" in screen
    assert "\x1b" not in screen and replay.moves[0]["action"] == "theme wisdom" and replay.result is None


def test_descriptions_and_narration_are_kept(sit):
    typing = "Osaka, 2090\nA grandmother\nsay It rains.\nsay\nHard.\n1\nsay She \x1b[31mwaits.\n"
    screen, replay = sit((1,), typing)
    assert (replay.notes["setting"], replay.notes["djs"]) == ("Osaka, 2090", ["", "A grandmother", ""])
    assert replay.notes["narration"] == {"0": "It rains.\nHard.", "3": "She \ufffd[31mwaits."}
    assert "Stopped before move 4" in screen


def test_ctrl_c_clears_secrets_and_keeps_the_game(sit):
    class Interrupted(io.StringIO):
        def readline(self):
            if line := super().readline():
                return line
            raise KeyboardInterrupt

    screen, replay = sit((0, 1, 2), Interrupted("\n" * 5 + "2\n\n"))
    assert screen.split(CLEAR)[-1].strip() == "Stopped before move 2." and len(replay.moves) == 1


def test_no_screen_holds_two_peoples_secrets_or_any_before_the_hand_over(sit):
    screen, replay = sit((0, 1, 2), "1\n" * 150)
    states = [frame.state for frame in replay.frames()]
    public = {line for state in states for line in DAWN.text(state, ALL_SEATS).splitlines()}
    secret = [
        {line for state in states for line in DAWN.text(state, seat).splitlines()} - public
        for seat in range(3)
    ]
    pages = screen.split(CLEAR)
    assert len(pages) > 30
    for page in pages[:-2]:
        before, _, after = page.partition("Pass the keyboard to player_")
        seat, lines = int(after[0]), set(after.splitlines())
        assert "Pass the keyboard" not in after and "(top first)" not in before
        assert "secretly picks" not in before.replace("\n ", "").replace("secretly picks a virtue", "")
        assert not set(before.splitlines()) & set.union(*secret)
        assert lines & secret[seat] and not lines & set.union(*secret) - secret[seat]


def test_an_agents_illegal_move_forfeits(sit):
    cheat = InProcessAgent("cheat", DAWN, 0, lambda game, seed: lambda view: view.action_index("ready"))
    screen, replay = sit((0,), "\n\n", agent=cheat)
    assert "player_1 fails to make a legal move" in screen and replay.result["ending"] == "forfeit"


@pytest.mark.parametrize(("name", "goal"), [("duel", "win"), ("til_dawn", "headline")])
def test_a_hint_names_legal_moves_and_makes_none(sit, name, goal):
    game = make_game(name)
    screen, replay = sit((0,), "\n\n" * game.has_story + "hint\nquit\n", game)
    listed, _, hint = " ".join(screen.split()).partition("would play, the best first: ")
    moves, _, chance = hint.partition(". ")
    assert all(f". {move}" in listed for move in moves.split("; "))
    assert chance.startswith(f"Your chance to {goal} is ")
    assert not replay or all(move["seat"] != 0 for move in replay.moves)
