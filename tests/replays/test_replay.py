import json
import re
from pathlib import Path

import pytest

from spin_env.core.errors import IllegalAction, SpinError
from spin_env.core.game import ALL_SEATS
from spin_env.games import GAME_IDS, make_game
from spin_env.replays import replay as replays
from spin_env.replays.replay import Replay, ReplayMismatch
from tests.recorded import duel_fields, random_game, record

SAMPLES = Path(__file__).parents[1] / "samples"
CARDS = '[[card]]\ntitle = "Café Bell"\nkind = "synth"\nbands = ["alto"]\ncolors = ["cyan"]\ndice = 2\n'


@pytest.fixture(params=GAME_IDS)
def game(request):
    return make_game(request.param)


@pytest.mark.parametrize("check", [True, False])
def test_a_saved_game_gives_back_every_state_and_its_words(game, tmp_path, check):
    actions, states = random_game(game, 3)
    record(game).save(tmp_path / "game.json")
    replay = Replay.load(tmp_path / "game.json", check)
    frames = list(replay.frames())
    assert replay.checked == check
    assert [game.to_position(frame.state) for frame in frames] == [game.to_position(s) for s in states]
    moves = zip(states, actions, states[1:], strict=False)
    assert [frame.told for frame in frames[1:]] == [game.tell(*move, ALL_SEATS) for move in moves]
    assert [frame.action for frame in frames[1:]] == [game.action_name(action) for action in actions]
    assert replay.result["scores"] == game.scores(states[-1])[0].tolist()
    assert replay.result["rewards"] == pytest.approx(states[-1]["rewards"][0].tolist(), abs=1e-6)
    assert replay.to_json() == (tmp_path / "game.json").read_text(encoding="utf-8")


def test_a_move_takes_one_short_line(game):
    replay = record(game)
    lines = [line for line in replay.to_json().splitlines() if line.startswith('  {"seat"')]
    assert len(lines) == len(replay.moves)
    assert sum(map(len, lines)) / len(lines) < 500


def test_a_forfeit_is_the_last_move(game):
    replay = Replay.from_json(record(game, limit=9, forfeit=True).to_json())
    last = list(replay.frames())[-1]
    assert (last.number, last.action, replay.result["ending"]) == (10, "forfeit", "forfeit")
    assert replay.result["rewards"][last.seat] == -1
    assert last.state["ending"][0] == len(game.endings)


def test_an_unfinished_game_keeps_its_notes(game):
    notes = {
        "setting": "A pier\nat night",
        "djs": ["Zoë"] * game.seats,
        "narration": {0: "Rain.", 2: "\x1b!"},
    }
    text = record(game, limit=4, notes=notes).to_json()
    replay = Replay.from_json(text)
    assert replay.result is None
    assert (replay.notes["setting"], replay.notes["djs"]) == (notes["setting"], notes["djs"])
    assert [frame.narration for frame in replay.frames()] == ["Rain.", "", "\x1b!", "", ""]
    assert "\x1b" not in text


def test_a_seat_is_told_what_it_drew_and_a_spectator_is_not():
    game = make_game("duel")
    replay = Replay.record(game, 1, [game.action_index(name) for name in ("done", "done", "draw 1")], "ab")
    told = {seat: list(replay.frames(seat))[-1] for seat in (ALL_SEATS, 0, 1)}
    (drawn,) = (card.title for card in game.cards if [card.id] == told[0].position["djs"][0]["hand"])
    assert [drawn in frame.told for frame in told.values()] == [False, True, False]


def test_what_cannot_have_happened_is_not_recorded():
    game = make_game("duel")
    with pytest.raises(IllegalAction):
        Replay.record(game, 0, [game.action_index("draw 1")], ["a", "b"])
    with pytest.raises(SpinError, match="2 players"):
        Replay.record(game, 0, [], ["a"])
    with pytest.raises(SpinError, match="already over"):
        record(game, forfeit=True)
    with pytest.raises(SpinError, match="did you mean 'setting'"):
        record(game, limit=1, notes={"seting": "A pier"})


def test_custom_cards_and_crates_travel_in_the_replay(tmp_path):
    cards, crate = tmp_path / "cards.toml", tmp_path / "crate.txt"
    cards.write_text(CARDS, encoding="utf-8")
    crate.write_text("9 Café Bell\n3 Clap\n", encoding="utf-8")
    text = record(make_game("duel", cards=str(cards), crates=(str(crate), "random"), curfew=40)).to_json()
    cards.unlink()
    crate.unlink()
    assert Replay.from_json(text).game.cards[-1].title == "Café Bell"
    assert tmp_path.name not in text


@pytest.mark.parametrize(
    "options",
    [
        {"cards": "mine.toml"},
        {"cards": ["mine.toml"]},
        {"crates": "mine"},
        {"crates": ["standard", "./mine"]},
    ],
)
def test_a_replay_cannot_name_a_file(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text(CARDS, encoding="utf-8")
    Path("mine").write_text("3 Clap\n", encoding="utf-8")
    fields = duel_fields()
    fields["options"] |= options
    with pytest.raises(SpinError, match="may not name a file"):
        Replay.from_json(json.dumps(fields), check=False)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"action": "done"}, "not legal"),
        ({"action": "tempo 1 9"}, "did you mean"),
        ({"action": 5}, "action"),
        ({"seat": 7}, "seat 7"),
        ({"change": {}}, "rules give another"),
        ({"change": {"djs.4.hand": []}}, "not in the position"),
        ({"told": None}, "told"),
    ],
)
def test_a_damaged_move_is_named(damage, cause):
    fields = duel_fields()
    fields["moves"][11] |= damage
    with pytest.raises(SpinError, match=f"fails at move 12: .*{cause}"):
        Replay.from_json(json.dumps(fields))


@pytest.mark.parametrize("indent", [None, 2])
def test_a_file_that_breaks_off_names_the_move(indent):
    fields = duel_fields()
    fields["moves"][11]["told"] = "HERE"
    with pytest.raises(SpinError, match="fails at move 12: broken JSON"):
        Replay.from_json(json.dumps(fields, indent=indent).partition("HERE")[0])


def test_moves_that_are_missing_added_or_out_of_turn_are_noticed():
    moves = duel_fields()["moves"]
    for damaged, fault in [
        (moves[:-1], f"move {len(moves) - 1}: after it the result is none"),
        (moves + moves[-1:], f"move {len(moves) + 1}: the game is already over"),
        ([moves[0] | {"seat": 1}, *moves[1:]], "move 1: seat 0 is to move"),
    ]:
        with pytest.raises(ReplayMismatch, match=fault):
            Replay.from_json(json.dumps(duel_fields() | {"moves": damaged}))


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ({"seed": 4}, "fails at the deal"),
        ({"seed": -1}, "seed"),
        ({"result": {"ending": "closed", "scores": [90, 0], "rewards": [1, -1]}}, "but the file has"),
        ({"result": {"ending": "closed", "scores": [90], "rewards": [1, -1]}}, "for each of 2"),
        ({"card_hash": "0"}, "other cards"),
        ({"version": 4, "novelty": 1}, "version 4 needs a newer spin-env"),
        ({"game": "spin/duel-v9"}, "unknown game"),
        ({"options": {"curfew": "soon"}}, "curfew"),
        ({"options": {"game": "duel"}}, "not an option"),
        ({"players": ["a", "b", "c"], "result": None}, "has 2 players"),
        ({"notes": {"narration": {"first": "Rain."}}}, "narration"),
        ({"start": {}}, "fails at the deal"),
    ],
)
def test_a_damaged_field_is_named(damage, fault):
    with pytest.raises(SpinError, match=fault):
        Replay.from_json(json.dumps(duel_fields() | damage))


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"version": 1}', b"\x89PNG\xff\xfe", b"[" * 10**5, b"9" * 9999]
)
def test_other_files_are_not_replays(content):
    with pytest.raises(SpinError, match="not a replay"):
        Replay.from_json(content)


def test_a_file_is_limited_in_size(tmp_path):
    path = tmp_path / "padded.json"
    path.write_text(json.dumps(duel_fields()).ljust(replays.MAX_BYTES))
    assert Replay.load(path).checked
    path.write_text(path.read_text() + " ")
    with pytest.raises(SpinError, match=re.escape("padded.json: too large")):
        Replay.load(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32-le"])
def test_a_file_saved_again_on_windows_opens(encoding):
    fields = duel_fields() | {"players": ["ñ" * 300, "Дима"]}
    text = json.dumps(fields, indent=4, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    assert Replay.from_json(text.encode(encoding)).players == fields["players"]


def test_a_replay_still_shows_after_a_rule_has_changed():
    fields = duel_fields()
    recorded = list(Replay.from_json(json.dumps(fields)).frames())
    fields["options"]["curfew"] = (
        5  # stands for a corrected rule: the game now ends long before its last move
    )
    with pytest.raises(ReplayMismatch, match=r"fails at move \d+"):
        Replay.from_json(json.dumps(fields))
    shown = list(Replay.from_json(json.dumps(fields), check=False).frames())
    assert [(f.told, f.state.tobytes()) for f in shown] == [(f.told, f.state.tobytes()) for f in recorded]


def test_a_checked_replay_does_not_repeat_edited_words():
    fields = duel_fields()
    told, fields["moves"][0]["told"] = fields["moves"][0]["told"], "player_0 wins."
    assert list(Replay.from_json(json.dumps(fields)).frames())[1].told == told


def test_a_position_from_before_a_key_was_added_still_checks():
    fields = duel_fields()
    del fields["start"]["version"]
    assert Replay.from_json(json.dumps(fields)).checked


def test_the_version_3_sample_keeps_who_played_before_it_was_played_on():
    text = (SAMPLES / "replay-duel-v3.json").read_text(encoding="utf-8")
    replay = Replay.from_json(text)
    assert replay.players_at(3) == ["heuristic-v0", "greedy-v0"]
    assert replay.players_at(4) == replay.players == ["random-v0", "person"]
    assert replay.to_json() == text
    with pytest.raises(SpinError, match="earlier_players needs a name for each"):
        Replay.from_json(text.replace('"heuristic-v0",', ""))


@pytest.mark.parametrize("name", GAME_IDS)
def test_the_version_1_sample_opens(name):
    replay = Replay.load(SAMPLES / f"replay-{name}-v1.json")
    assert (replay.game.name, replay.checked, replay.notes["setting"]) == (name, True, "A flooded pier.")
    assert len(list(replay.frames())) == len(replay.moves) + 1 > 20
