import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from spin_env.experiments.cli import main
from spin_env.games import GAME_IDS, make_game
from spin_env.replays.replay import Replay
from tests.recorded import duel_fields, record


def save(folder, fields):
    path = folder / "game.json"
    path.write_text(fields.to_json() if isinstance(fields, Replay) else json.dumps(fields), encoding="utf-8")
    return str(path)


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_terminal_tells_every_move_the_notes_and_the_result(name, tmp_path, capsys):
    notes = {"setting": "A pier.", "djs": ["Tall.", "Quiet."], "narration": {2: "Rain\nfalls."}}
    replay = record(make_game(name), notes=notes)
    assert main(["replay", save(tmp_path, replay)]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    told = [f"{number} {move['told'] or move['action']}" for number, move in enumerate(replay.moves, 1)]
    told[1] += " > Rain > falls."
    assert " ".join(" ".join(told).split()) in shown
    assert "checked by playing it again > A pier. player_0 (dj-0) > Tall. player_1 (dj-1) > Quiet." in shown
    assert f"Result: {replay.result['ending']}." in shown


def test_tables_are_shown_for_a_seat(tmp_path, capsys):
    replay = record(make_game("duel"), limit=12)
    assert main(["replay", save(tmp_path, replay), "--tables", "--seat", "1"]) == 0
    shown = capsys.readouterr().out
    assert all(replay.game.text(frame.state, 1) in shown for frame in replay.frames())
    assert "unfinished" in shown


def test_lines_are_folded_to_fit_a_screen(tmp_path, capsys, monkeypatch):
    path = save(tmp_path, duel_fields())
    main(["replay", path])
    piped = capsys.readouterr().out
    monkeypatch.setenv("COLUMNS", "50")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(["replay", path])
    folded = capsys.readouterr().out
    assert folded.split() == piped.split()
    assert max(map(len, folded.splitlines())) <= 50 < max(map(len, piped.splitlines()))


def test_a_replay_that_fails_is_shown_only_when_asked(tmp_path, capsys):
    fields = duel_fields()
    fields["moves"][11]["action"] = "done"
    fields["moves"][-1]["change"]["phase"] = "since-removed"
    path = save(tmp_path, fields)
    assert main(["replay", path]) == 2
    out, error = capsys.readouterr()
    assert not out
    assert "fails at move 12" in error
    assert "--unchecked" in error

    assert main(["replay", path, "--unchecked"]) == 0
    out, error = capsys.readouterr()
    assert "fails at move 12" in error
    assert all(words in out for words in ("NOT checked", fields["moves"][-1]["told"], "cannot be shown"))


def test_no_control_code_reaches_the_terminal(tmp_path, capsys):
    text = "odd\x1b[2J\x07\x9b\u202e\ud800"
    fields = duel_fields() | {"players": [text, text], "card_hash": text}
    fields["notes"] = {"setting": text, "djs": [text], "narration": {"1": text}}
    fields["moves"][0]["told"] = fields["result"]["ending"] = text
    assert main(["replay", save(tmp_path, fields), "--unchecked"]) == 0
    fields["notes"]["narration"] = {text[:-1]: ""}
    assert main(["replay", save(tmp_path, fields)]) == 2
    shown = "".join(capsys.readouterr())
    assert shown.count("odd") >= 9
    assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize("name", GAME_IDS)
def test_a_gif_shows_the_table_after_each_move(name, tmp_path):
    replay, path = record(make_game(name), limit=7, forfeit=True), tmp_path / "game.gif"
    assert main(["replay", save(tmp_path, replay), "--gif", str(path), "--seat", "1"]) == 0
    captions = set()
    with Image.open(path) as gif:
        assert gif.n_frames == 9
        for frame in replay.frames():
            gif.seek(frame.number)
            table, shown = replay.game.picture(frame.state, 1), np.array(gif.convert("RGB"))
            error = np.abs(shown[: len(table)].astype(np.int16) - table)
            assert error.max() < 48
            assert error.mean() < 1
            captions.add(shown[len(table) + 8 :].tobytes())
    assert len(captions) == 9


def test_save_writes_the_full_form_and_overwrites_no_other_file(tmp_path, capsys):
    path, copy = save(tmp_path, duel_fields()), tmp_path / "copy.json"
    assert main(["replay", path, "--save", str(copy)]) == 0
    assert json.loads(copy.read_text()) == duel_fields()
    copy.write_text("mine")
    assert main(["replay", path, "--save", str(copy)]) == 2
    assert "exists already" in capsys.readouterr().err and copy.read_text() == "mine"


def test_the_browser_is_handed_the_checked_replay(tmp_path, monkeypatch):
    shown = []

    def open_table(lobby, port):
        shown.append((lobby.steps("file").replay, port))

    monkeypatch.setattr("spin_env.table.serve.open_table", open_table)
    assert main(["replay", save(tmp_path, duel_fields()), "--browser", "--port", "8123"]) == 0
    assert [(replay.checked, replay.seed, port) for replay, port in shown] == [(True, 3, 8123)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.json"], "cannot read missing.json"),
        (["."], "cannot read ."),
        (["game.json", "--seat", "2"], "from 0 to 1"),
        (["game.json", "--gif", "game.json"], "ends in .gif"),
        (["game.json", "--port", "8123"], "--browser"),
    ],
)
def test_bad_input_is_named_and_the_replay_is_kept(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, duel_fields())
    assert main(["replay", *words]) == 2
    assert cause in capsys.readouterr().err
    assert Replay.load("game.json").checked


def test_the_script_runs_in_a_terminal_that_knows_only_ascii(tmp_path):
    replay = save(tmp_path, duel_fields() | {"players": ["Zoë", "b"]})
    command = [sys.executable, "-m", "spin_env", "replay", replay]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0, done.stderr
    assert rb"player_0 (Zo\xeb)" in done.stdout
